/* Boundary mass, from the transports through the ends of blocks.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_HORIZONTAL_BOUNDARY_MASS_H
#define HADVPPM_CPU_HORIZONTAL_BOUNDARY_MASS_H

#include "cpu/horizontal/geometry.h"

/* This fills just one register, since gcc 12 keeps a wider vector in memory. */
typedef double double_lanes __attribute__((vector_size(sizeof(lanes))));

/* Mass crosses a side along the lines, or against them. */
typedef struct {
    double_lanes forward, backward;
} side_mass;

KERNEL_INLINE double_lanes sum_of_halves(int_lanes bits) {
    const lanes x = (lanes)bits;
    double_lanes sum;
    for (int lane = 0; lane < WIDTH / 2; lane++)
        sum[lane] = (double)x[lane] + (double)x[lane + WIDTH / 2];
    return sum;
}

/* end is 0 for a block's first face, and 1 for its last. */
KERNEL_INLINE void add_end_transport(side_mass sums[2], int end, lanes transport,
                                     const block_ends *block, const checked_grid *grid) {
    const lanes term = boundary_term(transport, block->size, block->map[end], grid->mass_map_power);
    const int_lanes kept = (int_lanes)term & block->counted, negative = kept >> 31;
    sums[end].forward += sum_of_halves(kept & ~negative);
    sums[end].backward -= sum_of_halves(kept & negative);
}

KERNEL_INLINE void add_side_mass(double mass[MASSES_PER_SPECIES], const checked_grid *grid,
                                 int axis, const side_mass sums[2]) {
    for (int end = 0; end < 2; end++) {
        const int side = (axis == X_AXIS ? WEST : SOUTH) + end;
        if (!grid->at_edge[side])
            continue;
        double forward = 0, backward = 0;
        for (int lane = 0; lane < WIDTH / 2; lane++) {
            forward += sums[end].forward[lane];
            backward += sums[end].backward[lane];
        }
        mass[side * MASSES_PER_SIDE + MASS_IN] += end == 0 ? forward : backward;
        mass[side * MASSES_PER_SIDE + MASS_OUT] += end == 0 ? backward : forward;
    }
}

#endif
