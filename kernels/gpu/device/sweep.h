// These kernels sweep the lines, and sum their boundary mass.
#pragma once

#include "gpu/device/periodic_wrap.h"

namespace SUBNORMAL_MODE {

constexpr int GROUPS_PER_BLOCK = 4, SWEEP_THREADS = GROUPS_PER_BLOCK * GROUP_LINES;
constexpr int MOST_FUSED_SUBSTEPS = 4, SUM_THREADS = 128;

// Compilers fit the registers to this: blocks on a multiprocessor, or AMD's waves on a SIMD.
#if defined(__gfx1030__)
constexpr int LEAST_RESIDENT = 6;
#elif defined(RUNTIME_HIP)
constexpr int LEAST_RESIDENT = 2;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
constexpr int LEAST_RESIDENT = 5;
#else
constexpr int LEAST_RESIDENT = 4; // shared memory holds no more
#endif

template <Direction direction, int substeps, bool periodic = false>
KERNEL_INLINE void sweep_group(const LineGroup &group, const Line &line) {
    // In y a thread moves only its own line, and needs no barrier.
    constexpr bool threads_share = direction == X;
    constexpr int lag = substeps * LAG, ring = periodic ? 0 : 1;
    static_assert(!periodic || substeps == 1, "the wrap serves one sub-step");
    Substep chain[substeps] = {};
    FirstCells kept = {};
    if (periodic && line.lane < group.lines)
        kept = sweep_up_to_wrap<direction>(chain[0], group, line);
    for (int32_t first = 0; first < line.cells - ring + lag; first += TILE_CELLS) {
        move_tile<direction>(group, line.lane, first, {0, line.cells},
                             [](const float &conc, float &tile) { tile = conc; });
        if (threads_share)
            __syncthreads();
        if (periodic)
            append(kept, line, group.tile[line.lane], first);
        if (line.lane < group.lines)
            sweep_segment<periodic>(chain, line, group.tile[line.lane], first,
                                    min(first + TILE_CELLS, line.cells - ring + lag));
        if (threads_share)
            __syncthreads();
        move_tile<direction>(group, line.lane, first - lag, {ring, line.cells - ring},
                             [](float &conc, const float &tile) { conc = tile; });
    }
    if (threads_share) // further sub-steps read what other threads have stored
        __syncthreads();
}

template <Direction direction>
KERNEL_INLINE void sweep_fused(const LineGroup &group, const Line &line, int32_t substeps) {
    static_assert(MOST_FUSED_SUBSTEPS == 4, "one case for each count");
    for (; substeps >= MOST_FUSED_SUBSTEPS; substeps -= MOST_FUSED_SUBSTEPS)
        sweep_group<direction, MOST_FUSED_SUBSTEPS>(group, line);
    if (substeps == 3)
        sweep_group<direction, 3>(group, line);
    else if (substeps == 2)
        sweep_group<direction, 2>(group, line);
    else if (substeps == 1)
        sweep_group<direction, 1>(group, line);
}

template <Direction direction>
KERNEL_INLINE Line line_of(const DeviceGrid &on, int32_t layer, int32_t group, int lane,
                           double *mass) {
    const checked_grid &grid = on.grid;
    const SweepShape &sweep = on.sweeps[direction];
    const size_t number = min(sweep.lines.first + group * GROUP_LINES + lane, sweep.lines.end - 1);
    const size_t step = direction == X ? 1 : grid.nx;
    const float *map = grid.map_scale + number * (direction == X ? grid.nx : 1);
    return {sweep.geometry + (size_t(layer) * sweep.groups + group) * sweep.faces,
            lane,
            sweep.cells,
            direction == X ? grid.dx[number] : grid.dy,
            {map[step], map[(sweep.cells - 2) * step]},
            grid.mass_map_power,
            grid.camx_rules,
            mass};
}

KERNEL_INLINE double *group_mass_of(const BatchArguments &a, size_t plane, Direction direction) {
    const size_t x_groups = a.on.sweeps[X].groups, groups = x_groups + a.on.sweeps[Y].groups;
    return a.group_mass + (plane * groups + (direction == X ? 0 : x_groups)) * MASSES_PER_SWEEP;
}

// This says where a group's boundary mass goes, if anywhere, and which of its lines count.
struct GroupTotal {
    double *mass;
    index_range lines;
};

// A block's groups are in one layer, so they take the same sub-steps. They are the same lines of
// different species as far as possible, and then share their geometry in cache.
template <Direction direction, bool periodic>
__global__ void __launch_bounds__(SWEEP_THREADS, LEAST_RESIDENT) sweep(const SweepArguments a) {
    __shared__ Tile tiles[GROUPS_PER_BLOCK];
    __shared__ double masses[GROUPS_PER_BLOCK][GROUP_LINES][MASSES_PER_SWEEP];
    const checked_grid &grid = a.on.grid;
    const SweepShape &shape = a.on.sweeps[direction];
    const int lane = int(threadIdx.x % GROUP_LINES), slot = int(threadIdx.x / GROUP_LINES);

    // Blocks start in order, so the layers that take longest start first.
    const unsigned per_layer = a.blocks_per_layer;
    const Layer layer = a.on.layers[blockIdx.x / per_layer];
    const int32_t first_plane =
        layer.number - a.first_layer + (layer.number < a.first_layer ? grid.nz : 0);
    if (first_plane >= a.planes)
        return;
    const unsigned species = (a.planes - first_plane - 1) / grid.nz + 1;
    const unsigned task = blockIdx.x % per_layer * GROUPS_PER_BLOCK + slot;
    const bool spare = task / species >= unsigned(shape.groups);
    const int32_t group = spare ? 0 : int32_t(task / species);
    const unsigned plane = first_plane + task % species * grid.nz;
    const int32_t first_line = shape.lines.first + group * GROUP_LINES;
    const int32_t lines = spare ? 0 : min(shape.lines.end - first_line, GROUP_LINES);

    // These live in shared memory, as the sweep needs every register.
    __shared__ GroupTotal totals[GROUPS_PER_BLOCK];
    const index_range owned = direction == X ? grid.owned_rows : grid.owned_columns;
    if (lane == 0)
        totals[slot] = {
            spare ? nullptr : group_mass_of(a, plane, direction) + size_t(group) * MASSES_PER_SWEEP,
            {max(owned.first - first_line, 0), min(owned.end - first_line, lines)}};
    for (double &mass : masses[slot][lane])
        mass = 0;
    float *origin =
        a.conc + plane * grid.plane + size_t(first_line) * (direction == X ? grid.nx : 1);
    const LineGroup mine = {origin, size_t(grid.nx), lines, tiles[slot]};
    const Line line = line_of<direction>(a.on, layer.number, group, lane, masses[slot][lane]);
    const int32_t substeps = min(layer.substeps - a.done, a.most);
    if constexpr (periodic)
        for (int32_t n = 0; n < substeps; n++)
            sweep_group<direction, 1, true>(mine, from_cell(line, WRAP_FACES));
    else
        sweep_fused<direction>(mine, line, substeps);

    if (direction == Y) // the x sweep ended with a barrier
        __syncthreads();
    const GroupTotal &total = totals[slot];
    if (!total.mass || lane >= MASSES_PER_SWEEP)
        return;
    double sum = a.done ? total.mass[lane] : 0;
    for (int n = total.lines.first; n < total.lines.end; n++)
        sum += masses[slot][n][lane];
    total.mass[lane] = sum;
}

// A thread adds one mass of one plane, group by group. Sides with a halo are the host's to drop.
__global__ void __launch_bounds__(SUM_THREADS) sum_groups(const BatchArguments a) {
    const size_t index = size_t(blockIdx.x) * SUM_THREADS + threadIdx.x;
    const size_t plane = index / MASSES_PER_SPECIES, which = index % MASSES_PER_SPECIES;
    if (plane >= size_t(a.planes))
        return;
    const bool in_x = which < MASSES_PER_SWEEP;
    const double *mass = group_mass_of(a, plane, in_x ? X : Y) + which % MASSES_PER_SWEEP;
    const size_t groups = in_x ? a.on.sweeps[X].groups : a.on.sweeps[Y].groups;
    double sum = 0;
    for (size_t group = 0; group < groups; group++)
        sum += mass[group * MASSES_PER_SWEEP];
    a.plane_mass[index] = sum;
}

} // namespace SUBNORMAL_MODE
