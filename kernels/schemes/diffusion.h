/* Diffusion (docs/vertical.md), for every back end but the reference.
 * Each operation rounds as in CAMx, so no formula here may be tidied. */
#ifndef HADVPPM_SCHEMES_DIFFUSION_H
#define HADVPPM_SCHEMES_DIFFUSION_H

#include "schemes/tridiagonal.h"

#include <stdbool.h>

/* ---- Vertical ---- */

typedef struct {
    lanes h, rho, p; /* p is the sub-step's length over h */
} layer_state;

KERNEL_INLINE layer_state layer_state_of(lanes h, lanes pressure, lanes temperature, lanes t) {
    const layer_state made = {h, pressure / temperature, t / h};
    return made;
}

KERNEL_INLINE lanes weighted_diffusivity(lanes kz, layer_state below, layer_state above) {
    return kz * (below.rho + above.rho) * 0.5f;
}

/* Adds the exchange through a face to the equations of the two layers beside it. */
KERNEL_INLINE void add_face_exchange(lanes kz, layer_state below, layer_state above,
                                     equation *lower, equation *upper) {
    const lanes g = weighted_diffusivity(kz, below, above), both = below.h + above.h;
    const lanes up = below.p * 2.0f * g / both, down = above.p * 2.0f * g / both;
    lower->u = up / above.rho;
    lower->b = lower->b + up / below.rho;
    upper->a = -(down / below.rho);
    upper->b = 1.0f + down / above.rho;
}

/* The lowest layer's b is bracketed differently, so that deposition can enter it. */
KERNEL_INLINE lanes mixing_velocity(lanes kz, layer_state lowest, layer_state next) {
    return 2.0f * weighted_diffusivity(kz, lowest, next) / (lowest.h + next.h) / lowest.rho;
}

KERNEL_INLINE lanes lowest_b(lanes p, lanes deposition_velocity, lanes mixing) {
    return 1.0f + p * (deposition_velocity + mixing);
}

/* ---- Deposition. c is the lowest layer's value after a sub-step. ---- */

KERNEL_INLINE lanes deposited_conc(lanes c, lanes velocity, lanes t, lanes h) {
    return c * velocity * t / h;
}

KERNEL_INLINE float plus_mass(bool wide, float total, float lost_conc, float h, float dx, float dy,
                              float map) {
    const float square = map * map;
    return wide ? (float)(total + (double)lost_conc * h * dx * dy / square)
                : total + lost_conc * h * dx * dy / square;
}

/* The field is in CAMx's unit: mol/ha for a conc in umol/m3. */
KERNEL_INLINE float plus_deposit(bool wide, float field, float lost_conc, float h) {
    return wide ? (float)(field + 0.01f * ((double)lost_conc * h))
                : field + 0.01f * (lost_conc * h);
}

/* ---- Horizontal ---- */

KERNEL_INLINE lanes conductance(lanes map, lanes next_map, lanes rho, lanes next_rho, lanes k,
                                lanes dt, lanes size) {
    return (map + next_map) * 0.5f * ((rho + next_rho) * 0.5f) * k * dt / size / size;
}

/* What a cell gains along one direction. Each q is a conc over its density. */
KERNEL_INLINE lanes net_flux(lanes previous_q, lanes q, lanes next_q, lanes previous_conductance,
                             lanes next_conductance) {
    return (next_q - q) * next_conductance - (q - previous_q) * previous_conductance;
}

KERNEL_INLINE lanes diffused(lanes c, lanes map, lanes in_x, lanes in_y) {
    return c + map * (in_x + in_y);
}

#endif
