/* Implicit vertical advection of a block. All species share one factorisation, but for the few
 * vectors in which one of them is retried.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_COLUMNS_IMPLICIT_ADVECTION_H
#define HADVPPM_CPU_COLUMNS_IMPLICIT_ADVECTION_H

#include "cpu/columns/thomas.h"
#include "cpu/columns/top_mass.h"

#include <math.h>

typedef struct {
    vector_block s;
    system_layer *layers;
    const hadvppm_vertical_flow *flow;
    lanes top_e[VECTORS], gained[VECTORS];
} implicit_block;

static void make_advection_system(implicit_block *m, int v) {
    const vector_block *s = &m->s;
    weighted_face bottom = {0};
    for (ptrdiff_t k = 0; k < s->layers; k++) {
        system_layer *layer = m->layers + k;
        const ptrdiff_t cell = k * s->plane + s->at[v];
        weighted_face top = upwind_face(load(m->flow->entrainment + cell));
        if (k < s->layers - 2) {
            const weighted_face centred = centred_face(top.e, layer->h[v], layer[1].h[v]);
            top.lo = where(layer->upwind[v], top.lo, centred.lo);
            top.hi = where(layer->upwind[v], top.hi, centred.hi);
        }
        const equation made = advection_equation(
            bottom, top, layer->h[v], load(m->flow->dilution + cell), lanes_of(m->flow->dt));
        layer->a[v] = made.a, layer->b[v] = made.b, layer->u[v] = made.u;
        bottom = top;
    }
    m->top_e[v] = bottom.e;
}

static void make_first_systems(implicit_block *m) {
    const vector_block *s = &m->s;
    for (ptrdiff_t k = 0; k < s->layers; k++) {
        fetch_block(s, m->flow->entrainment + k * s->plane);
        fetch_block(s, m->flow->dilution + k * s->plane);
        for (int v = 0; v < s->count; v++) {
            m->layers[k].h[v] = load(m->flow->depth + k * s->plane + s->at[v]);
            m->layers[k].upwind[v] = (int_lanes){0};
        }
    }
    for (int v = 0; v < s->count; v++)
        make_advection_system(m, v);
    factorise(m->layers, s, 0, s->count);
}

static void save_first_system(implicit_block *m, int v) {
    for (system_layer *layer = m->layers; layer < m->layers + m->s.layers; layer++) {
        layer->first_a[v] = layer->a[v];
        layer->first_pivot[v] = layer->pivot[v];
        layer->first_g[v] = layer->g[v];
    }
}

static void restore_first_system(implicit_block *m, int v) {
    for (system_layer *layer = m->layers; layer < m->layers + m->s.layers; layer++) {
        layer->a[v] = layer->first_a[v];
        layer->pivot[v] = layer->first_pivot[v];
        layer->g[v] = layer->first_g[v];
        layer->upwind[v] = (int_lanes){0};
    }
}

static void eliminate_field(implicit_block *m, const column_work *work, int32_t species,
                            int32_t field) {
    const vector_block *s = &m->s;
    const float *above = above_of(work, species, field);
    const field_index next = index_after(work, species, field);
    fetch_block(s, above_of(work, next.species, next.field));
    for (int v = 0; v < s->count; v++)
        m->gained[v] = entering(m->top_e[v], load(above + s->at[v]), m->layers[s->layers - 1].h[v],
                                lanes_of(m->flow->dt));
    eliminate(m->layers, s, 0, s->count, field_of(work, species, field), m->gained,
              field_of(work, next.species, next.field));
}

KERNEL_INLINE int_lanes is_finite(lanes x) { return lanes_abs(x) < INFINITY; }

/* Finishes the solutions, and finds the lanes that may be drained or have failed. Where c >= 0 and
 * 64 * x > c neither can be, and two sign bits tell that without a division. */
KERNEL_INLINE void back_substitute_and_flag(implicit_block *m, int first, int end, const float *c,
                                            int_lanes *needs_recheck) {
    const vector_block *s = &m->s;
    system_layer *const layers = m->layers;
    const ptrdiff_t plane = s->plane, top = s->layers - 1;
    for (int v = first; v < end; v++)
        needs_recheck[v] = (int_lanes){0};
    for (ptrdiff_t k = top; k >= 0; k--)
        for (int v = first; v < end; v++) {
            const lanes old = load(c + k * plane + s->at[v]);
            const lanes x = back_substitute(layers + k, v, k == top);
            needs_recheck[v] |= (int_lanes)old | ~(int_lanes)(old - 64.0f * x);
        }
    /* What is not finite in any layer reaches the lowest. */
    for (int v = first; v < end; v++)
        needs_recheck[v] = s->changed[v] & ((needs_recheck[v] < 0) | ~is_finite(layers->x[v]));
}

/* Says whether any face has become upwind. The two highest always are. */
static bool turn_draining_faces(implicit_block *m, int v, const float *c) {
    const vector_block *s = &m->s;
    int_lanes turned = {0};
    int_lanes drained =
        relative_change(load(c + s->at[v]), m->layers->x[v], s->camx_rules) <= DRAINED;
    for (ptrdiff_t k = 0; k < s->layers - 2; k++) {
        system_layer *layer = m->layers + k;
        const ptrdiff_t cell = k * s->plane + s->at[v];
        const lanes e = load(m->flow->entrainment + cell);
        const int_lanes next =
            relative_change(load(c + cell + s->plane), layer[1].x[v], s->camx_rules) <= DRAINED;
        const int_lanes draining = s->changed[v] & ((drained & (e < 0)) | (next & (e > 0)));
        turned |= draining & ~layer->upwind[v];
        layer->upwind[v] |= draining;
        drained = next;
    }
    return any(turned);
}

/* Upwind weights keep any field from going negative, so a column that still fails takes them at
 * every face. Says whether any face has changed. */
static bool turn_failed_columns(implicit_block *m, int v) {
    system_layer *const end = m->layers + m->s.layers;
    int_lanes failed = {0}, turned = {0};
    for (const system_layer *layer = m->layers; layer < end; layer++)
        failed |= m->s.changed[v] & ((layer->x[v] < 0) | ~is_finite(layer->x[v]));
    for (system_layer *layer = m->layers; any(failed) && layer < end - 2; layer++) {
        turned |= failed & ~layer->upwind[v];
        layer->upwind[v] |= failed;
    }
    return any(turned);
}

static void look_for_failures(const implicit_block *m, int v, const float *c, int32_t species,
                              failed_cell *first) {
    const vector_block *s = &m->s;
    int_lanes was_finite = s->changed[v];
    for (ptrdiff_t k = 0; k < s->layers; k++)
        was_finite &= is_finite(load(c + k * s->plane + s->at[v]));
    for (int32_t k = 0; k < s->layers; k++) {
        const lanes x = m->layers[k].x[v];
        const int_lanes failed = (s->changed[v] & (x <= 0)) | (was_finite & ~is_finite(x));
        for (int lane = 0; any(failed) && lane < WIDTH; lane++)
            keep_first_failure(first,
                               (failed_cell){failed[lane], s->at[v] + lane, species, k, x[lane]});
    }
}

/* Says whether it has changed the vector's system. A lane whose weights stay gets the same x. */
static __attribute__((noinline)) bool retry(implicit_block *m, int v, const float *c,
                                            int_lanes *needs_recheck) {
    bool retried = false;
    while (any(needs_recheck[v]) &&
           (turn_draining_faces(m, v, c) || (!m->s.camx_rules && turn_failed_columns(m, v)))) {
        if (!retried)
            save_first_system(m, v);
        make_advection_system(m, v);
        factorise(m->layers, &m->s, v, v + 1);
        eliminate(m->layers, &m->s, v, v + 1, c, m->gained, NULL);
        back_substitute_and_flag(m, v, v + 1, c, needs_recheck);
        retried = true;
    }
    return retried;
}

/* flux may be NULL. */
KERNEL_INLINE void store_species(const implicit_block *m, float *c, block_values *flux) {
    const vector_block *s = &m->s;
    const int count = s->count;
    const ptrdiff_t plane = s->plane;
    const lanes dt = lanes_of(m->flow->dt);
    for (int v = 0; flux && v < count; v++)
        flux->vector[v] = lanes_of(0);
    for (const system_layer *layer = m->layers, *end = layer + s->layers; layer < end;
         layer++, c += plane)
        for (int v = 0; v < count; v++) {
            float *const cells = c + s->at[v];
            const lanes old = load(cells), x = layer->x[v];
            if (flux)
                flux->vector[v] = flux_from_loss(flux->vector[v], old, x, layer->h[v], dt);
            lanes_store(cells, where(s->changed[v], x, old), WIDTH);
        }
}

static void advect_species(implicit_block *m, const column_work *work, const column_block *block,
                           int32_t species) {
    const vector_block *s = &m->s;
    const int count = s->count;
    float *c = field_of(work, species, 0);
    int_lanes needs_recheck[VECTORS];
    bool retried[VECTORS] = {0};
    eliminate_field(m, work, species, 0);
    back_substitute_and_flag(m, 0, count, c, needs_recheck);
    for (int v = 0; v < count; v++) {
        if (!any(needs_recheck[v]))
            continue;
        retried[v] = retry(m, v, c, needs_recheck);
        if (s->camx_rules && any(needs_recheck[v]))
            look_for_failures(m, v, c, species, block->failure);
    }
    block_values flux;
    if (block->mass && s->camx_rules)
        store_species(m, c, &flux);
    else
        store_species(m, c, NULL);
    for (int v = 0; block->mass && !s->camx_rules && v < count; v++)
        flux.vector[v] = flux_through_top(m->top_e[v], m->layers[s->layers - 1].x[v],
                                          load(above_of(work, species, 0) + s->at[v]));
    if (block->mass)
        tally_top(s, work, &flux, block->mass[species - work->species.first]);
    for (int32_t field = 1; field < fields_per_species(work); field++) {
        eliminate_field(m, work, species, field);
        back_substitute_into(field_of(work, species, field), s->changed, m->layers, s, count);
    }
    for (int v = 0; v < count; v++)
        if (retried[v])
            restore_first_system(m, v);
}

static void advect_implicitly(void *scratch, const column_work *work, const column_block *block) {
    implicit_block m = {.layers = scratch, .flow = &work->in->flow};
    if (!open_block(&m.s, work, block))
        return;
    make_first_systems(&m);
    for (int32_t species = work->species.first; species < work->species.end; species++)
        advect_species(&m, work, block, species);
}

#endif
