/* The CPU's kernels, by operator. The reference fills the table, and vector code overwrites it. */
#ifndef HADVPPM_REFERENCE_KERNELS_H
#define HADVPPM_REFERENCE_KERNELS_H

#include "common/job.h"
#include "reference/column_kernels.h"

typedef struct {
    const float *u, *v, *depth; /* [ny][nx] */
    int32_t substeps, order;
    float dt; /* of one sub-step */
} layer_flow;

/* One layer of consecutive species, so the planes and their masses are nz apart. */
typedef struct {
    float *conc;
    double (*mass)[MASSES_PER_SPECIES]; /* added to */
    int32_t count;
    hadvppm_tracers tracers; /* this layer's; if it has classes, the set holds every species */
} plane_set;

typedef void line_solver(int32_t n, float dt, float size, float *conc, const float *wind,
                         const float *inv_area, const float *face_area, float *flux);

typedef struct {
    size_t (*scratch_bytes)(const checked_grid *grid, int32_t classes); /* for one thread */
    void (*survey)(const checked_grid *grid, const layer_flow *flow, row_extremes *rows);
    void (*advect)(void *scratch, const checked_grid *grid, const layer_flow *flow,
                   const plane_set *planes);
    line_solver *line;
} horizontal_kernels;

typedef struct {
    horizontal_kernels horizontal;
    column_kernels columns;
} kernel_table;

extern const horizontal_kernels hadvppm_horizontal_reference;

static inline kernel_table reference_kernels(void) {
    return (kernel_table){hadvppm_horizontal_reference,
                          .columns = {hadvppm_reference_column_scratch, hadvppm_reference_implicit,
                                      hadvppm_reference_vertical_ppm,
                                      hadvppm_reference_vertical_diffusion,
                                      hadvppm_reference_layer_diffusion}};
}

#endif
