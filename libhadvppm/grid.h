#ifndef HADVPPM_GRID_H
#define HADVPPM_GRID_H

#include "common/backend.h"

/* Checks the caller's grid and copies it. Release it even after a failure. */
hadvppm_status hadvppm_copy_grid(checked_grid *grid, const hadvppm_grid *given,
                                 const hadvppm_options *options);
void hadvppm_release_grid(checked_grid *grid);

#endif
