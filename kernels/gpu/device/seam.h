// Where a periodic line's last cell meets its first. The walk starts LAG cells before the seam, and
// ends LAG cells after it, by when it has overwritten those.
#pragma once

#include "gpu/device/line_walk.h"
#include "gpu/device/tile.h"

namespace SUBNORMAL_MODE {

static_assert(SEAM_FACES == LAG, "the walk reads the geometry that far behind cell 0");

struct FirstCells {
    float values[LAG];
};

// Leaves the sub-step ready for cell 0.
template <Direction direction>
KERNEL_INLINE FirstCells walk_to_seam(Substep &was, const Strip &strip, const Line &line) {
    const size_t step = direction == X ? 1 : strip.nx;
    const float *cells = strip.origin + line.lane * (direction == X ? strip.nx : 1);
    FirstCells kept;
#pragma unroll
    for (int k = 0; k < LAG; k++) {
        // What comes out is not used, so any face's geometry will do.
        advance<false>(was, line, 0, cells[(line.cells - LAG + k) * step]);
        kept.values[k] = cells[k * step];
    }
    return kept;
}

// Puts them after the last cell, in a tile's line that begins at cell `first`.
KERNEL_INLINE void append(const FirstCells &kept, const Line &line, float *values, int32_t first) {
#pragma unroll
    for (int k = 0; k < LAG; k++)
        if (in_range({0, TILE_CELLS}, line.cells + k - first))
            values[line.cells + k - first] = kept.values[k];
}

} // namespace SUBNORMAL_MODE
