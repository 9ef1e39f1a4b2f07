/* The piecewise parabolic method (docs/scheme.md), for every back end but the reference.
 * Each operation rounds as in CAMx, so no formula here may be tidied. */
#ifndef HADVPPM_SCHEMES_PPM_H
#define HADVPPM_SCHEMES_PPM_H

#include "lanes/lanes.h"

/* A rise is from one cell to the next, and the span is from the cell before to the one after. */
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

/* The upwind cell of the face that has value e and lies between c and next_c. */
KERNEL_INLINE parabola upwind(lanes_mask backward, lanes c, lanes next_c, lanes previous_e, lanes e,
                              lanes next_e) {
    const parabola p = {lanes_select(backward, next_c, c), e,
                        lanes_select(backward, next_e, previous_e)};
    return p;
}

KERNEL_INLINE lanes curvature(parabola p) { return 6.0f * (p.c - 0.5f * (p.far + p.near)); }

/* Which face value must move, to keep the parabola's extremum out of the cell. */
typedef struct {
    lanes_mask near, far;
} overshoots;

KERNEL_INLINE overshoots overshoot_tests(lanes d, lanes q) {
    const lanes dq = d * q, dd = d * d;
    const overshoots found = {lanes_greater(-dd, dq), lanes_greater(dq, dd)};
    return found;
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
KERNEL_INLINE parabola limited(parabola p) {
    const lanes_mask monotone = lanes_positive((p.near - p.c) * (p.c - p.far));
    return limited_given(monotone, overshoot_tests(p.near - p.far, curvature(p)), p);
}

/* Of the air that crosses the face. p is the limited upwind parabola; a flat one gives p.c. */
KERNEL_INLINE lanes upwind_average(parabola p, lanes courant) {
    const lanes x = lanes_abs(courant), weight = 1.0f - (2.0f / 3.0f) * x;
    return p.near - 0.5f * x * ((p.near - p.far) - curvature(p) * weight);
}

KERNEL_INLINE lanes flux(parabola p, lanes courant) { return courant * upwind_average(p, courant); }

/* A transport is a face's area times its flux. */
KERNEL_INLINE lanes updated(lanes c, lanes inv_area, lanes previous_transport, lanes transport) {
    return c - inv_area * (transport - previous_transport);
}

#endif
