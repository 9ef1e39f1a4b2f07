/* Which values of a row a step reads. The others may hold anything. */
#ifndef HADVPPM_CELLS_READ_H
#define HADVPPM_CELLS_READ_H

#include "backend.h"

#ifndef KERNEL_INLINE
#define KERNEL_INLINE static inline __attribute__((always_inline))
#endif

KERNEL_INLINE bool in_range(index_range range, int32_t index) {
    return index >= range.first && index < range.end;
}

KERNEL_INLINE index_range u_read(const checked_grid *grid, int32_t row) {
    const index_range columns = {0, in_range(grid->swept_rows, row) ? grid->nx - 1 : 0};
    return columns;
}

KERNEL_INLINE index_range v_read(const checked_grid *grid, int32_t row) {
    const index_range none = {0, 0};
    return row < grid->ny - 1 ? grid->swept_columns : none;
}

/* For depth and map scale. */
KERNEL_INLINE index_range cells_read(const checked_grid *grid, int32_t row) {
    const index_range all = {0, grid->nx};
    return in_range(grid->swept_rows, row) ? all : grid->swept_columns;
}

#endif
