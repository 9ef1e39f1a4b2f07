/* Vertical diffusion of a block. A species that deposits needs a factorisation of its own.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_COLUMNS_VERTICAL_DIFFUSION_H
#define HADVPPM_CPU_COLUMNS_VERTICAL_DIFFUSION_H

#include "cpu/columns/thomas.h"
#include "schemes/diffusion.h"

typedef struct {
    vector_block s;
    system_layer *layers;
    lanes t[VECTORS], lowest_p[VECTORS], mixing_velocity[VECTORS];
    lanes velocity[VECTORS]; /* the factors are for this one */
    block_values lowest_h, map, total;
} diffusion_block;

KERNEL_INLINE layer_state layer_state_at(const hadvppm_mixing *mixing, ptrdiff_t cell, lanes t) {
    return layer_state_of(load(mixing->depth + cell), load(mixing->pressure + cell),
                          load(mixing->temperature + cell), t);
}

static void make_diffusion_system(diffusion_block *m, int v, const column_work *work) {
    const vector_block *s = &m->s;
    const hadvppm_mixing *mixing = &work->in->mixing;
    const lanes t = m->t[v] = mixing->dt / s->substeps[v];
    layer_state below = layer_state_at(mixing, s->at[v], t);
    m->layers->down[v] = lanes_of(0);
    m->lowest_p[v] = below.p;
    m->lowest_h.vector[v] = below.h;
    m->map.vector[v] = load(work->grid->map_scale + s->at[v]);
    for (ptrdiff_t k = 0; k < s->layers - 1; k++) {
        const ptrdiff_t cell = k * s->plane + s->at[v];
        const lanes kz = load(mixing->kz + cell);
        const layer_state above = layer_state_at(mixing, cell + s->plane, t);
        if (k == 0)
            m->mixing_velocity[v] = mixing_velocity(kz, below, above);
        const face_exchange face = face_exchange_for(kz, below, above);
        system_layer *layer = m->layers + k;
        layer->b[v] = s->camx_rules ? 1.0f + layer->down[v] + face.up : face.up;
        layer->u[v] = face.u;
        layer[1].a[v] = face.a;
        layer[1].down[v] = face.down;
        below = above;
    }
    system_layer *top = m->layers + s->layers - 1;
    top->b[v] = s->camx_rules ? 1.0f + top->down[v] : lanes_of(0);
}

/* Here b holds only what each layer loses upward; pivot_surplus says why. */
static void factorise_without_subtracting(diffusion_block *m) {
    lanes surplus[VECTORS];
    for (int v = 0; v < m->s.count; v++) {
        surplus[v] = 1.0f + m->lowest_p[v] * m->velocity[v];
        m->layers->pivot[v] = surplus[v] + m->layers->b[v];
    }
    for (system_layer *layer = m->layers, *top = layer + m->s.layers - 1; layer < top; layer++)
        for (int v = 0; v < m->s.count; v++) {
            layer->g[v] = layer->u[v] / layer->pivot[v];
            surplus[v] = pivot_surplus(layer[1].down[v], surplus[v], layer->pivot[v]);
            layer[1].pivot[v] = surplus[v] + layer[1].b[v];
        }
}

static void factorise_diffusion(diffusion_block *m) {
    if (!m->s.camx_rules) {
        factorise_without_subtracting(m);
        return;
    }
    for (int v = 0; v < m->s.count; v++)
        m->layers->b[v] = lowest_b(m->lowest_p[v], m->velocity[v], m->mixing_velocity[v]);
    factorise(m->layers, &m->s, 0, m->s.count);
}

/* Factorises, unless the velocities are the last species'. Says whether any is above zero. */
static bool use_velocities(diffusion_block *m, const column_work *work, int32_t species) {
    const vector_block *s = &m->s;
    const float *all = work->in->deposition.velocity;
    int_lanes differs = {0}, deposits = {0};
    if (all && species + 1 < work->species.end)
        fetch_block(s, all + (species + 1) * s->plane);
    for (int v = 0; v < s->count; v++) {
        const lanes velocity =
            all ? only(s->changed[v], load(all + species * s->plane + s->at[v])) : lanes_of(0);

        differs |= velocity != m->velocity[v];
        deposits |= velocity > 0;
        m->velocity[v] = velocity;
    }
    if (species == work->species.first || any(differs))
        factorise_diffusion(m);
    return any(deposits);
}

/* Call it after a sub-step of the first count vectors. deposits may be NULL. */
static void tally_deposition(diffusion_block *m, const column_work *work, int count,
                             const int_lanes *active, float *deposits) {
    const vector_block *s = &m->s;
    const bool wide = work->in->wide_tallies;
    const float dy = work->grid->dy;
    block_values lost, deposited;
    for (int v = 0; v < count; v++)
        lost.vector[v] = only(active[v], deposited_conc(m->layers->x[v], m->velocity[v], m->t[v],
                                                        m->lowest_h.vector[v]));
    for (int i = 0; i < count * WIDTH; i++)
        m->total.column[i] =
            plus_mass(wide, m->total.column[i], lost.column[i], m->lowest_h.column[i],
                      s->dx.column[i], dy, m->map.column[i]);
    if (!deposits)
        return;
    for (int v = 0; v < count; v++)
        deposited.vector[v] = load(deposits + s->at[v]);
    for (int i = 0; i < count * WIDTH; i++)
        deposited.column[i] =
            plus_deposit(wide, deposited.column[i], lost.column[i], m->lowest_h.column[i]);
    for (int v = 0; v < count; v++)
        store_where(active[v] & s->tallied[v], deposits + s->at[v], deposited.vector[v]);
}

static void diffuse_field(diffusion_block *m, const column_work *work, int32_t species,
                          int32_t field, bool tallying) {
    const vector_block *s = &m->s;
    float *c = field_of(work, species, field);
    float *deposits = tallying ? deposited_of(work, species) : NULL;
    if (deposits)
        fetch_block(s, deposits);
    for (int32_t n = 0; n < s->most_substeps[0]; n++) {
        int_lanes active[VECTORS];
        int count = 0;
        for (; count < s->count && s->most_substeps[count] > n; count++)
            active[count] = s->substeps[count] > (float)n;
        eliminate(m->layers, s, 0, count, c, NULL,
                  n == 0 ? next_field(work, species, field) : NULL);
        back_substitute_into(c, active, m->layers, s, count);
        if (tallying)
            tally_deposition(m, work, count, active, deposits);
    }
}

static void diffuse_vertically(void *scratch, const column_work *work, const column_block *block) {
    diffusion_block m = {.layers = scratch};
    if (!open_block(&m.s, work, block))
        return;
    for (int v = 0; v < m.s.count; v++)
        make_diffusion_system(&m, v, work);
    for (int32_t species = work->species.first; species < work->species.end; species++) {
        const bool deposits = use_velocities(&m, work, species);
        const bool tallying = (deposits && block->mass) || deposited_of(work, species);
        m.total = (block_values){0};
        for (int32_t field = 0; field < fields_per_species(work); field++)
            diffuse_field(&m, work, species, field, tallying && field == 0);
        if (tallying && block->mass)
            block->mass[species - work->species.first][0] = sum_of_tallied(&m.s, &m.total);
    }
}

#endif
