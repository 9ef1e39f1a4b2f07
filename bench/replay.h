/* Turns a step file into the library's calls, and compares results. The tests use this too. */
#ifndef BENCH_REPLAY_H
#define BENCH_REPLAY_H

#include <hadvppm.h>

#include <stdbool.h>

enum { MASSES = 8 }; /* in and out through each side, for each species */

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
    const hadvppm_sensitivities *sensitivities; /* of a vertical stage; may be NULL */
} outputs;

hadvppm_grid grid_of(const hadvppm_step_file *step);
hadvppm_flow flow_of(const hadvppm_step_file *step);
hadvppm_vertical_flow vertical_flow_of(const hadvppm_step_file *step);
hadvppm_mixing mixing_of(const hadvppm_step_file *step);
hadvppm_options options_of(const hadvppm_step_file *step, const char *backend, int32_t threads);

/* Makes the call of the step's stage. */
hadvppm_status replay(hadvppm_solver *solver, const hadvppm_step_file *step, outputs out);

size_t count_masses(const hadvppm_step_file *step);
/* Gives NULL if the step has none. */
const double *stored_masses(const hadvppm_step_file *step);

/* Counts the cells between the boundary rings, along axis 0 (x) or 1 (y). */
static inline double inner_cells(const hadvppm_step_file *step, int axis) {
    return (axis ? step->ny : step->nx) - (step->periodic[axis] ? 0 : 2);
}
/* Sums over the layers. */
double count_substeps(const hadvppm_step_file *step);
/* Counts cell-sweeps in horizontal advection, and inner cells of all species in other stages. */
double count_work(const hadvppm_step_file *step);

/* Acts on this thread only. */
void flush_subnormals(bool flush);

/* The sign of a zero and the bits of a NaN are not specified. Call it with subnormals kept. */
size_t count_differences(const float *a, const float *b, size_t count);
/* Back ends add in different orders, so finite sums may differ by a relative 1e-12. */
bool sums_agree(const double *got, const double *expected, size_t count);

#endif
