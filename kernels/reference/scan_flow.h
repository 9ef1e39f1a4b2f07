/* Finds the extremes of a layer's rows, in loops that the compiler vectorises. It is compiled for
 * the reference, and once for each instruction set by cpu/horizontal/kernels_tmpl.c. */
#ifndef HADVPPM_REFERENCE_SCAN_FLOW_H
#define HADVPPM_REFERENCE_SCAN_FLOW_H

#include "common/kernel_table.h"
#include "schemes/substeps.h"

#include <string.h>

typedef int32_t __attribute__((may_alias)) float_bits;

static inline int32_t faster(int32_t most, float wind) {
    int32_t bits;
    memcpy(&bits, &wind, sizeof bits);
    return (bits & INT32_MAX) > most ? bits & INT32_MAX : most;
}

static inline int32_t fastest(const float *row, index_range columns) {
    int32_t most = 0;
    for (int32_t i = columns.first; i < columns.end; i++)
        most = faster(most, row[i]);
    return most;
}

static inline int32_t weighted_in_x(const checked_grid *grid, const layer_flow *flow, int32_t j) {
    const size_t row = (size_t)j * grid->nx;
    const float *u = flow->u + row, *h = flow->depth + row, *m = grid->map_scale + row;
    const int32_t faces = u_read(grid, j).end, last = grid->nx - 1;
    int32_t most = 0;
    for (int32_t i = 0, end = faces < last ? faces : last; i < end; i++)
        most = faster(most, weighted_speed(u[i], h[i], h[i + 1], m[i], m[i + 1]));
    if (faces > last)
        most = faster(most, weighted_speed(u[last], h[last], h[0], m[last], m[0]));
    return most;
}

static inline int32_t weighted_in_y(const checked_grid *grid, const layer_flow *flow, int32_t j) {
    const int32_t next_j = j + 1 < grid->ny ? j + 1 : 0;
    const size_t row = (size_t)j * grid->nx, next = (size_t)next_j * grid->nx;
    const float *h = flow->depth, *m = grid->map_scale, dx = grid->dx[j],
                next_dx = grid->dx[next_j];
    const index_range faces = v_read(grid, j);
    int32_t most = 0;
    for (ptrdiff_t i = faces.first; i < faces.end; i++)
        most = faster(most, weighted_speed(flow->v[row + i], dx * h[row + i], next_dx * h[next + i],
                                           m[row + i], m[next + i]));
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
        rows[j] = (row_min_max){flow->u ? fastest(flow->u + row, u_read(grid, j)) : 0,
                                flow->v ? fastest(flow->v + row, v_read(grid, j)) : 0,
                                least,
                                greatest,
                                flow->u && flow->weigh_winds ? weighted_in_x(grid, flow, j) : 0,
                                flow->v && flow->weigh_winds ? weighted_in_y(grid, flow, j) : 0};
    }
}

#endif
