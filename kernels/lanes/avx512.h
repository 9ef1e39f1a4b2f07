/* See lanes.h. */
#ifndef HADVPPM_LANES_AVX512_H
#define HADVPPM_LANES_AVX512_H

#include "common/inline.h"

#include <immintrin.h>
#include <stdbool.h>

typedef float lanes __attribute__((vector_size(64)));
typedef __mmask16 lanes_mask;

KERNEL_INLINE lanes_mask lanes_greater(lanes a, lanes b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
}
KERNEL_INLINE lanes_mask lanes_positive(lanes x) { return lanes_greater(x, _mm512_setzero_ps()); }
KERNEL_INLINE lanes_mask lanes_backward(lanes x) { return lanes_greater(_mm512_setzero_ps(), x); }
KERNEL_INLINE lanes lanes_select(lanes_mask m, lanes yes, lanes no) {
    return _mm512_mask_mov_ps(no, m, yes);
}
KERNEL_INLINE lanes lanes_or_zero(lanes_mask m, lanes x) { return _mm512_maskz_mov_ps(m, x); }
KERNEL_INLINE lanes lanes_nearer_zero(lanes a, lanes b) {
    return (lanes)_mm512_min_epi32((__m512i)a, (__m512i)b);
}
KERNEL_INLINE lanes lanes_larger(lanes a, lanes b) { return _mm512_max_ps(a, b); }
KERNEL_INLINE bool lanes_same(lanes a, lanes b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b) == 0xffff;
}

#ifdef __AVX512F__
/* gcc would load a value again for each use, and each unaligned load spans two cache lines. */
#define LANES_KEEP_IN_REGISTER(x) __asm__("" : "+v"(x))

#define LANES_CAN_FUSE true
KERNEL_INLINE lanes lanes_fused(lanes a, lanes b, lanes c) { return _mm512_fmadd_ps(a, b, c); }
#endif

#endif
