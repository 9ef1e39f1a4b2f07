/* The limited parabola of Colella and Woodward's equations 1.5, 1.10 and 1.12, for the reference.
 */
#ifndef HADVPPM_REFERENCE_PARABOLA_H
#define HADVPPM_REFERENCE_PARABOLA_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    float left, right, d, q;
} parabola;

static inline parabola through(float left, float c, float right) {
    return (parabola){left, right, right - left, 6 * (c - 0.5f * (left + right))};
}

static inline parabola limited(float left, float c, float right, bool camx_rules) {
    const parabola p = through(left, c, right);
    const float factor = !camx_rules && fabsf(p.d) >= 0x1p64f ? p.d * 0x1p-126f : p.d;
    if (!((right - c) * (c - left) > 0))
        left = right = c;
    else if (factor * p.q > factor * p.d)
        left = 3 * c - 2 * right;
    else if (-(factor * p.d) > factor * p.q)
        right = 3 * c - 2 * left;
    return through(left, c, right);
}

/* These average the fraction x of the cell that lies beside one face. */
static inline float right_average(parabola p, float x) {
    return p.right - 0.5f * x * (p.d - p.q * (1 - (2.0f / 3.0f) * x));
}

static inline float left_average(parabola p, float x) {
    return p.left + 0.5f * x * (p.d + p.q * (1 - (2.0f / 3.0f) * x));
}

#endif
