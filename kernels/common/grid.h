/* A checked grid, and which values of a row a step reads. The others may hold anything. */
#ifndef HADVPPM_COMMON_GRID_H
#define HADVPPM_COMMON_GRID_H

#include "common/inline.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WEST, EAST, SOUTH, NORTH, SIDES };
enum { X_AXIS, Y_AXIS, AXES };

/* Indices first to end - 1. */
typedef struct {
    int32_t first, end;
} index_range;

/* It outlives the back end's state. */
typedef struct {
    int32_t nx, ny, nz;
    size_t plane; /* from one layer to the next: nx * ny, or more if rows are skipped */
    int32_t halo[SIDES];
    bool at_edge[SIDES], periodic[AXES];
    index_range swept_rows, swept_columns; /* by the x sweep, and by the y sweep */
    index_range owned_rows, owned_columns;
    int32_t origin[2];
    float dy;
    const float *dx, *map_scale;
    const float *least_map_scale; /* [ny]; of the cells that a step reads in each row */
    int32_t mass_map_power;
    bool camx_rules;
} checked_grid;

KERNEL_INLINE bool in_range(index_range range, int32_t index) {
    return index >= range.first && index < range.end;
}

KERNEL_INLINE index_range u_read(const checked_grid *grid, int32_t row) {
    const int32_t faces = grid->periodic[X_AXIS] ? grid->nx : grid->nx - 1;
    const index_range columns = {0, in_range(grid->swept_rows, row) ? faces : 0};
    return columns;
}

/* Choosing between copies keeps a GPU kernel's argument out of scratch memory. */
KERNEL_INLINE index_range v_read(const checked_grid *grid, int32_t row) {
    const index_range none = {0, 0}, swept = grid->swept_columns;
    return row < grid->ny - 1 || grid->periodic[Y_AXIS] ? swept : none;
}

/* For depth and map scale. */
KERNEL_INLINE index_range cells_read(const checked_grid *grid, int32_t row) {
    const index_range all = {0, grid->nx}, swept = grid->swept_columns;
    return in_range(grid->swept_rows, row) ? all : swept;
}

#endif
