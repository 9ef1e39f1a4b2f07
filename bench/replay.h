/* From a step file to the library's calls. */
#ifndef BENCH_REPLAY_H
#define BENCH_REPLAY_H

#include <hadvppm.h>

#include <stdbool.h>

enum { BOUNDARY_MASSES = 8 }; /* for each species */

static inline size_t plane_cells(const hadvppm_step_file *step) {
    return (size_t)step->nx * step->ny;
}

static inline size_t field_cells(const hadvppm_step_file *step) {
    return plane_cells(step) * step->nz;
}

static inline size_t conc_cells(const hadvppm_step_file *step) {
    return field_cells(step) * step->species;
}

/* What a call writes. */
typedef struct {
    float *conc;
    float *extra_field; /* the deposition field or the tracers, if there are any */
    double *mass;
} outputs;

hadvppm_grid grid_of(const hadvppm_step_file *step);
hadvppm_flow flow_of(const hadvppm_step_file *step);
hadvppm_options options_of(const hadvppm_step_file *step, const char *backend, int32_t threads);

/* Makes the call of the step's stage. */
hadvppm_status replay(hadvppm_solver *solver, const hadvppm_step_file *step, outputs out);

size_t count_masses(const hadvppm_step_file *step);
/* NULL if the step has none. */
const double *stored_masses(const hadvppm_step_file *step);

/* Cell-sweeps in horizontal advection, and inner cells of all species in the other stages. */
double count_work(const hadvppm_step_file *step);

/* For this thread. */
void flush_subnormals(bool flush);

#endif
