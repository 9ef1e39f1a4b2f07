/* The lane type of ppm.h as a CPU vector. The build names the instruction set: LANES_AVX512,
 * LANES_AVX2, LANES_SSE2 or LANES_NEON.
 *
 * lanes_nearer_zero  of two values with one sign, the smaller in magnitude
 * lanes_positive     false for NaN; a mask that lanes_or_zero takes
 * lanes_backward     true below zero; either answer at zero
 * lanes_greater      for finite values
 *
 * Where LANES_CAN_FUSE is defined, these exist too, and may run if it is true:
 * lanes_fused        a * b + c, rounded once
 * lanes_above        a > b, and otherwise as lanes_positive
 * lanes_larger       for finite values */
#ifndef HADVPPM_CPU_LANES_H
#define HADVPPM_CPU_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KERNEL_INLINE static inline __attribute__((always_inline))

#if defined(LANES_AVX512)
#include "lanes_avx512.h"
#elif defined(LANES_AVX2)
#include "lanes_avx2.h"
#elif defined(LANES_SSE2)
#include "lanes_sse2.h"
#elif defined(LANES_NEON)
#include "lanes_neon.h"
#endif

enum { WIDTH = sizeof(lanes) / sizeof(float) };

typedef int32_t int_lanes __attribute__((vector_size(sizeof(lanes))));

KERNEL_INLINE lanes lanes_of(float x) { return x - (lanes){0}; }
KERNEL_INLINE lanes lanes_abs(lanes x) { return (lanes)((int_lanes)x & INT32_MAX); }

/* All bits set in the first count lanes. */
KERNEL_INLINE int_lanes lanes_below(ptrdiff_t count) {
    static const int32_t NUMBERS[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    int_lanes numbers;
    memcpy(&numbers, NUMBERS, sizeof numbers);
    return numbers < (int32_t)count;
}

/* count is at most WIDTH. These touch no other memory, and the missing lanes are zero. */
KERNEL_INLINE lanes lanes_load(const float *from, ptrdiff_t count) {
    lanes x = {0};
    memcpy(&x, from, (size_t)count * sizeof(float));
#ifdef LANES_KEEP_IN_REGISTER
    LANES_KEEP_IN_REGISTER(x);
#endif
    return x;
}

KERNEL_INLINE void lanes_store(float *to, lanes x, ptrdiff_t count) {
    memcpy(to, &x, (size_t)count * sizeof(float));
}

/* Runs the statements on the vectors that cover 0..length-1, with i as the first index and n as
 * the number of lanes. The last vector overlaps the one before, so running twice must be harmless.
 */
#define FOR_LANES(i, n, length, ...)                                                               \
    do {                                                                                           \
        const ptrdiff_t last_vector_ = (ptrdiff_t)(length)-WIDTH;                                  \
        if (last_vector_ >= 0) {                                                                   \
            const ptrdiff_t n = WIDTH;                                                             \
            ptrdiff_t i = 0;                                                                       \
            for (; i < last_vector_; i += WIDTH) {                                                 \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
            i = last_vector_;                                                                      \
            __VA_ARGS__;                                                                           \
        } else if (last_vector_ > -WIDTH) {                                                        \
            const ptrdiff_t i = 0, n = last_vector_ + WIDTH;                                       \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

#endif
