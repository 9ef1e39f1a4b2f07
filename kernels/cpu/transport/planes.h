/* A plane taken as one long line, which lets the compiler vectorise loops over it. */
#ifndef HADVPPM_CPU_TRANSPORT_PLANES_H
#define HADVPPM_CPU_TRANSPORT_PLANES_H

#include "common/transport.h"
#include "cpu/arena.h"

#include <string.h>

/* No pass of such a loop reads what another writes. Without this, a compiler gives up when it has
 * too many pairs of arrays to compare. */
#ifdef __clang__
#define FOR_CELLS(i, count)                                                                        \
    _Pragma("clang loop vectorize(assume_safety)") for (ptrdiff_t i = 0; i < (count); i++)
#pragma clang diagnostic ignored "-Wpass-failed" /* as it may under a sanitizer */
#else
#define FOR_CELLS(i, count) _Pragma("GCC ivdep") for (ptrdiff_t i = 0; i < (count); i++)
#endif

KERNEL_INLINE float greater_of(float a, float b) { return a > b ? a : b; }

/* Zero unless the column has the role, even if the value is NaN. */
KERNEL_INLINE float if_role(int32_t roles, int32_t role, float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= -((roles & role) != 0);
    memcpy(&value, &bits, sizeof bits);
    return value;
}

static inline size_t whole_cache_lines(size_t floats) {
    return (floats / CACHE_LINE_FLOATS + 1) * CACHE_LINE_FLOATS;
}

/* A plane of a thread's scratch has room for one more row at each end. */
static inline size_t scratch_plane_floats(const checked_grid *grid) {
    return whole_cache_lines(grid->plane) + 2 * whole_cache_lines((size_t)grid->nx);
}

static inline float *scratch_plane(float *scratch, const checked_grid *grid, int number) {
    return scratch + whole_cache_lines((size_t)grid->nx) + number * scratch_plane_floats(grid);
}

/* Gives each cell the value of its neighbour to the east or north. Lines wrap at their ends. */
static inline void copy_following(float *to, const float *from, const checked_grid *grid,
                                  int axis) {
    const size_t cells = grid->plane, nx = (size_t)grid->nx, step = axis == X_AXIS ? 1 : nx;
    memcpy(to, from + step, (cells - step) * sizeof *to);
    memcpy(to + cells - step, from, step * sizeof *to);
    for (size_t row = 0; axis == X_AXIS && row < cells; row += nx)
        to[row + nx - 1] = from[row];
}

/* The same, from the west or south. */
static inline void copy_preceding(float *to, const float *from, const checked_grid *grid,
                                  int axis) {
    const size_t cells = grid->plane, nx = (size_t)grid->nx, step = axis == X_AXIS ? 1 : nx;
    memcpy(to + step, from, (cells - step) * sizeof *to);
    memcpy(to, from + cells - step, step * sizeof *to);
    for (size_t row = 0; axis == X_AXIS && row < cells; row += nx)
        to[row] = from[row + nx - 1];
}

/* A field between the call's two times. It is exact at both, and constant in steady weather. */
typedef struct {
    const float *from, *to;
    float fraction;
} moment;

KERNEL_INLINE moment moment_of(const float *start, const float *end, ptrdiff_t offset,
                               float substeps_done, int32_t substeps) {
    const float fraction = substeps_done / (float)substeps;
    return (moment){(fraction == 1 ? end : start) + offset, end + offset, fraction};
}

KERNEL_INLINE float value_at(moment now, ptrdiff_t i) {
    return now.from[i] + now.fraction * (now.to[i] - now.from[i]);
}

#endif
