/* The model's top, for both methods of vertical advection.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_COLUMNS_TOP_MASS_H
#define HADVPPM_CPU_COLUMNS_TOP_MASS_H

#include "cpu/columns/block.h"
#include "schemes/vertical.h"

static void tally_top(const vector_block *s, const column_work *work, block_values *flux,
                      double mass[2]) {
    const bool wide = work->in->wide_tallies;
    const float dy = work->grid->dy, dt = work->in->dt;
    block_values in, out;
    for (int v = 0; v < s->count && !s->camx_rules; v++) {
        const lanes map = load(work->grid->map_scale + s->at[v]);
        flux->vector[v] /= map * map;
    }
    for (int i = 0; i < s->count * WIDTH; i++)
        out.column[i] = top_mass(wide, flux->column[i], s->dx.column[i], dy, dt);
    for (int v = 0; v < s->count; v++) {
        const int_lanes inward = out.vector[v] < 0;
        in.vector[v] = only(inward, -out.vector[v]);
        out.vector[v] = only(~inward, out.vector[v]);
    }
    mass[0] += sum_of_tallied(s, &in);
    mass[1] += sum_of_tallied(s, &out);
}

#endif
