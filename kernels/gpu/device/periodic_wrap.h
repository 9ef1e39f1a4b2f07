// A periodic line wraps from its last cell to its first. The sweep starts LAG cells before the wrap
// and ends LAG cells after it, so it keeps a copy of the first cells, which it has overwritten by
// then.
#pragma once

#include "gpu/device/line_sweep.h"
#include "gpu/device/tile.h"

namespace SUBNORMAL_MODE {

static_assert(WRAP_FACES == LAG, "the sweep reads the geometry that far behind cell 0");

struct FirstCells {
    float values[LAG];
};

// Leaves the sub-step ready for cell 0.
template <Direction direction>
KERNEL_INLINE FirstCells sweep_up_to_wrap(Substep &was, const LineGroup &group, const Line &line) {
    const size_t step = direction == X ? 1 : group.nx;
    const float *cells = group.origin + line.lane * (direction == X ? group.nx : 1);
    FirstCells kept;
#pragma unroll
    for (int k = 0; k < LAG; k++) {
        // What comes out is not used, so any face's geometry will do.
        advance<false>(was, line, 0, cells[(line.cells - LAG + k) * step]);
        kept.values[k] = cells[k * step];
    }
    return kept;
}

// Puts the kept cells after the last cell, in a tile's line that begins at cell `first`.
KERNEL_INLINE void append(const FirstCells &kept, const Line &line, float *values, int32_t first) {
#pragma unroll
    for (int k = 0; k < LAG; k++)
        if (in_range({0, TILE_CELLS}, line.cells + k - first))
            values[line.cells + k - first] = kept.values[k];
}

} // namespace SUBNORMAL_MODE
