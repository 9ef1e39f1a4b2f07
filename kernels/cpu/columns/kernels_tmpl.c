/* The vector kernels of vertical advection and diffusion. This file is compiled once for each
 * instruction set. */
#include "cpu/columns/horizontal_diffusion.h"
#include "cpu/columns/implicit_advection.h"
#include "cpu/columns/ppm_advection.h"
#include "cpu/columns/vertical_diffusion.h"

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static size_t scratch_bytes(const checked_grid *grid) {
    arena counter = {0};
    take_diffusion_layer(&counter, grid);
    return larger((size_t)counter.used * sizeof(float),
                  larger(grid->nz * sizeof(system_layer), ppm_block_bytes(grid)));
}

const column_kernels COLUMN_KERNELS = {scratch_bytes, advect_implicitly, advect_by_ppm,
                                       diffuse_vertically, diffuse_layer};
