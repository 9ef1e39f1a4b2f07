/* Tracers that take a share of their class's flux (docs/scheme.md). No formula may be tidied. */
#ifndef HADVPPM_SCHEMES_TRACERS_H
#define HADVPPM_SCHEMES_TRACERS_H

#include "lanes/lanes.h"

/* Weighted sums over a class's species, at a face and in the cell before it. */
typedef struct {
    lanes flux, conc;
} class_sums;

/* With the upwind cell's sum as conc. Where that is zero, no tracer moves. */
KERNEL_INLINE class_sums upwind_sums(class_sums here, lanes next_conc) {
    const lanes conc = lanes_select(lanes_backward(here.flux), next_conc, here.conc);
    const lanes_mask present = lanes_positive(lanes_abs(conc));
    return (class_sums){lanes_or_zero(present, here.flux),
                        lanes_select(present, conc, lanes_of(1))};
}

KERNEL_INLINE lanes floored(lanes tracer) { return lanes_larger(tracer, lanes_of(1e-16f)); }

KERNEL_INLINE lanes tracer_flux(class_sums upwind, lanes tracer, lanes next_tracer) {
    return lanes_select(lanes_backward(upwind.flux), next_tracer, tracer) * upwind.flux /
           upwind.conc;
}

#endif
