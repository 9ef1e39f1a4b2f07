/* A CPU's lanes in memory: loads, stores, masks and loops. */
#ifndef HADVPPM_LANES_VECTORS_H
#define HADVPPM_LANES_VECTORS_H

#include "lanes/lanes.h"

#include <stddef.h>
#include <string.h>

enum { WIDTH = sizeof(lanes) / sizeof(float) };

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

/* This hides a new value that only some lanes take. If clang saw that it is c + d, it would add -0
 * to the other lanes of c, and that flushes a subnormal which must keep its bits. */
KERNEL_INLINE lanes opaque(lanes x) {
#ifdef __clang__
    __asm__("" : "+m"(x));
#endif
    return x;
}

/* These masks have all of a lane's bits set or none, as comparisons give it. */
KERNEL_INLINE lanes where(int_lanes mask, lanes yes, lanes no) {
    return (lanes)((mask & (int_lanes)opaque(yes)) | (~mask & (int_lanes)no));
}

KERNEL_INLINE lanes only(int_lanes mask, lanes x) { return (lanes)(mask & (int_lanes)x); }

KERNEL_INLINE bool any(int_lanes mask) {
    uint64_t parts[WIDTH / 2], all = 0;
    memcpy(parts, &mask, sizeof parts);
    for (int n = 0; n < WIDTH / 2; n++)
        all |= parts[n];
    return all != 0;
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

/* Inside FOR_LANES(i, n, ...). */
#define LOAD(array) lanes_load((array) + i, n)
#define STORE(array, value) lanes_store((array) + i, value, n)

KERNEL_INLINE ptrdiff_t whole_vectors(ptrdiff_t floats) {
    return (floats + WIDTH - 1) / WIDTH * WIDTH;
}

#endif
