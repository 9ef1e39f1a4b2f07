// The kernels that run once for each flow.
#pragma once

namespace SUBNORMAL_MODE {

constexpr int SURVEY_THREADS = 64, GEOMETRY_THREADS = 256;

KERNEL_INLINE int32_t fastest_of_mine(const float *row, index_range columns) {
    int32_t most = 0;
    for (int32_t i = columns.first + int32_t(threadIdx.x); i < columns.end; i += SURVEY_THREADS)
        most = max(most, __float_as_int(row[i]) & INT32_MAX);
    return most;
}

// A block takes a row at a time.
__global__ void __launch_bounds__(SURVEY_THREADS) survey_rows(const FlowArguments a) {
    __shared__ row_extremes found[SURVEY_THREADS];
    const checked_grid *grid = &a.on.grid;
    for (size_t row = blockIdx.x; row < size_t(grid->ny) * grid->nz; row += gridDim.x) {
        const int32_t j = int32_t(row % grid->ny);
        const size_t offset = row * grid->nx;
        row_extremes mine = {fastest_of_mine(a.u + offset, u_read(grid, j)),
                             fastest_of_mine(a.v + offset, v_read(grid, j)), INT32_MAX, INT32_MIN};
        const index_range cells = cells_read(grid, j);
        for (int32_t i = cells.first + int32_t(threadIdx.x); i < cells.end; i += SURVEY_THREADS) {
            const int32_t depth = __float_as_int(a.depth[offset + i]);
            mine.least_depth = min(mine.least_depth, depth);
            mine.greatest_depth = max(mine.greatest_depth, depth);
        }
        // A barrier always lies between the reading of a slot and the next row's writing of it.
        for (unsigned half = SURVEY_THREADS / 2; half > 0; half /= 2) {
            if (threadIdx.x >= half && threadIdx.x < 2 * half)
                found[threadIdx.x] = mine;
            __syncthreads();
            if (threadIdx.x < half) {
                const row_extremes other = found[threadIdx.x + half];
                mine = {max(mine.fastest_u, other.fastest_u), max(mine.fastest_v, other.fastest_v),
                        min(mine.least_depth, other.least_depth),
                        max(mine.greatest_depth, other.greatest_depth)};
            }
        }
        if (threadIdx.x == 0)
            a.rows[row] = mine;
    }
}

template <Direction direction>
__global__ void __launch_bounds__(GEOMETRY_THREADS) load_geometry(const FlowArguments a) {
    const checked_grid &grid = a.on.grid;
    const SweepShape &sweep = a.on.sweeps[direction];
    const size_t faces = sweep.cells - 1, entries = faces * sweep.strips * grid.nz;
    const size_t next = direction == X ? 1 : grid.nx;
    const unsigned lane = threadIdx.x % STRIP_LINES;
    constexpr size_t PER_BLOCK = GEOMETRY_THREADS / STRIP_LINES;
    for (size_t entry = blockIdx.x * PER_BLOCK + threadIdx.x / STRIP_LINES; entry < entries;
         entry += gridDim.x * PER_BLOCK) {
        const size_t face = entry % faces, strip = entry / faces % sweep.strips;
        const size_t layer = entry / faces / sweep.strips;
        // Threads past the last line repeat it; their results are not stored.
        const size_t line =
            min(int32_t(sweep.lines.first + strip * STRIP_LINES + lane), sweep.lines.end - 1);
        const size_t j = direction == X ? line : face, i = direction == X ? face : line;
        const size_t cell = layer * grid.plane + j * grid.nx + i;
        const float *h = a.depth + cell, *m = grid.map_scale + j * grid.nx + i, *dx = grid.dx + j;
        const float dt = a.dt / float(a.on.substeps[layer]);
        StripGeometry &g = sweep.geometry[entry];
        if (direction == X) {
            g.courant[lane] = courant(a.u[cell], dt, dx[0]);
            g.face_area[lane] = x_face_area(grid.dy, h[0], h[next], m[0], m[next]);
        } else {
            g.courant[lane] = courant(a.v[cell], dt, grid.dy);
            g.face_area[lane] = y_face_area(dx[0], dx[1], h[0], h[next], m[0], m[next]);
        }
        g.inv_area[lane] = inverse_area(direction == X ? grid.dy : dx[0], h[0], m[0]);
    }
}

} // namespace SUBNORMAL_MODE
