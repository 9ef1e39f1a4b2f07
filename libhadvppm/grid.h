#ifndef HADVPPM_GRID_H
#define HADVPPM_GRID_H

#include "backend.h"

/* Checks the caller's grid and copies it. Release it even after a failure. */
hadvppm_status hadvppm_copy_grid(checked_grid *grid, const hadvppm_grid *given,
                                 int32_t mass_map_power);
void hadvppm_release_grid(checked_grid *grid);

/* A view of the grid without the halo rows that cannot reach an owned cell in so many sub-steps.
 * Its planes are still the whole grid's distance apart. */
checked_grid hadvppm_rows_in_reach(const checked_grid *grid, int32_t substeps);

#endif
