// Works out, once for each flow, what the sweeps need of it.
#pragma once

#include "gpu/device/kernels.h"
#include "schemes/geometry.h"

namespace SUBNORMAL_MODE {

constexpr int GEOMETRY_THREADS = 256, ENTRIES_PER_BLOCK = GEOMETRY_THREADS / GROUP_LINES;

template <Direction direction, bool any_periodic>
KERNEL_INLINE void load_sweep_geometry(const FlowArguments &a) {
    const checked_grid &grid = a.on.grid;
    const SweepShape &sweep = a.on.sweeps[direction];
    const bool periodic = any_periodic && grid.periodic[direction];
    const unsigned faces = sweep.faces, wrap = periodic ? WRAP_FACES : 0;
    const size_t per_layer = size_t(faces) * sweep.groups;
    const unsigned lane = threadIdx.x % GROUP_LINES;
    for (size_t entry = size_t(blockIdx.x) * ENTRIES_PER_BLOCK + threadIdx.x / GROUP_LINES;
         entry < per_layer * grid.nz; entry += size_t(gridDim.x) * ENTRIES_PER_BLOCK) {
        const Layer layer = a.on.layers[entry / per_layer];
        const unsigned in_layer = entry % per_layer, group = in_layer / faces;
        const unsigned place = in_layer % faces;
        const unsigned face = place - wrap + (periodic && place < wrap ? sweep.cells : 0);
        // These lead to the cell after the face, along the line and in the plane.
        const int32_t onward = periodic && face + 1 == unsigned(sweep.cells) ? 1 - sweep.cells : 1;
        const ptrdiff_t next = ptrdiff_t(onward) * (direction == X ? 1 : grid.nx);
        // Threads past the last line repeat it; their results are not stored.
        const size_t line =
            min(int32_t(sweep.lines.first + group * GROUP_LINES + lane), sweep.lines.end - 1);
        const size_t j = direction == X ? line : face, i = direction == X ? face : line;
        const size_t cell = layer.number * grid.plane + j * grid.nx + i;
        const float *h = a.flow.depth + cell, *m = grid.map_scale + j * grid.nx + i;
        const float *dx = grid.dx + j, dt = a.dt / float(layer.substeps);
        GroupGeometry &g = sweep.geometry[layer.number * per_layer + in_layer];
        if (direction == X) {
            g.courant[lane] = courant(a.flow.u[cell], dt, dx[0]);
            g.face_area[lane] = x_face_area(grid.dy, h[0], h[next], m[0], m[next]);
        } else {
            g.courant[lane] = courant(a.flow.v[cell], dt, grid.dy);
            g.face_area[lane] = y_face_area(dx[0], dx[onward], h[0], h[next], m[0], m[next]);
        }
        g.inv_area[lane] = inverse_area(direction == X ? grid.dy : dx[0], h[0], m[0]);
    }
}

template <bool any_periodic>
__global__ void __launch_bounds__(GEOMETRY_THREADS) load_geometry(const FlowArguments a) {
    load_sweep_geometry<X, any_periodic>(a);
    load_sweep_geometry<Y, any_periodic>(a);
}

} // namespace SUBNORMAL_MODE
