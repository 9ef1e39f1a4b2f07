// A group passes through shared memory a tile at a time, so that device memory is read and written
// along rows, whichever way the lines run.
#pragma once

#include "gpu/device/kernels.h"

namespace SUBNORMAL_MODE {

#ifdef RUNTIME_HIP
constexpr int TILE_CELLS = 16; // with 32, a compute unit's shared memory would hold only 6 waves
#else
constexpr int TILE_CELLS = 32;
#endif

// A tile is [line][cell]. The odd length spreads both ways of reading it over the memory banks.
using Tile = float[GROUP_LINES][TILE_CELLS + 1];

struct LineGroup {
    float *origin; // its first line's first cell
    size_t nx;
    int32_t lines; // 0 in a block's spare groups, whose threads only meet the barriers
    Tile &tile;
};

// Calls move(value in conc, value in tile) for this thread's part of the tile that begins at cell
// `first`, but only within `cells` of the group's lines. Neighbouring threads take neighbouring
// columns of conc.
template <Direction direction, typename Move>
KERNEL_INLINE void move_tile(const LineGroup &group, int lane, int32_t first, index_range cells,
                             Move move) {
    constexpr unsigned COLUMNS = direction == X ? TILE_CELLS : GROUP_LINES;
    constexpr int ROWS_AT_ONCE = GROUP_LINES / COLUMNS;
    const int column = int(lane % COLUMNS);
    if (direction == X ? !in_range(cells, first + column) : column >= group.lines)
        return;
    const int first_row = direction == X ? int(lane / COLUMNS) : max(cells.first - first, 0);
    const int end_row = direction == X ? group.lines : min(cells.end - first, TILE_CELLS);
    float *at = group.origin + (direction == X ? first_row * group.nx + (first + column)
                                               : (first + first_row) * group.nx + column);
#pragma unroll 8
    for (int row = first_row; row < end_row; row += ROWS_AT_ONCE, at += ROWS_AT_ONCE * group.nx)
        move(*at, direction == X ? group.tile[row][column] : group.tile[column][row]);
}

} // namespace SUBNORMAL_MODE
