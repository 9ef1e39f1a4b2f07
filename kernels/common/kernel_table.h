/* The CPU's kernels, by operator. The reference fills the table, and vector code overwrites it. */
#ifndef HADVPPM_COMMON_KERNEL_TABLE_H
#define HADVPPM_COMMON_KERNEL_TABLE_H

#include "common/column_kernels.h"
#include "common/job.h"
#include "common/transport.h"

typedef struct {
    const float *u, *v, *depth; /* [ny][nx] */
    int32_t substeps, order;
    float dt; /* of one sub-step */
    bool weigh_winds;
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
    void (*scan_flow)(const checked_grid *grid, const layer_flow *flow, row_min_max *rows);
    void (*advect)(void *scratch, const checked_grid *grid, const layer_flow *flow,
                   const plane_set *planes);
    line_solver *line;
} horizontal_kernels;

typedef struct {
    horizontal_kernels horizontal;
    column_kernels columns;
    transport_kernels transport;
} kernel_table;

#endif
