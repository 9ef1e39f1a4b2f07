/* See lanes.h. */
#ifndef HADVPPM_LANES_SSE2_H
#define HADVPPM_LANES_SSE2_H

#include "common/inline.h"

#include <emmintrin.h>
#include <stdbool.h>

typedef float lanes __attribute__((vector_size(16)));
typedef __m128 lanes_mask;

KERNEL_INLINE lanes_mask lanes_greater(lanes a, lanes b) { return _mm_cmpgt_ps(a, b); }
KERNEL_INLINE lanes_mask lanes_positive(lanes x) { return lanes_greater(x, _mm_setzero_ps()); }
KERNEL_INLINE lanes_mask lanes_backward(lanes x) { return lanes_greater(_mm_setzero_ps(), x); }
KERNEL_INLINE lanes lanes_select(lanes_mask m, lanes yes, lanes no) {
    return _mm_or_ps(_mm_and_ps(m, yes), _mm_andnot_ps(m, no));
}
KERNEL_INLINE lanes lanes_or_zero(lanes_mask m, lanes x) { return _mm_and_ps(m, x); }
KERNEL_INLINE lanes lanes_nearer_zero(lanes a, lanes b) {
    return _mm_max_ps(_mm_min_ps(a, b), _mm_min_ps(_mm_max_ps(a, b), _mm_setzero_ps()));
}
KERNEL_INLINE lanes lanes_larger(lanes a, lanes b) { return _mm_max_ps(a, b); }
KERNEL_INLINE bool lanes_same(lanes a, lanes b) {
    return _mm_movemask_epi8(_mm_cmpeq_epi32((__m128i)a, (__m128i)b)) == 0xffff;
}

#endif
