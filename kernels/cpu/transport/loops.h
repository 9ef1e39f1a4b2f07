/* hadvppm_transport's own kernels, as plain loops that the compiler vectorises. This folder is
 * compiled once for each instruction set, by horizontal/kernels_tmpl.c, and for `scalar` by
 * choice.c. */
#ifndef HADVPPM_CPU_TRANSPORT_LOOPS_H
#define HADVPPM_CPU_TRANSPORT_LOOPS_H

#include "cpu/transport/air.h"
#include "cpu/transport/mixing.h"

static size_t transport_scratch_bytes(const checked_grid *grid) {
    const size_t planes = TRANSPORT_PLANES * scratch_plane_floats(grid) * sizeof(float);
    const size_t faces = grid->nz * sizeof(face_pulls);
    return planes > faces ? planes : faces;
}

/* Turns a float's bits into an integer that sorts as the float does, and back. */
KERNEL_INLINE int32_t sortable(int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); }

static value_range range_of(const float *values, const int32_t *roles, int32_t role,
                            ptrdiff_t count) {
    enum { INFINITE = 0x7f800000 };
    int32_t least = INFINITE, most = ~INFINITE;
    for (ptrdiff_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        const int32_t has = -((roles[i] & role) != 0), key = sortable(bits) & has;
        const int32_t low = key | (INFINITE & ~has), high = key | (~INFINITE & ~has);
        least = low < least ? low : least;
        most = high > most ? high : most;
    }
    const int32_t bits[] = {sortable(least), sortable(most)};
    value_range range;
    memcpy(&range, bits, sizeof range);
    return range;
}

static void to_mixing_ratio(float *values, float scale, const float *density, const air_flow *air) {
    const ptrdiff_t cells = (ptrdiff_t)air->grid->plane;
    const float density_scale = air->density_scale;
    if (density)
        FOR_CELLS(i, cells)
            values[i] = values[i] * scale / (density[i] * density_scale);
    else
        FOR_CELLS(i, cells)
            values[i] *= scale;
}

static void from_mixing_ratio(float *values, float scale, const float *density,
                              const air_flow *air) {
    const ptrdiff_t cells = (ptrdiff_t)air->grid->plane;
    const float density_scale = air->density_scale;
    if (density)
        FOR_CELLS(i, cells)
            values[i] = values[i] * (density[i] * density_scale) * scale;
    else
        to_mixing_ratio(values, scale, NULL, air);
}

/* Multiplying by 1 + gain would round that factor, and a uniform field would drift. */
static void apply_gain(float *values, const float *gain, ptrdiff_t count, int32_t runs,
                       ptrdiff_t plane) {
    for (int32_t run = 0; run < runs; run++, values += plane, gain += plane)
        FOR_CELLS(i, count)
            values[i] = greater_of(values[i] + values[i] * gain[i], 0);
}

static const transport_kernels TRANSPORT_LOOPS = {
    transport_scratch_bytes, range_of,          load_air_layer, plan_air_layer, find_exchange,
    to_mixing_ratio,         from_mixing_ratio, apply_gain,     mix_columns,    mix_layer};

#endif
