/* The piecewise parabolic method (docs/scheme.md), for every back end but the reference.
 * Each operation rounds as in CAMx, so no formula here may be tidied. Equation numbers are those of
 * Colella and Woodward (1984), J. Comput. Phys. 54, 174-201. */
#ifndef HADVPPM_SCHEMES_PPM_H
#define HADVPPM_SCHEMES_PPM_H

#include "lanes/lanes.h"

#include <math.h>
#include <stdbool.h>

/* This is the monotonised-central limiter (1.7 and 1.8). A rise is from one cell to the next, and
 * the span is from the cell before to the one after. */
KERNEL_INLINE lanes slope_given(lanes_mask monotone, lanes rise, lanes next_rise, lanes span) {
    /* Where the slope is kept, the three differences have one sign. */
    const lanes least = lanes_nearer_zero(rise, next_rise);
    return lanes_or_zero(monotone, lanes_nearer_zero(0.5f * span, least + least));
}

/* The test is on the rounded product. */
KERNEL_INLINE lanes slope(lanes before, lanes c, lanes after) {
    const lanes rise = c - before, next_rise = after - c;
    return slope_given(lanes_positive(rise * next_rise), rise, next_rise, after - before);
}

/* This is equation 1.6 for cells of one size. */
KERNEL_INLINE lanes face_value_given(lanes c, lanes rise, lanes s, lanes next_s) {
    return c + 0.5f * rise + lanes_sixth(s - next_s);
}

KERNEL_INLINE lanes face_value(lanes c, lanes next_c, lanes s, lanes next_s) {
    return face_value_given(c, next_c - c, s, next_s);
}

/* A cell's parabola, seen from the face that the wind leaves by. The scheme's formulas for the two
 * wind directions are exact mirror images, so one set serves both. */
typedef struct {
    lanes c, near, far;
} parabola;

/* Picks the upwind cell of the face that has value e and lies between c and next_c. */
KERNEL_INLINE parabola upwind(lanes_mask backward, lanes c, lanes next_c, lanes previous_e, lanes e,
                              lanes next_e) {
    const parabola p = {lanes_select(backward, next_c, c), e,
                        lanes_select(backward, next_e, previous_e)};
    return p;
}

/* This is a6 of equation 1.5. */
KERNEL_INLINE lanes curvature(parabola p) { return 6.0f * (p.c - 0.5f * (p.far + p.near)); }

/* These say which face value must move, to keep the parabola's extremum out of the cell (1.10). */
typedef struct {
    lanes_mask near, far;
} overshoots;

/* d is the difference of the face values, and q is the curvature. factor is d, or d scaled down. */
KERNEL_INLINE overshoots overshoot_tests(lanes factor, lanes d, lanes q) {
    const lanes dq = factor * q, dd = factor * d;
    const overshoots found = {lanes_greater(-dd, dq), lanes_greater(dq, dd)};
    return found;
}

/* From 2^64 on, d * d overflows, and CAMx's tests miss every overshoot. Scaling one factor by a
 * power of two gives the answers that a larger unit would. */
KERNEL_INLINE lanes scaled_factor(lanes d, bool camx_rules) {
    const lanes largest_plain = lanes_of(camx_rules ? INFINITY : 0x1.fffffep63f);
    return lanes_select(lanes_greater(lanes_abs(d), largest_plain), d * 0x1p-126f, d);
}

KERNEL_INLINE parabola overshoot_corrected(overshoots found, parabola p) {
    const lanes triple = 3.0f * p.c;
    const parabola result = {p.c, lanes_select(found.near, triple - (p.far + p.far), p.near),
                             lanes_select(found.far, triple - (p.near + p.near), p.far)};
    return result;
}

KERNEL_INLINE parabola limited_given(lanes_mask monotone, overshoots found, parabola p) {
    const parabola m = overshoot_corrected(found, p);
    const parabola result = {p.c, lanes_select(monotone, m.near, p.c),
                             lanes_select(monotone, m.far, p.c)};
    return result;
}

/* A cell that is not monotone becomes flat. So does one with a NaN face value, which is how the
 * back ends mark the outer face of a boundary cell. */
KERNEL_INLINE parabola limited(parabola p, bool camx_rules) {
    const lanes_mask monotone = lanes_positive((p.near - p.c) * (p.c - p.far));
    const lanes d = p.near - p.far, factor = scaled_factor(d, camx_rules);
    return limited_given(monotone, overshoot_tests(factor, d, curvature(p)), p);
}

/* This is the mean value of the air that crosses the face (1.12). p is the limited upwind parabola,
 * and a flat one gives p.c. */
KERNEL_INLINE lanes upwind_average(parabola p, lanes courant) {
    const lanes x = lanes_abs(courant), weight = 1.0f - (2.0f / 3.0f) * x;
    return p.near - 0.5f * x * ((p.near - p.far) - curvature(p) * weight);
}

KERNEL_INLINE lanes flux(parabola p, lanes courant) { return courant * upwind_average(p, courant); }

/* This is equation 1.13 in flux form. A transport is a face's area times its flux. */
KERNEL_INLINE lanes updated(lanes c, lanes inv_area, lanes previous_transport, lanes transport) {
    return c - inv_area * (transport - previous_transport);
}

#endif
