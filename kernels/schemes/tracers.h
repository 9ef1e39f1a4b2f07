/* Tracers that take a fraction of their class's flux (docs/scheme.md). No formula may be tidied. */
#ifndef HADVPPM_SCHEMES_TRACERS_H
#define HADVPPM_SCHEMES_TRACERS_H

#include "lanes/lanes.h"

/* These are weighted sums over a class's species, at a face and in the cell before it. */
typedef struct {
    lanes flux, conc;
} class_sums;

/* Puts the upwind cell's sum in conc. Where that is zero, no tracer moves. Large sums are scaled by
 * a power of two, which keeps their ratio, so that a tracer times the flux cannot overflow. */
KERNEL_INLINE class_sums upwind_sums(class_sums here, lanes next_conc) {
    const lanes conc = lanes_select(lanes_backward(here.flux), next_conc, here.conc);
    const lanes_mask present = lanes_positive(lanes_abs(conc));
    const lanes_mask large = lanes_greater(lanes_abs(conc), lanes_of(0x1p48f));
    const lanes scale = lanes_select(large, lanes_of(0x1p-80f), lanes_of(1));
    return (class_sums){lanes_or_zero(present, here.flux * scale),
                        lanes_select(present, conc * scale, lanes_of(1))};
}

KERNEL_INLINE lanes floored(lanes tracer) { return lanes_larger(tracer, lanes_of(1e-16f)); }

KERNEL_INLINE lanes tracer_flux(class_sums upwind, lanes tracer, lanes next_tracer) {
    return lanes_select(lanes_backward(upwind.flux), next_tracer, tracer) * upwind.flux /
           upwind.conc;
}

#endif
