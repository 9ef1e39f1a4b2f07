/* The horizontal step on vectors. */
#ifndef HADVPPM_CPU_HORIZONTAL_H
#define HADVPPM_CPU_HORIZONTAL_H

#include "cpu/sweep_x.h"
#include "cpu/sweep_y.h"

/* A prime, so that the samples seldom keep to a few columns. */
enum { PLANE_SAMPLE_SPACING = 509 };

static size_t step_scratch_bytes(const checked_grid *grid) {
    arena counter = {0};
    take_x_sweep(&counter, grid);
    take_y_sweep(&counter, grid);
    return (size_t)counter.used * sizeof(float);
}

KERNEL_INLINE void advect_plane(products how, const x_sweep *x, const y_sweep *y,
                                const checked_grid *grid, int32_t substeps, float *plane,
                                double mass[MASSES_PER_SPECIES]) {
    for (int32_t substep = 0; substep < substeps; substep++)
        sweep_x(how, x, grid, plane, mass);
    for (int32_t substep = 0; substep < substeps; substep++)
        sweep_y(how, y, grid, plane, mass);
}

__attribute__((nonnull)) static void advect_planes(void *scratch, const checked_grid *grid,
                                                   const layer_flow *flow,
                                                   const plane_set *planes) {
    arena memory = {scratch, 0};
    const x_sweep x = take_x_sweep(&memory, grid);
    const y_sweep y = take_y_sweep(&memory, grid);
    load_x_geometry(&x, grid, flow);
    load_y_geometry(&y, grid, flow);
    const size_t species_stride = grid->plane * grid->nz;
    const ptrdiff_t cells = (ptrdiff_t)grid->nx * grid->ny;
    for (size_t s = 0; s < (size_t)planes->count; s++) {
        float *plane = planes->conc + s * species_stride;
        double *mass = planes->mass[s * grid->nz];
        if (products_for(plane, cells, PLANE_SAMPLE_SPACING) == LIFTED_PRODUCTS)
            advect_plane(LIFTED_PRODUCTS, &x, &y, grid, flow->substeps, plane, mass);
        else
            advect_plane(PLAIN_PRODUCTS, &x, &y, grid, flow->substeps, plane, mass);
    }
}

#endif
