/* Picks the lane type that the schemes compute with: a vector on a CPU, one float on a GPU.
 *
 * lanes_nearer_zero  of two values with one sign, the smaller in magnitude
 * lanes_positive     lanes_greater than zero
 * lanes_backward     true below zero; either answer at zero
 * lanes_greater      false for NaN; a mask that lanes_or_zero takes
 * lanes_sixth        the bits of x / 6
 *
 * On a CPU:
 * lanes_larger       for finite values
 * lanes_same         whether every lane has the same bits in both
 *
 * Where LANES_CAN_FUSE is defined, this exists too, and may run if that is true:
 * lanes_fused        a * b + c, rounded once */
#ifndef HADVPPM_LANES_LANES_H
#define HADVPPM_LANES_LANES_H

#if defined(__CUDACC__) || defined(__HIP__) || defined(LANES_GPU)
#include "lanes/gpu.h"
#else

#if defined(LANES_AVX512)
#include "lanes/avx512.h"
#elif defined(LANES_AVX2)
#include "lanes/avx2.h"
#elif defined(__x86_64__)
#include "lanes/sse2.h"
#else
#include "lanes/neon.h"
#endif

#include <stdint.h>

typedef int32_t int_lanes __attribute__((vector_size(sizeof(lanes))));

KERNEL_INLINE lanes lanes_of(float x) { return x - (lanes){0}; }
KERNEL_INLINE lanes lanes_sixth(lanes x) { return x / 6.0f; }
KERNEL_INLINE lanes lanes_abs(lanes x) { return (lanes)((int_lanes)x & INT32_MAX); }

#endif

#endif
