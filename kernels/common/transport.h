/* What hadvppm_transport computes with, besides the advection kernels (docs/transport.md).
 *
 * Those kernels run on a grid of unit cells. Their depth is the mass of air in a cell, and their
 * field is the mixing ratio. */
#ifndef HADVPPM_COMMON_TRANSPORT_H
#define HADVPPM_COMMON_TRANSPORT_H

#include "common/columns.h"

enum { Z_AXIS = AXES, SPACE_AXES };
enum { START, END, TIMES };

/* More roles for a column. Air crosses the faces to the boundary ring, but mixing does not. */
enum { EAST_FACE_MIXES = 256, NORTH_FACE_MIXES = 512 };

/* What the air does in one call. Every species shares it. Arrays are [nz][ny][nx] unless marked. */
typedef struct {
    const checked_grid *grid;
    float dt;
    hadvppm_weather weather[TIMES];
    const float *diffusivity[SPACE_AXES]; /* NULL where there is none */
    int32_t *roles;                       /* [ny][nx] */
    float density_scale;                  /* a power of two that brings densities to at most 1 */
    float *area;                          /* [ny][nx]; scaled, so that masses are at most 2^24 */
    float *cells_per_metre[AXES];         /* [ny][nx] */

    float *mass[TIMES];
    /* The air that would cross each east, north and top face in dt, at that time's winds. */
    float *flux[SPACE_AXES][TIMES];

    /* One sub-step's sweeps. A kernel leaves the amount in a cell over the air that it had before
     * the sweep. Adding gain times that makes it a mixing ratio again. */
    float *before[SPACE_AXES], *wind[SPACE_AXES], *gain[SPACE_AXES];
} air_flow;

typedef struct {
    int32_t number, count;
} substep_index;

/* Sub-steps sweep x y z, then z y x, and so on. */
static inline int axis_of_sweep(substep_index step, int sweep) {
    return step.number % 2 ? Z_AXIS - sweep : sweep;
}

/* Consecutive species of one call. */
typedef struct {
    float *field;
    const float *above, *deposition_velocity; /* either may be NULL */
    int32_t count;
} species_batch;

typedef struct {
    float least, most;
} value_range;

typedef struct {
    size_t (*scratch_bytes)(const checked_grid *grid); /* for one thread */
    /* Of the values that have the role, with NaN outside all numbers. least > most if none has. */
    value_range (*range_of)(const float *values, const int32_t *roles, int32_t role,
                            ptrdiff_t count);

    /* Fills a layer's masses and horizontal fluxes, and puts its surplus in the vertical flux. */
    void (*load_layer)(float *scratch, const air_flow *air, int32_t layer);
    /* Fills a layer's sweeps. Unless load is NULL, each cell of that plane is raised to the cell's
     * load, which is above 1 if the sub-step is too long for it. */
    void (*plan_layer)(float *scratch, const air_flow *air, substep_index step, int32_t layer,
                       float *load);
    /* Likewise, with the fraction of a cell's air that horizontal mixing exchanges in dt. */
    void (*find_exchange)(float *scratch, const air_flow *air, int32_t layer, float *load);

    /* Both take a plane's values times a scale. The first divides by density times its scale, and
     * the second multiplies. density may be NULL. */
    void (*to_mixing_ratio)(float *values, float scale, const float *density, const air_flow *air);
    void (*from_mixing_ratio)(float *values, float scale, const float *density,
                              const air_flow *air);
    /* For runs of count cells, which are a plane apart. */
    void (*apply_gain)(float *values, const float *gain, ptrdiff_t count, int32_t runs,
                       ptrdiff_t plane);

    /* Takes this many implicit steps in the columns first to end - 1. Adds to deposited. */
    void (*mix_columns)(float *scratch, const air_flow *air, substep_index step, int32_t steps,
                        const species_batch *batch, ptrdiff_t first, ptrdiff_t end,
                        double *deposited);
    void (*mix_layer)(float *scratch, const air_flow *air, substep_index step,
                      const species_batch *batch, int32_t layer);
} transport_kernels;

#endif
