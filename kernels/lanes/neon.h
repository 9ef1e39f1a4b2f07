/* See lanes.h. */
#ifndef HADVPPM_LANES_NEON_H
#define HADVPPM_LANES_NEON_H

#include "common/inline.h"

#include <arm_neon.h>
#include <stdbool.h>

typedef float32x4_t lanes;
typedef uint32x4_t lanes_mask;

KERNEL_INLINE lanes_mask lanes_greater(lanes a, lanes b) { return vcgtq_f32(a, b); }
KERNEL_INLINE lanes_mask lanes_positive(lanes x) { return vcgtzq_f32(x); }
KERNEL_INLINE lanes_mask lanes_backward(lanes x) { return vcltzq_f32(x); }
KERNEL_INLINE lanes lanes_select(lanes_mask m, lanes yes, lanes no) {
    return vbslq_f32(m, yes, no);
}
KERNEL_INLINE lanes lanes_or_zero(lanes_mask m, lanes x) {
    return vreinterpretq_f32_u32(vandq_u32(m, vreinterpretq_u32_f32(x)));
}
KERNEL_INLINE lanes lanes_nearer_zero(lanes a, lanes b) {
    return vreinterpretq_f32_s32(vminq_s32(vreinterpretq_s32_f32(a), vreinterpretq_s32_f32(b)));
}
KERNEL_INLINE lanes lanes_larger(lanes a, lanes b) { return vmaxq_f32(a, b); }
KERNEL_INLINE bool lanes_same(lanes a, lanes b) {
    return vminvq_u32(vceqq_u32(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b))) != 0;
}

#endif
