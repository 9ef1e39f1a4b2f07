/* The limiters compare products of differences, and a CPU forms those in one of three ways.
 *
 * Scaled products are for values so large that plain ones could overflow; ppm.h has the rule.
 *
 * Lifted products are for fields near CAMx's lower bounds. There, plain products are subnormal, and
 * each one stalls an Intel core for as long as several faces take. Floats from 2^-126 to 2^-125
 * have the spacing of the subnormals, so a product that is fused with a lift into that range rounds
 * exactly as it would have, and stays normal. This holds for any field unless subnormals are
 * flushed, so lifting affects only speed. */
#ifndef HADVPPM_SCHEMES_PRODUCTS_H
#define HADVPPM_SCHEMES_PRODUCTS_H

#include "common/fp_state.h"
#include "lanes/vectors.h"
#include "schemes/ppm.h"

#include <math.h>
#include <stddef.h>

typedef enum { PLAIN_PRODUCTS, LIFTED_PRODUCTS, SCALED_PRODUCTS } products;

#ifdef LANES_CAN_FUSE

KERNEL_INLINE lanes_mask lifted_product_is_positive(lanes a, lanes b) {
    /* The lift is mid-range, for either sign, and even, so that a tie rounds as at zero. */
    const lanes lift = lanes_of(0x1.8p-126f);
    return lanes_greater(lanes_fused(a, b, lift), lift);
}

KERNEL_INLINE overshoots lifted_overshoot_tests(lanes d, lanes q) {
    /* A q smaller than d passes neither test. Nor does one equal to d, which underflows less. */
    const lanes abs_d = lanes_abs(d), abs_q = lanes_larger(lanes_abs(q), abs_d);
    /* The lift is only for a subnormal d*d. If d*q is not, it leaves the range, but is still the
     * larger. */
    const lanes lift = lanes_or_zero(lanes_greater(lanes_of(0x1p-63f), abs_d), lanes_of(0x1p-126f));
    const int_lanes sign = ((int_lanes)d ^ (int_lanes)q) & INT32_MIN;
    const lanes dq = (lanes)((int_lanes)lanes_fused(abs_d, abs_q, lift) | sign);
    const lanes dd = lanes_fused(abs_d, abs_d, lift);
    return (overshoots){lanes_greater(-dd, dq), lanes_greater(dq, dd)};
}

#endif

/* Lifting takes more operations, so it is for fields in which a sample finds a tiny value. */
KERNEL_INLINE products products_for(const float *c, ptrdiff_t cells, ptrdiff_t sample_spacing) {
#ifdef LANES_CAN_FUSE
    /* Neighbours larger than this are equal, or differ by 2^-63 or more. */
    const float tiny = 0x1p-39f;
    bool found = false;
    for (ptrdiff_t i = cells / 2 % sample_spacing; i < cells; i += sample_spacing)
        found |= fabsf(c[i]) < tiny;
    if (found && !fp_flushes(fp_get()) && LANES_CAN_FUSE)
        return LIFTED_PRODUCTS;
#endif
    (void)c, (void)cells, (void)sample_spacing;
    return PLAIN_PRODUCTS;
}

/* Face values lie among the cells' values, so smaller ones cannot differ by 2^64. */
KERNEL_INLINE int_lanes is_large(lanes c) { return lanes_abs(c) > 0x1p61f; }

/* Scaling affects results, so this reads every value. */
KERNEL_INLINE bool needs_scaling(const float *first, ptrdiff_t vectors, ptrdiff_t apart) {
    int_lanes large = {0};
    for (ptrdiff_t i = 0; i < vectors; i++)
        large |= is_large(lanes_load(first + i * apart, WIDTH));
    return any(large);
}

KERNEL_INLINE lanes_mask product_is_positive(products how, lanes a, lanes b) {
#ifdef LANES_CAN_FUSE
    if (how == LIFTED_PRODUCTS)
        return lifted_product_is_positive(a, b);
#endif
    (void)how;
    return lanes_positive(a * b);
}

KERNEL_INLINE overshoots overshoots_by(products how, parabola p) {
    const lanes d = p.near - p.far;
#ifdef LANES_CAN_FUSE
    if (how == LIFTED_PRODUCTS)
        return lifted_overshoot_tests(d, curvature(p));
#endif
    return overshoot_tests(how == SCALED_PRODUCTS ? scaled_factor(d, false) : d, d, curvature(p));
}

KERNEL_INLINE lanes_mask is_monotone_by(products how, parabola p) {
    return product_is_positive(how, p.near - p.c, p.c - p.far);
}

KERNEL_INLINE lanes slope_by(products how, lanes before, lanes c, lanes after) {
    const lanes rise = c - before, next_rise = after - c;
    return slope_given(product_is_positive(how, rise, next_rise), rise, next_rise, after - before);
}

KERNEL_INLINE parabola limited_by(products how, parabola p) {
    return limited_given(is_monotone_by(how, p), overshoots_by(how, p), p);
}

#endif
