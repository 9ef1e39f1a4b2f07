/* What each CPU instruction set supplies. */
#ifndef HADVPPM_CPU_KERNELS_H
#define HADVPPM_CPU_KERNELS_H

#include "backend.h"

typedef struct {
    const float *u, *v, *depth; /* [ny][nx] */
    int32_t substeps;
    float dt; /* of one sub-step */
} layer_flow;

/* One layer of consecutive species, so the planes and their masses are nz apart. */
typedef struct {
    float *conc;
    double (*mass)[MASSES_PER_SPECIES]; /* added to */
    int32_t count;
} plane_set;

typedef void line_solver(int32_t n, float dt, float size, float *conc, const float *wind,
                         const float *inv_area, const float *face_area, float *flux);

typedef struct {
    const char *name;
    size_t (*scratch_bytes)(const checked_grid *grid); /* for one thread */
    void (*survey)(const checked_grid *grid, const layer_flow *flow, row_extremes *rows);
    void (*advect)(void *scratch, const checked_grid *grid, const layer_flow *flow,
                   const plane_set *planes);
    line_solver *line;
} cpu_kernels;

extern const cpu_kernels hadvppm_scalar_kernels, hadvppm_sse2_kernels, hadvppm_avx2_kernels,
    hadvppm_avx512_kernels, hadvppm_neon_kernels;

#endif
