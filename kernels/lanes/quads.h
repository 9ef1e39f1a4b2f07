/* A vector as groups of four lanes, which is how a block of rows is turned into columns. */
#ifndef HADVPPM_LANES_QUADS_H
#define HADVPPM_LANES_QUADS_H

#include "lanes/vectors.h"

enum { QUAD = 4 };

/* load_quads and store_quads take each quad from, or to, a place that is `apart` after the last.
 * The zips interleave the low or high halves of each quad of a and b. */
#if defined(LANES_AVX512)

KERNEL_INLINE lanes load_quads(const float *from, ptrdiff_t apart) {
    __m512 x = _mm512_castps128_ps512(_mm_loadu_ps(from));
    x = _mm512_insertf32x4(x, _mm_loadu_ps(from + apart), 1);
    x = _mm512_insertf32x4(x, _mm_loadu_ps(from + 2 * apart), 2);
    return _mm512_insertf32x4(x, _mm_loadu_ps(from + 3 * apart), 3);
}
KERNEL_INLINE void store_quads(float *to, ptrdiff_t apart, lanes x) {
    _mm_storeu_ps(to, _mm512_castps512_ps128(x));
    _mm_storeu_ps(to + apart, _mm512_extractf32x4_ps(x, 1));
    _mm_storeu_ps(to + 2 * apart, _mm512_extractf32x4_ps(x, 2));
    _mm_storeu_ps(to + 3 * apart, _mm512_extractf32x4_ps(x, 3));
}
#define QUAD_INTRINSIC(name) _mm512_##name

#elif defined(LANES_AVX2)

KERNEL_INLINE lanes load_quads(const float *from, ptrdiff_t apart) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from)),
                                _mm_loadu_ps(from + apart), 1);
}
KERNEL_INLINE void store_quads(float *to, ptrdiff_t apart, lanes x) {
    _mm_storeu_ps(to, _mm256_castps256_ps128(x));
    _mm_storeu_ps(to + apart, _mm256_extractf128_ps(x, 1));
}
#define QUAD_INTRINSIC(name) _mm256_##name

#else

KERNEL_INLINE lanes load_quads(const float *from, ptrdiff_t apart) {
    (void)apart;
    return lanes_load(from, QUAD);
}
KERNEL_INLINE void store_quads(float *to, ptrdiff_t apart, lanes x) {
    (void)apart;
    lanes_store(to, x, QUAD);
}
#define QUAD_INTRINSIC(name) _mm_##name

#endif

#ifdef __x86_64__
KERNEL_INLINE lanes zip_low(lanes a, lanes b) { return QUAD_INTRINSIC(unpacklo_ps)(a, b); }
KERNEL_INLINE lanes zip_high(lanes a, lanes b) { return QUAD_INTRINSIC(unpackhi_ps)(a, b); }
#else
KERNEL_INLINE lanes zip_low(lanes a, lanes b) { return vzip1q_f32(a, b); }
KERNEL_INLINE lanes zip_high(lanes a, lanes b) { return vzip2q_f32(a, b); }
#endif

/* Transposes each 4 x 4 block that the vectors' quads make. */
KERNEL_INLINE void transpose_quads(lanes x[QUAD]) {
    const lanes a = zip_low(x[0], x[2]), b = zip_high(x[0], x[2]);
    const lanes c = zip_low(x[1], x[3]), d = zip_high(x[1], x[3]);
    x[0] = zip_low(a, c);
    x[1] = zip_high(a, c);
    x[2] = zip_low(b, d);
    x[3] = zip_high(b, d);
}

#endif
