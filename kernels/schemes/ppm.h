/* The piecewise parabolic method (docs/scheme.md), for every back end but the reference.
 * Each operation rounds as in CAMx, so no formula here may be tidied. */
#ifndef HADVPPM_SCHEMES_PPM_H
#define HADVPPM_SCHEMES_PPM_H

#include "lanes/lanes.h"

KERNEL_INLINE lanes slope_given(lanes_mask monotone, lanes before, lanes c, lanes after) {
    /* Where the slope is kept, the three differences have one sign. */
    const lanes least = lanes_nearer_zero(c - before, after - c);
    return lanes_or_zero(monotone, lanes_nearer_zero(0.5f * (after - before), least + least));
}

/* The test is on the rounded product. */
KERNEL_INLINE lanes slope(lanes before, lanes c, lanes after) {
    return slope_given(lanes_positive((c - before) * (after - c)), before, c, after);
}

KERNEL_INLINE lanes face_value(lanes c, lanes next_c, lanes s, lanes next_s) {
    return c + 0.5f * (next_c - c) + lanes_sixth(s - next_s);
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
} face_moves;

KERNEL_INLINE face_moves moves_for(lanes d, lanes q) {
    const lanes dq = d * q, dd = d * d;
    const face_moves moves = {lanes_greater(-dd, dq), lanes_greater(dq, dd)};
    return moves;
}

KERNEL_INLINE parabola limited_given(lanes_mask monotone, face_moves moves, parabola p) {
    const lanes triple = 3.0f * p.c;
    const lanes near = lanes_select(moves.near, triple - (p.far + p.far), p.near);
    const lanes far = lanes_select(moves.far, triple - (p.near + p.near), p.far);
    const parabola result = {p.c, lanes_select(monotone, near, p.c),
                             lanes_select(monotone, far, p.c)};
    return result;
}

/* A cell that is not monotone becomes flat. So does one with a NaN face value, which is how the
 * back ends mark the outer face of a boundary cell. */
KERNEL_INLINE parabola limited(parabola p) {
    const lanes_mask monotone = lanes_positive((p.near - p.c) * (p.c - p.far));
    return limited_given(monotone, moves_for(p.near - p.far, curvature(p)), p);
}

/* p is the limited upwind parabola. */
KERNEL_INLINE lanes flux(parabola p, lanes courant) {
    const lanes x = lanes_abs(courant), weight = 1.0f - (2.0f / 3.0f) * x;
    return courant * (p.near - 0.5f * x * ((p.near - p.far) - curvature(p) * weight));
}

/* A transport is a face's area times its flux. */
KERNEL_INLINE lanes updated(lanes c, lanes inv_area, lanes previous_transport, lanes transport) {
    return c - inv_area * (transport - previous_transport);
}

#endif
