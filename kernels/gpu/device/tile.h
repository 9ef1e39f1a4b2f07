// A strip passes through shared memory a tile at a time, so that device memory is read and written
// along rows, whichever way the lines run.
#pragma once

#include "gpu/device/kernels.h"

namespace SUBNORMAL_MODE {

#ifdef RUNTIME_HIP
constexpr int TILE_CELLS = 16; // with 32, a compute unit's shared memory would hold only 6 waves
#else
constexpr int TILE_CELLS = 32;
#endif

// [line][cell]. The odd length spreads both ways of reading it over the memory banks.
using Tile = float[STRIP_LINES][TILE_CELLS + 1];

struct Strip {
    float *origin; // its first line's first cell
    size_t nx;
    int32_t lines; // 0 in a block's spare strips, which only keep the barriers company
    Tile &tile;
};

// Calls move(value in conc, value in tile) for this thread's share of the tile that begins at cell
// `first`, but only within `cells` of the strip's lines. Neighbouring threads take neighbouring
// columns of conc.
template <Direction direction, typename Move>
KERNEL_INLINE void move_tile(const Strip &strip, int lane, int32_t first, index_range cells,
                             Move move) {
    constexpr unsigned COLUMNS = direction == X ? TILE_CELLS : STRIP_LINES;
    constexpr int ROWS_AT_ONCE = STRIP_LINES / COLUMNS;
    const int column = int(lane % COLUMNS);
    if (direction == X ? !in_range(cells, first + column) : column >= strip.lines)
        return;
    const int first_row = direction == X ? int(lane / COLUMNS) : max(cells.first - first, 0);
    const int end_row = direction == X ? strip.lines : min(cells.end - first, TILE_CELLS);
    float *at = strip.origin + (direction == X ? first_row * strip.nx + (first + column)
                                               : (first + first_row) * strip.nx + column);
#pragma unroll 8
    for (int row = first_row; row < end_row; row += ROWS_AT_ONCE, at += ROWS_AT_ONCE * strip.nx)
        move(*at, direction == X ? strip.tile[row][column] : strip.tile[column][row]);
}

} // namespace SUBNORMAL_MODE
