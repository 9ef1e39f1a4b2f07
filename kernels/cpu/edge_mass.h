/* Boundary mass, from the transports through one side's faces. */
#ifndef HADVPPM_CPU_EDGE_MASS_H
#define HADVPPM_CPU_EDGE_MASS_H

#include "common/job.h"
#include "cpu/passes.h"

/* One register's worth: gcc 12 keeps a wider vector in memory. */
typedef double double_lanes __attribute__((vector_size(sizeof(lanes))));
typedef double wide_lanes __attribute__((vector_size(2 * sizeof(lanes))));

KERNEL_INLINE double_lanes sum_of_halves(int_lanes bits) {
    const wide_lanes wide = __builtin_convertvector((lanes)bits, wide_lanes);
    double_lanes halves[2];
    memcpy(halves, &wide, sizeof halves);
    return halves[0] + halves[1];
}

/* Each array has a value for every line that ends on the side. */
typedef struct {
    const float *transport, *size, *map;
} edge;

static void add_edge_mass(double mass[MASSES_PER_SPECIES], const checked_grid *grid, int side,
                          edge faces, index_range lines) {
    if (!grid->at_edge[side])
        return;
    double_lanes forward = {0}, backward = {0};
    for (ptrdiff_t i = lines.first; i < lines.end; i += WIDTH) {
        /* These arrays are padded, and a lane past the end may hold anything. */
        const ptrdiff_t n = WIDTH;
        const lanes term = boundary_term(LOAD(faces.transport), LOAD(faces.size), LOAD(faces.map),
                                         grid->mass_map_power);
        const int_lanes kept = (int_lanes)term & lanes_below(lines.end - i);
        const int_lanes negative = kept >> 31;
        forward += sum_of_halves(kept & ~negative);
        backward -= sum_of_halves(kept & negative);
    }
    const bool low_side = side == WEST || side == SOUTH;
    double forward_sum = 0, backward_sum = 0;
    for (int lane = 0; lane < WIDTH / 2; lane++) {
        forward_sum += forward[lane];
        backward_sum += backward[lane];
    }
    mass[side * MASSES_PER_SIDE + MASS_IN] += low_side ? forward_sum : backward_sum;
    mass[side * MASSES_PER_SIDE + MASS_OUT] += low_side ? backward_sum : forward_sum;
}

#endif
