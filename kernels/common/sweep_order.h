/* The sweeps of one layer's step, as runs of sub-steps in one direction. */
#ifndef HADVPPM_COMMON_SWEEP_ORDER_H
#define HADVPPM_COMMON_SWEEP_ORDER_H

#include "common/grid.h"
#include "hadvppm.h"

typedef struct {
    int axis;
    int32_t substeps; /* 0 after the last run */
    int32_t number;
} sweep_run;

/* Many sub-steps in x before any in y carry a puff far from its path, so automatic ones alternate.
 */
static inline int32_t order_taken(int32_t asked, bool automatic_substeps, bool camx_rules) {
    if (asked != HADVPPM_ORDER_DEFAULT)
        return asked;
    return automatic_substeps && !camx_rules ? HADVPPM_ORDER_ALTERNATING : HADVPPM_ORDER_XY;
}

static inline bool sweeps_axis(int32_t order, int axis) {
    return order != (axis == X_AXIS ? HADVPPM_ORDER_Y : HADVPPM_ORDER_X);
}

/* Alternating sub-steps, x y, y x, x y, make the runs x, y y, x x, y. */
static inline sweep_run sweep_run_at(int32_t order, int32_t substeps, int32_t n) {
    const bool y_first = order == HADVPPM_ORDER_YX || order == HADVPPM_ORDER_Y;
    sweep_run run = {(y_first + n) % AXES, 0, n};
    if (order == HADVPPM_ORDER_ALTERNATING)
        run.substeps = n > substeps ? 0 : n == 0 || n == substeps ? 1 : 2;
    else if (n < AXES && sweeps_axis(order, run.axis))
        run.substeps = substeps;
    return run;
}

#define FOR_SWEEP_RUNS(run, order, count)                                                          \
    for (sweep_run run = sweep_run_at(order, count, 0); (run).substeps;                            \
         (run) = sweep_run_at(order, count, (run).number + 1))

#endif
