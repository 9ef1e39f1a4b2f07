/* See lanes.h. A mask is its lanes' sign bits. */
#ifndef HADVPPM_LANES_AVX2_H
#define HADVPPM_LANES_AVX2_H

#include "common/inline.h"

#include <immintrin.h>
#include <stdbool.h>

typedef float lanes __attribute__((vector_size(32)));
typedef __m256 lanes_mask;

KERNEL_INLINE lanes_mask lanes_greater(lanes a, lanes b) { return _mm256_cmp_ps(a, b, _CMP_GT_OQ); }
KERNEL_INLINE lanes_mask lanes_positive(lanes x) { return lanes_greater(x, _mm256_setzero_ps()); }
KERNEL_INLINE lanes_mask lanes_backward(lanes x) { return x; }
KERNEL_INLINE lanes lanes_select(lanes_mask m, lanes yes, lanes no) {
    /* For the intrinsic, gcc 12 adds a comparison. */
    lanes chosen;
    __asm__("vblendvps %3, %2, %1, %0" : "=x"(chosen) : "x"(no), "xm"(yes), "x"(m));
    return chosen;
}
KERNEL_INLINE lanes lanes_or_zero(lanes_mask m, lanes x) { return _mm256_and_ps(m, x); }
KERNEL_INLINE lanes lanes_nearer_zero(lanes a, lanes b) {
    return (lanes)_mm256_min_epi32((__m256i)a, (__m256i)b);
}
KERNEL_INLINE lanes lanes_larger(lanes a, lanes b) { return _mm256_max_ps(a, b); }
KERNEL_INLINE bool lanes_same(lanes a, lanes b) {
    const __m256i differing = _mm256_castps_si256(_mm256_xor_ps(a, b));
    return _mm256_testz_si256(differing, differing);
}

/* Some virtual machines offer AVX2 without FMA, so the compiler is not told of it. */
#define LANES_CAN_FUSE __builtin_cpu_supports("fma")
KERNEL_INLINE lanes lanes_fused(lanes a, lanes b, lanes c) {
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    return c;
}

#endif
