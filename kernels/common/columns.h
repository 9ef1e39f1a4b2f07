/* The checked inputs of vertical advection and of diffusion. */
#ifndef HADVPPM_COMMON_COLUMNS_H
#define HADVPPM_COMMON_COLUMNS_H

#include "common/grid.h"
#include "hadvppm.h"

/* A role is what a call does with a column. Horizontal diffusion reads beyond the columns that it
 * changes. */
enum { CHANGED = 1, TALLIED = 2, AIR_READ = 4, EAST_FACE_READ = 8, NORTH_FACE_READ = 16 };

typedef struct column_inputs {
    float dt;
    bool wide_tallies;
    const int32_t *roles;  /* [ny][nx] */
    const float *substeps; /* [ny][nx]; whole numbers, and 0 in a column that is not changed */
    hadvppm_sensitivities sensitivities;

    /* For advection. */
    hadvppm_vertical_flow flow;
    const float *above;

    /* For diffusion. Without deposition, its pointers are NULL. */
    hadvppm_mixing mixing;
    hadvppm_deposition deposition;
} column_inputs;

/* A periodic direction has no ring, so its first cell is owned. */
KERNEL_INLINE bool wraps(index_range owned) { return owned.first == 0; }

#endif
