/* Finds the extremes of a layer's rows, in loops that the compiler vectorises. */
#ifndef HADVPPM_REFERENCE_SCAN_FLOW_H
#define HADVPPM_REFERENCE_SCAN_FLOW_H

#include "common/kernel_table.h"

typedef int32_t __attribute__((may_alias)) float_bits;

static inline int32_t fastest(const float *row, index_range columns) {
    int32_t most = 0;
    for (int32_t i = columns.first; i < columns.end; i++) {
        const int32_t speed = ((const float_bits *)row)[i] & INT32_MAX;
        most = speed > most ? speed : most;
    }
    return most;
}

static void scan_layer(const checked_grid *grid, const layer_flow *flow, row_min_max *rows) {
    for (int32_t j = 0; j < grid->ny; j++) {
        const size_t row = (size_t)j * grid->nx;
        const index_range cells = cells_read(grid, j);
        int32_t least = INT32_MAX, greatest = INT32_MIN;
        for (int32_t i = cells.first; i < cells.end; i++) {
            const int32_t depth = ((const float_bits *)flow->depth)[row + i];
            least = depth < least ? depth : least;
            greatest = depth > greatest ? depth : greatest;
        }
        rows[j] =
            (row_min_max){flow->u ? fastest(flow->u + row, u_read(grid, j)) : 0,
                          flow->v ? fastest(flow->v + row, v_read(grid, j)) : 0, least, greatest};
    }
}

#endif
