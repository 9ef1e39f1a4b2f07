/* The variables that the manual's C samples may use without declaring them. */
#include <hadvppm.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPECIES = 3 };
extern int32_t nx, ny, nz, species;
extern float dt, dy, *dx, *map_scale;
extern float *conc, *field, *parts, *u, *v, *depth, *new_depth, *density, *entrainment, *dilution,
    *above;
extern float *pressure, *temperature, *kx, *ky, *kz, *velocity, *deposition_velocity;
extern double *boundary_mass, *sides, *top, *top_mass, *deposited;
extern hadvppm_solver *solver;
extern hadvppm_grid grid;
extern hadvppm_options options;
extern hadvppm_flow flow;
extern hadvppm_weather start, end;
extern hadvppm_status status;

#ifdef WITH_MPI
#include <hadvppm_mpi.h>
extern MPI_Comm comm;
extern int rank, ranks;
#endif
