// One thread sweeps one line, as a software pipeline. A sub-step takes in cell t and gives out the
// new value of cell t - LAG, so sub-steps chain in registers, in place, on a line of any length:
//
//   cell t    slope at t - 1    face value at t - 2    flux and new value at t - 3
#pragma once

#include "gpu/device/tile.h"
#include "schemes/geometry.h"
#include "schemes/line_ends.h"
#include "schemes/ppm.h"

namespace SUBNORMAL_MODE {

constexpr int LAG = STENCIL_REACH;

struct Line {
    const GroupGeometry *geometry;
    int lane;
    int32_t cells;
    float size, end_map[2]; // the map scale of the first and the last inner cell
    int32_t mass_map_power;
    bool camx_rules;
    double *mass; // [MASSES_PER_SWEEP]
};

KERNEL_INLINE void add_end_mass(const Line &line, int end, float transport) {
    const float along = boundary_term(transport, line.size, line.end_map[end], line.mass_map_power);
    const float inward = end == 0 ? along : -along;
    line.mass[end * MASSES_PER_SIDE + (inward > 0 ? MASS_IN : MASS_OUT)] += fabsf(inward);
}

// A sub-step remembers these when cell t arrives. The digit is the distance behind t.
struct Substep {
    float c1, c2, c3, s2, e3, e4, transport4;
};

// Without near_ends, t only finds the geometry, and the stencil must fit in the line.
template <bool near_ends>
KERNEL_INLINE float advance(Substep &was, const Line &line, int32_t t, float c0) {
    const int32_t n = line.cells, face = t - 2, i = t - LAG;
    const float s1 = slope(was.c2, was.c1, c0);
    float e2 = face_value(was.c2, was.c1, was.s2, s1);
    if (near_ends && is_end_face(face, n - 2 - face))
        e2 = END_FACE_VALUE(face, n - 2 - face, was.c2, was.c1);
    float result = was.c3, transport = 0;
    if (!near_ends || (i >= 0 && i <= n - 2)) {
        const GroupGeometry &g = line.geometry[i];
        const float x = __ldg(&g.courant[line.lane]);
        const parabola p =
            limited(upwind(lanes_backward(x), was.c3, was.c2, was.e4, was.e3, e2), line.camx_rules);
        transport = __ldg(&g.face_area[line.lane]) * flux(p, x);
        if (!near_ends || i > 0)
            result = updated(was.c3, __ldg(&g.inv_area[line.lane]), was.transport4, transport);
        if (near_ends && i == 0)
            add_end_mass(line, 0, transport);
        if (near_ends && i == n - 2)
            add_end_mass(line, 1, transport);
    }
    was = {c0, was.c1, was.c2, s1, e2, was.e3, transport};
    return result;
}

template <bool near_ends, int substeps>
KERNEL_INLINE float advance_all(Substep (&chain)[substeps], const Line &line, int32_t t, float c) {
#pragma unroll
    for (int k = 0; k < substeps; k++)
        c = advance<near_ends>(chain[k], line, t - k * LAG, c);
    return c;
}

// Counting from the cell in hand makes each address of geometry a constant from one pointer.
KERNEL_INLINE Line from_cell(Line line, int32_t t) {
    line.geometry += t;
    return line;
}

// Takes in cells first to end - 1 from a tile's line, and leaves there what comes out.
template <bool periodic, int substeps>
KERNEL_INLINE void sweep_segment(Substep (&chain)[substeps], const Line &line, float *values,
                                 int32_t first, int32_t end) {
    const int32_t interior_first = substeps * LAG + 1;
    // The two forms are equal. The first makes the unrolled loop's count a maximum of three terms,
    // from which ptxas 12.6 to 13.3 drops a minus sign for sm_90 and sm_100. The second makes
    // ROCm 5.2 spill registers on gfx1030.
#ifdef RUNTIME_HIP
    const int32_t interior_end = periodic ? end : min(end, line.cells - 1);
#else
    const int32_t interior_end = periodic ? end : min(first + TILE_CELLS, line.cells - 1);
#endif
    for (int32_t t = first; t < end;) {
        if (!periodic && (t < interior_first || t >= interior_end)) {
            values[t - first] = advance_all<true>(chain, line, t, values[t - first]);
            t++;
            continue;
        }
#pragma unroll 4
        for (Line rest = from_cell(line, t); t < interior_end; t++, rest.geometry++)
            values[t - first] = advance_all<false>(chain, rest, 0, values[t - first]);
    }
}

} // namespace SUBNORMAL_MODE
