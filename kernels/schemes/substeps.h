/* The rules for counts of sub-steps (docs/scheme.md and docs/vertical_scheme.md). */
#ifndef HADVPPM_SCHEMES_SUBSTEPS_H
#define HADVPPM_SCHEMES_SUBSTEPS_H

#include "common/inline.h"
#include "hadvppm.h"

#include <math.h>

/* A Courant number of 0.5 at this speed lets the face take at most 7/8 of the upwind cell, and the
 * cell's other face at most 1/8, so nothing goes negative. `across` is a cell's depth in x, and dx
 * times its depth in y. On an even grid, the weight is exactly 1. */
KERNEL_INLINE float weighted_speed(float wind, float across, float next_across, float map,
                                   float next_map) {
    const float upwind_map = wind < 0 ? next_map : map;
    const float upwind_across = wind < 0 ? next_across : across;
    const float face_over_cell =
        upwind_map * upwind_map * (across + next_across) / ((map + next_map) * upwind_across);
    const float weight = (7.0f * face_over_cell - 4.0f) * (1.0f / 3.0f);
    const float speed = fabsf(wind), weighted = speed * weight;
    return weighted > speed ? weighted : speed;
}

/* This is for vertical PPM. Entrainment is positive downward, and air that leaves through both of a
 * layer's faces has both speeds. */
KERNEL_INLINE float longest_substep(float h, float e_below, float e) {
    const float below = fabsf(e_below), above = fabsf(e), both = above + below;
    const float larger = above > below ? above : below;
    return 0.9f * h / ((((e < 0) & (e_below > 0)) ? both : larger) + 1e-10f);
}

/* A thinning layer that needs several sub-steps must allow them at its final depth too. */
KERNEL_INLINE float longest_substep_while_thinning(float h, float e_below, float e, float dilution,
                                                   float dt) {
    const float at_start = longest_substep(h, e_below, e);
    const float at_end = longest_substep(h + dilution * dt, e_below, e);
    return ((at_start < dt) & (dilution < 0)) ? at_end : at_start;
}

KERNEL_INLINE float mixing_time(float h, float next_h, float kz) { return 0.75f * h * next_h / kz; }

/* Vertical diffusion is implicit, so CAMx shortens its sub-step no further than 300 s. */
KERNEL_INLINE float longest_mixing_substep(float time) { return time > 300.0f ? time : 300.0f; }

/* The count is one more than the most if none will do. */
KERNEL_INLINE float count_above(float needed) {
    return (float)(needed < HADVPPM_MAX_SUBSTEPS ? (int32_t)needed : HADVPPM_MAX_SUBSTEPS) + 1;
}

KERNEL_INLINE float substeps_within(float dt, float longest) {
    return count_above(0.999f * dt / longest);
}

/* Horizontal diffusion is explicit, so no cell may lose more than it holds. `lost` is the fraction
 * that it would lose in the whole dt. The margin keeps rounding from going below zero. */
KERNEL_INLINE float stable_substeps(float lost) { return count_above(1.00001f * lost); }

#endif
