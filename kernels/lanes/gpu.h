// The lane type of ppm.h on a GPU: each thread has one float. lanes.h describes the functions.
#pragma once

#include "common/inline.h"
#include "gpu/runtime.h"

#include <math.h>

typedef float lanes;
typedef bool lanes_mask;

KERNEL_INLINE bool lanes_greater(float a, float b) { return a > b; }
KERNEL_INLINE bool lanes_positive(float x) { return x > 0; }
KERNEL_INLINE bool lanes_backward(float x) { return x < 0; }
KERNEL_INLINE float lanes_select(bool m, float yes, float no) { return m ? yes : no; }
KERNEL_INLINE float lanes_or_zero(bool m, float x) { return m ? x : 0.0f; }
KERNEL_INLINE float lanes_abs(float x) { return fabsf(x); }
KERNEL_INLINE float lanes_nearer_zero(float a, float b) {
    return __int_as_float(min(__float_as_int(a), __float_as_int(b)));
}
