/* The Thomas algorithm, for both implicit stages (docs/vertical_scheme.md). Multiplying by a
 * pivot's inverse would change the bits, and so would eliminating from the top. */
#ifndef HADVPPM_SCHEMES_TRIDIAGONAL_H
#define HADVPPM_SCHEMES_TRIDIAGONAL_H

#include "lanes/lanes.h"

/* The left-hand side is a * x[k-1] + b * x[k] - u * x[k+1]. The lowest layer has a = 0. */
typedef struct {
    lanes a, b, u;
} equation;

KERNEL_INLINE lanes pivot_for(lanes a, lanes b, lanes g_below) { return g_below * a + b; }

KERNEL_INLINE lanes eliminated(lanes r, lanes a, lanes pivot, lanes y_below) {
    return (r - y_below * a) / pivot;
}

KERNEL_INLINE lanes substituted(lanes y, lanes g, lanes x_above) { return x_above * g + y; }

#endif
