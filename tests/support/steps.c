#include "steps.h"

#include "common/fp_state.h"

#include <string.h>

size_t field_cells(const hadvppm_step_file *step) { return (size_t)step->nx * step->ny * step->nz; }

size_t conc_cells(const hadvppm_step_file *step) { return field_cells(step) * step->species; }

hadvppm_grid grid_of(const hadvppm_step_file *step) {
    hadvppm_grid grid = {sizeof grid,
                         step->nx,
                         step->ny,
                         step->nz,
                         .dy = step->dy,
                         .dx = step->dx,
                         .map_scale = step->map_scale};
    memcpy(grid.halo, step->halo, sizeof grid.halo);
    memcpy(grid.periodic, step->periodic, sizeof grid.periodic);
    return grid;
}

hadvppm_flow flow_of(const hadvppm_step_file *step) {
    return (hadvppm_flow){sizeof(hadvppm_flow), step->dt,     step->substeps,
                          .u = step->u,         .v = step->v, .depth = step->depth,
                          .order = step->order};
}

hadvppm_options options_of(const hadvppm_step_file *step, const char *backend, int32_t threads) {
    return (hadvppm_options){sizeof(hadvppm_options), backend, threads,
                             .mass_map_power = step->mass_map_power,
                             .flags = step->camx_rules ? HADVPPM_CAMX_RULES : 0};
}

void flush_subnormals(bool flush) {
    fp_state state = fp_get();
#ifdef __x86_64__
    state = flush ? state | FP_FLUSH : state & ~FP_FLUSH;
#else
    state.control = flush ? state.control | FP_FLUSH : state.control & ~FP_FLUSH;
#endif
    fp_set(state);
}

size_t count_differences(const float *a, const float *b, size_t count) {
    size_t same = 0;
    for (size_t i = 0; i < count; i++)
        same += a[i] == b[i] || (isnan(a[i]) && isnan(b[i]));
    return count - same;
}

bool masses_agree(const double *a, const double *b, size_t species) {
    bool agree = true;
    for (size_t i = 0; i < species * MASSES; i++)
        agree &= !isfinite(b[i]) || fabs(a[i] - b[i]) <= 1e-12 * fabs(b[i]);
    return agree;
}
