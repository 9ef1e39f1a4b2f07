/* Diffusion (docs/vertical_scheme.md), for every back end but the reference.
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

/* In a sub-step, a face takes the fraction `up` of the layer below and `down` of the layer above.
 * u belongs to the lower layer's equation, and a to the upper one's. */
typedef struct {
    lanes up, down, u, a;
} face_exchange;

KERNEL_INLINE face_exchange face_exchange_for(lanes kz, layer_state below, layer_state above) {
    const lanes g = weighted_diffusivity(kz, below, above), both = below.h + above.h;
    const lanes up = below.p * 2.0f * g / both, down = above.p * 2.0f * g / both;
    return (face_exchange){up / below.rho, down / above.rho, up / above.rho, -(down / below.rho)};
}

/* CAMx's diagonal is 1 + down + up. With strong mixing the 1, which stands for the layer's own
 * mass, is lost in rounding. So without CAMx's rules a pivot is `up` plus this surplus, in which
 * nothing is subtracted (Grassmann, Taksar and Heyman, 1985). */
KERNEL_INLINE lanes pivot_surplus(lanes down, lanes surplus_below, lanes pivot_below) {
    return 1.0f + down * (surplus_below / pivot_below);
}

/* CAMx's lowest diagonal is bracketed differently, so that deposition can enter it. */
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

/* Mass is kept if a face's conductance is weighted by the mean of this, and each cell's gain is
 * divided by its own. CAMx leaves it out. */
KERNEL_INLINE lanes cross_section(lanes depth, lanes dx, lanes map) { return depth * dx / map; }

/* This is what a cell gains along one direction. Each q is a conc over its density. */
KERNEL_INLINE lanes net_flux(lanes previous_q, lanes q, lanes next_q, lanes previous_conductance,
                             lanes next_conductance) {
    return (next_q - q) * next_conductance - (q - previous_q) * previous_conductance;
}

KERNEL_INLINE lanes diffused(lanes c, lanes factor, lanes in_x, lanes in_y) {
    return c + factor * (in_x + in_y);
}

#endif
