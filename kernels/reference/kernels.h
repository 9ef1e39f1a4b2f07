/* The reference's kernels: plain loops, against which every other back end is tested. */
#ifndef HADVPPM_REFERENCE_KERNELS_H
#define HADVPPM_REFERENCE_KERNELS_H

#include "common/kernel_table.h"

size_t hadvppm_reference_column_scratch(const checked_grid *grid);
block_kernel hadvppm_reference_implicit, hadvppm_reference_vertical_ppm,
    hadvppm_reference_vertical_diffusion;
int32_t hadvppm_reference_layer_diffusion(void *scratch, const column_work *work, int32_t layer);

extern const horizontal_kernels hadvppm_horizontal_reference;

static inline kernel_table reference_kernels(void) {
    return (kernel_table){hadvppm_horizontal_reference,
                          .columns = {hadvppm_reference_column_scratch, hadvppm_reference_implicit,
                                      hadvppm_reference_vertical_ppm,
                                      hadvppm_reference_vertical_diffusion,
                                      hadvppm_reference_layer_diffusion}};
}

#endif
