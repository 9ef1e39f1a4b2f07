/* Vertical advection (docs/vertical_scheme.md), for every back end but the reference.
 * Each operation rounds as in CAMx, so no formula here may be tidied. */
#ifndef HADVPPM_SCHEMES_VERTICAL_H
#define HADVPPM_SCHEMES_VERTICAL_H

#include "schemes/ppm.h"
#include "schemes/tridiagonal.h"

#include <stdbool.h>

/* ---- The implicit method ---- */

/* A face takes lo of the layer below it and hi of the layer above. The ground is all zeros. */
typedef struct {
    lanes e, lo, hi;
} weighted_face;

KERNEL_INLINE weighted_face centred_face(lanes e, lanes h, lanes next_h) {
    const weighted_face face = {e, next_h / (next_h + h), h / (next_h + h)};
    return face;
}

KERNEL_INLINE weighted_face upwind_face(lanes e) {
    const lanes lo = lanes_or_zero(lanes_positive(-e), lanes_of(1));
    const weighted_face face = {e, lo, 1.0f - lo};
    return face;
}

KERNEL_INLINE equation advection_equation(weighted_face bottom, weighted_face top, lanes h,
                                          lanes dilution, lanes dt) {
    const lanes p = dt / h;
    const equation made = {p * bottom.lo * bottom.e,
                           1.0f + p * ((bottom.hi * bottom.e - top.lo * top.e) + dilution),
                           p * top.hi * top.e};
    return made;
}

/* The highest layer's right-hand side gains this. */
KERNEL_INLINE lanes entering(lanes e, lanes above, lanes h, lanes dt) {
    return upwind_face(e).hi * e * above * dt / h;
}

/* A layer is drained if this is at most DRAINED. Adding 0 keeps the sign of an empty layer's zero
 * from mattering. */
KERNEL_INLINE lanes relative_change(lanes c, lanes x, bool camx_rules) {
    return (x - c) / (camx_rules ? c : c + 0.0f);
}
#define DRAINED (-0.99f)

/* CAMx takes the flux from the column's loss, layer by layer, which counts dilution as outflow. */
KERNEL_INLINE lanes flux_from_loss(lanes flux_below, lanes c, lanes x, lanes h, lanes dt) {
    return flux_below - (x - c) * h / dt;
}

KERNEL_INLINE lanes flux_through_top(lanes e, lanes highest, lanes above) {
    return -e * lanes_select(lanes_positive(-e), highest, above);
}

/* ---- PPM, with the numbers of Colella and Woodward's equations ---- */

typedef struct {
    lanes above, below; /* for the difference on that side */
} slope_weights;

KERNEL_INLINE slope_weights slope_weights_for(lanes previous_h, lanes h, lanes next_h) {
    const lanes up = h + next_h, dn = previous_h + h, z = h / (dn + next_h);
    const slope_weights made = {z * (previous_h + dn) / up, z * (up + next_h) / dn};
    return made;
}

/* This is 1.7 with the limiter of 1.8. monotone is whether the product of the two differences is
 * positive. */
KERNEL_INLINE lanes uneven_slope(slope_weights w, lanes_mask monotone, lanes below, lanes above) {
    const lanes least = lanes_nearer_zero(below, above);
    return lanes_or_zero(monotone,
                         lanes_nearer_zero(w.above * above + w.below * below, least + least));
}

typedef struct {
    lanes difference, next_slope, slope;
} face_weights;

/* These are the weights of 1.6. The face lies between the layers of depth h and next_h. */
KERNEL_INLINE face_weights face_weights_for(lanes previous_h, lanes h, lanes next_h, lanes far_h) {
    const lanes up = h + next_h, dn = previous_h + h;
    const lanes z = 1.0f / (previous_h + up + far_h), f = h / up;
    const lanes m = z * h * dn / (h + up), n = z * next_h * (next_h + far_h) / (next_h + up);
    const face_weights made = {f + m * (2.0f * next_h / up) - 2.0f * n * f, m, n};
    return made;
}

KERNEL_INLINE lanes uneven_face_value(face_weights w, lanes c, lanes next_c, lanes s,
                                      lanes next_s) {
    return c + w.difference * (next_c - c) - w.next_slope * next_s + w.slope * s;
}

/* The stencil does not fit at the lowest face, nor at the one under the highest layer. */
KERNEL_INLINE lanes interpolated(lanes c, lanes next_c, lanes h, lanes next_h) {
    return (h * next_c + next_h * c) / (h + next_h);
}

/* The air moves up through a face by `rise` in a sub-step. The rest are the factors of 1.12. */
typedef struct {
    lanes rise, half_x, z;
} face_courant;

KERNEL_INLINE face_courant face_courant_for(lanes e, lanes t, lanes h, lanes next_h) {
    const lanes rise = -e * t, x = lanes_abs(rise) / lanes_select(lanes_backward(rise), next_h, h);
    const face_courant made = {rise, 0.5f * x, 1.0f - (2.0f / 3.0f) * x};
    return made;
}

/* p is the limited upwind parabola. */
KERNEL_INLINE lanes upward_transport(face_courant through, parabola p) {
    return through.rise * (p.near - through.half_x * ((p.near - p.far) - curvature(p) * through.z));
}

KERNEL_INLINE lanes updated_layer(lanes c, lanes through_bottom, lanes through_top, lanes h,
                                  lanes new_h) {
    return (c - (through_top - through_bottom) / h) * h / new_h;
}

/* ---- Mass through the top, for one column; positive if it leaves ---- */

KERNEL_INLINE float top_mass(bool wide, float flux, float dx, float dy, float dt) {
    return wide ? (float)((double)flux * dx * dy * dt) : flux * dx * dy * dt;
}

#endif
