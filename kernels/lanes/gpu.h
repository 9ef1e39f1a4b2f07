// The lane type of ppm.h on a GPU: each thread has one float. lanes.h describes the functions.
#pragma once

#include "common/inline.h"

#include <math.h>
#include <stdint.h>

typedef float lanes;
typedef bool lanes_mask;

KERNEL_INLINE float lanes_of(float x) { return x; }
KERNEL_INLINE bool lanes_greater(float a, float b) { return a > b; }
KERNEL_INLINE bool lanes_positive(float x) { return x > 0; }
KERNEL_INLINE bool lanes_backward(float x) { return x < 0; }
KERNEL_INLINE float lanes_select(bool m, float yes, float no) { return m ? yes : no; }
KERNEL_INLINE float lanes_or_zero(bool m, float x) { return m ? x : 0.0f; }
KERNEL_INLINE float lanes_abs(float x) { return fabsf(x); }

// CUDA documents no __builtin_memcpy for the device, and NVRTC 11 has none.
union FloatBits {
    float value;
    int32_t bits;
};

KERNEL_INLINE int32_t bits_of(float x) { return FloatBits{x}.bits; }

KERNEL_INLINE float lanes_nearer_zero(float a, float b) {
    FloatBits least = {a};
    least.bits = least.bits < bits_of(b) ? least.bits : bits_of(b);
    return least.value;
}

// A product in float64 has no branch, and a test shows that it rounds as the division does for
// every float. It pays only on cards whose float64 is fast, so the build's PTX for later
// cards is for an architecture that is not listed here.
KERNEL_INLINE float lanes_sixth(float x) {
#if __CUDA_ARCH__ == 600 || __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 ||                        \
    __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || defined(__gfx906__) || defined(__gfx908__) || \
    defined(__gfx90a__) || defined(__gfx926__) || defined(__gfx942__) || defined(__gfx950__)
    return (float)((double)x * (1.0 / 6.0));
#else
    return x / 6.0f;
#endif
}
