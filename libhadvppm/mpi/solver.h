#ifndef HADVPPM_MPI_SOLVER_H
#define HADVPPM_MPI_SOLVER_H

#include "halos.h"

enum { FLOW_ARRAYS = 3, MASSES_PER_SPECIES = 8 };

struct hadvppm_mpi_solver {
    team ranks;
    layout place;
    int32_t nz, max_substeps, batch_species;
    hadvppm_solver *local; /* on the padded block */
    float *flow;           /* depth and the swept winds, padded */
    float *batch;          /* batch_species of conc, padded */
    exchange exchanges[2]; /* one batch's halos travel while the batch before it is computed */
    int32_t *substeps;     /* [2][nz] */
    double *mass;          /* [mass_species][4][2] */
    int32_t mass_species;
    hadvppm_mpi_timings timings;
    double last_lap;
};

#endif
