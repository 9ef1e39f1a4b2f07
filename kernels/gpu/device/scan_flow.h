// Finds the least and greatest values in each row of a flow, by which the core checks it.
#pragma once

#include "gpu/device/kernels.h"
#include "lanes/gpu.h"
#include "schemes/substeps.h"

namespace SUBNORMAL_MODE {

constexpr int SCAN_THREADS = 64;

KERNEL_INLINE int32_t threads_fastest(const float *row, index_range columns) {
    int32_t most = 0;
    for (int32_t i = columns.first + int32_t(threadIdx.x); i < columns.end; i += SCAN_THREADS)
        most = max(most, bits_of(row[i]) & INT32_MAX);
    return most;
}

// Gives the greatest weighted speed on this thread's faces of row j, whose layer begins at `layer`.
template <Direction direction>
KERNEL_INLINE int32_t threads_weighted(const FlowArguments &a, size_t layer, int32_t j) {
    const checked_grid *grid = &a.on.grid;
    const float *wind = direction == X ? a.flow.u : a.flow.v;
    if (!wind || !a.weigh_winds)
        return 0;
    const index_range faces = direction == X ? u_read(grid, j) : v_read(grid, j);
    const int32_t next_j = direction == X ? j : j + 1 < grid->ny ? j + 1 : 0;
    const float dx = direction == X ? 1 : grid->dx[j],
                next_dx = direction == X ? 1 : grid->dx[next_j];
    const float *h = a.flow.depth + layer, *m = grid->map_scale;
    const size_t nx = unsigned(grid->nx), row = unsigned(j) * nx, next_row = unsigned(next_j) * nx;
    int32_t most = 0;
    // A thread has few faces, and unrolling their division makes the compilers spill registers.
#pragma unroll 1
    for (int32_t i = faces.first + int32_t(threadIdx.x); i < faces.end; i += SCAN_THREADS) {
        const int32_t next_i = direction != X ? i : i + 1 < grid->nx ? i + 1 : 0;
        const size_t at = row + i, next = next_row + next_i;
        const float speed =
            weighted_speed(wind[layer + at], dx * h[at], next_dx * h[next], m[at], m[next]);
        most = max(most, bits_of(speed) & INT32_MAX);
    }
    return most;
}

// A block takes a row at a time.
__global__ void __launch_bounds__(SCAN_THREADS) scan_rows(const FlowArguments a) {
    __shared__ row_min_max found[SCAN_THREADS];
    const checked_grid *grid = &a.on.grid;
    for (size_t row = blockIdx.x; row < size_t(grid->ny) * grid->nz; row += gridDim.x) {
        const int32_t j = int32_t(row % grid->ny);
        const size_t offset = row * grid->nx, layer = (row - j) * grid->nx;
        row_min_max mine = {a.flow.u ? threads_fastest(a.flow.u + offset, u_read(grid, j)) : 0,
                            a.flow.v ? threads_fastest(a.flow.v + offset, v_read(grid, j)) : 0,
                            INT32_MAX,
                            INT32_MIN,
                            threads_weighted<X>(a, layer, j),
                            threads_weighted<Y>(a, layer, j)};
        const index_range cells = cells_read(grid, j);
        for (int32_t i = cells.first + int32_t(threadIdx.x); i < cells.end; i += SCAN_THREADS) {
            const int32_t depth = bits_of(a.flow.depth[offset + i]);
            mine.least_depth = min(mine.least_depth, depth);
            mine.greatest_depth = max(mine.greatest_depth, depth);
        }
        // A barrier always lies between the reading of a slot and the next row's writing of it.
        // Unrolled, this loop would hold more conditions than there are predicate registers.
#pragma unroll 1
        for (unsigned half = SCAN_THREADS / 2; half > 0; half /= 2) {
            if (threadIdx.x >= half && threadIdx.x < 2 * half)
                found[threadIdx.x] = mine;
            __syncthreads();
            if (threadIdx.x < half) {
                const row_min_max other = found[threadIdx.x + half];
                mine = {max(mine.fastest_u, other.fastest_u),
                        max(mine.fastest_v, other.fastest_v),
                        min(mine.least_depth, other.least_depth),
                        max(mine.greatest_depth, other.greatest_depth),
                        max(mine.weighted_u, other.weighted_u),
                        max(mine.weighted_v, other.weighted_v)};
            }
        }
        if (threadIdx.x == 0)
            a.rows[row] = mine;
    }
}

} // namespace SUBNORMAL_MODE
