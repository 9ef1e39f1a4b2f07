// The sweeps. A strip passes through shared memory a square tile at a time, so that device memory
// is read and written along rows, whichever way the lines run.
#pragma once

#include "line_walk.h"

namespace SUBNORMAL_MODE {

constexpr int STRIPS_PER_BLOCK = 4, SWEEP_THREADS = STRIPS_PER_BLOCK * STRIP_LINES;
constexpr int TILE_CELLS = STRIP_LINES, MOST_FUSED_SUBSTEPS = 4, SUM_THREADS = 128;

// [line][cell]. The odd length spreads both ways of reading it over the memory banks.
using Tile = float[STRIP_LINES][TILE_CELLS + 1];

struct Strip {
    float *origin; // its first line's first cell
    size_t nx;
    int32_t lines; // 0 in a block's spare strips, which only keep the barriers company
    Tile &tile;
};

// Calls move(value in conc, value in tile) for this thread's column of the tile that begins at
// cell `first`, but only within `cells` of the strip's lines.
template <Direction direction, typename Move>
KERNEL_INLINE void move_tile(const Strip &strip, int lane, int32_t first, index_range cells,
                             Move move) {
    if (direction == X ? !in_range(cells, first + lane) : lane >= strip.lines)
        return;
    const int first_row = direction == X ? 0 : max(cells.first - first, 0);
    const int end_row = direction == X ? strip.lines : min(cells.end - first, TILE_CELLS);
    float *column = strip.origin + (direction == X ? first + lane : lane);
    const int32_t row_offset = direction == X ? 0 : first;
#pragma unroll 8
    for (int row = first_row; row < end_row; row++)
        move(column[(row + row_offset) * strip.nx],
             direction == X ? strip.tile[row][lane] : strip.tile[lane][row]);
}

template <Direction direction, int substeps>
KERNEL_INLINE void sweep_strip(const Strip &strip, const Line &line) {
    // In y a thread moves only its own line, and needs no barrier.
    constexpr bool threads_share = direction == X;
    constexpr int lag = substeps * LAG;
    Substep chain[substeps] = {};
    for (int32_t first = 0; first < line.cells - 1 + lag; first += TILE_CELLS) {
        move_tile<direction>(strip, line.lane, first, {0, line.cells},
                             [](const float &conc, float &tile) { tile = conc; });
        if (threads_share)
            __syncthreads();
        if (line.lane < strip.lines)
            walk(chain, line, strip.tile[line.lane], first,
                 min(first + TILE_CELLS, line.cells - 1 + lag));
        if (threads_share)
            __syncthreads();
        move_tile<direction>(strip, line.lane, first - lag, {1, line.cells - 1},
                             [](float &conc, const float &tile) { conc = tile; });
    }
    if (threads_share) // further sub-steps read what other threads have stored
        __syncthreads();
}

template <Direction direction>
KERNEL_INLINE void sweep_all_substeps(const Strip &strip, const Line &line, int32_t substeps) {
    static_assert(MOST_FUSED_SUBSTEPS == 4, "one case for each count");
    for (; substeps >= MOST_FUSED_SUBSTEPS; substeps -= MOST_FUSED_SUBSTEPS)
        sweep_strip<direction, MOST_FUSED_SUBSTEPS>(strip, line);
    if (substeps == 3)
        sweep_strip<direction, 3>(strip, line);
    else if (substeps == 2)
        sweep_strip<direction, 2>(strip, line);
    else if (substeps == 1)
        sweep_strip<direction, 1>(strip, line);
}

template <Direction direction>
KERNEL_INLINE Line line_of(const DeviceGrid &on, int32_t layer, int32_t strip, int lane,
                           double *mass) {
    const checked_grid &grid = on.grid;
    const SweepShape &sweep = on.sweeps[direction];
    const size_t number = min(sweep.lines.first + strip * STRIP_LINES + lane, sweep.lines.end - 1);
    const size_t step = direction == X ? 1 : grid.nx;
    const float *map = grid.map_scale + number * (direction == X ? grid.nx : 1);
    return {sweep.geometry + (size_t(layer) * sweep.strips + strip) * (sweep.cells - 1),
            lane,
            sweep.cells,
            direction == X ? grid.dx[number] : grid.dy,
            {map[step], map[(sweep.cells - 2) * step]},
            grid.mass_map_power,
            mass};
}

KERNEL_INLINE double *strip_mass_of(const BatchArguments &a, size_t plane, Direction direction) {
    const size_t x_strips = a.on.sweeps[X].strips, strips = x_strips + a.on.sweeps[Y].strips;
    return a.strip_mass + (plane * strips + (direction == X ? 0 : x_strips)) * MASSES_PER_SWEEP;
}

// A block's strips are in one layer, so they take the same sub-steps. They are the same lines of
// different species as far as possible, and then share their geometry in cache.
template <Direction direction>
__global__ void SWEEP_BOUNDS(SWEEP_THREADS) sweep(const BatchArguments a) {
    __shared__ Tile tiles[STRIPS_PER_BLOCK];
    __shared__ double masses[STRIPS_PER_BLOCK][STRIP_LINES][MASSES_PER_SWEEP];
    const checked_grid &grid = a.on.grid;
    const SweepShape &shape = a.on.sweeps[direction];
    const int lane = int(threadIdx.x % STRIP_LINES), slot = int(threadIdx.x / STRIP_LINES);

    const unsigned layers = min(a.planes, grid.nz), first_plane = blockIdx.x % layers;
    const int32_t layer = int32_t((a.first_layer + first_plane) % grid.nz);
    const unsigned species = (a.planes - first_plane - 1) / grid.nz + 1;
    const unsigned task = blockIdx.x / layers * STRIPS_PER_BLOCK + slot;
    const bool spare = task / species >= unsigned(shape.strips);
    const int32_t strip = spare ? 0 : int32_t(task / species);
    const size_t plane = first_plane + size_t(task % species) * grid.nz;
    const int32_t first_line = shape.lines.first + strip * STRIP_LINES;
    const int32_t lines = spare ? 0 : min(shape.lines.end - first_line, STRIP_LINES);

    for (double &mass : masses[slot][lane])
        mass = 0;
    float *origin =
        a.conc + plane * grid.plane + size_t(first_line) * (direction == X ? grid.nx : 1);
    sweep_all_substeps<direction>({origin, size_t(grid.nx), lines, tiles[slot]},
                                  line_of<direction>(a.on, layer, strip, lane, masses[slot][lane]),
                                  a.on.substeps[layer]);

    if (direction == Y) // the x sweep ended with a barrier
        __syncthreads();
    if (spare || lane >= MASSES_PER_SWEEP)
        return;
    const index_range owned = direction == X ? grid.owned_rows : grid.owned_columns;
    double sum = 0;
    for (int n = max(owned.first - first_line, 0); n < min(owned.end - first_line, lines); n++)
        sum += masses[slot][n][lane];
    strip_mass_of(a, plane, direction)[strip * MASSES_PER_SWEEP + lane] = sum;
}

// A thread adds one mass of one plane, strip by strip. Sides with a halo are the host's to drop.
__global__ void __launch_bounds__(SUM_THREADS) sum_strips(const BatchArguments a) {
    const size_t index = size_t(blockIdx.x) * SUM_THREADS + threadIdx.x;
    const size_t plane = index / MASSES_PER_SPECIES, which = index % MASSES_PER_SPECIES;
    if (plane >= size_t(a.planes))
        return;
    const bool in_x = which < MASSES_PER_SWEEP;
    const double *mass = strip_mass_of(a, plane, in_x ? X : Y) + which % MASSES_PER_SWEEP;
    const size_t strips = in_x ? a.on.sweeps[X].strips : a.on.sweeps[Y].strips;
    double sum = 0;
    for (size_t strip = 0; strip < strips; strip++)
        sum += mass[strip * MASSES_PER_SWEEP];
    a.plane_mass[index] = sum;
}

} // namespace SUBNORMAL_MODE
