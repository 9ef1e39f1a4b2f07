/* Vertical PPM of a block. No layer waits for another's division, so it goes vector by vector.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_COLUMNS_PPM_ADVECTION_H
#define HADVPPM_CPU_COLUMNS_PPM_ADVECTION_H

#include "cpu/columns/top_mass.h"
#include "schemes/products.h"

/* This is a layer of one vector, with the face at its top. */
typedef struct {
    lanes h, new_h;
    slope_weights slope;
    face_weights face;
    face_courant through;
} ppm_layer;

/* The scratch holds the layers of each vector, and then the face values of one. */
static size_t ppm_block_bytes(const checked_grid *grid) {
    return (size_t)grid->nz * (VECTORS * sizeof(ppm_layer) + sizeof(lanes));
}

static void make_ppm_layers(ppm_layer *layers, const vector_block *s, int v,
                            const hadvppm_vertical_flow *flow, int32_t substep) {
    const ptrdiff_t top = s->layers - 1;
    const lanes t = flow->dt / s->substeps[v];
    for (ptrdiff_t k = 0; k <= top; k++) {
        const ptrdiff_t cell = k * s->plane + s->at[v];
        const lanes h = load(flow->depth + cell), dilution = load(flow->dilution + cell);
        layers[k].h = h + dilution * ((float)substep * t);
        layers[k].new_h = h + dilution * ((float)(substep + 1) * t);
    }
    for (ptrdiff_t k = 0; k <= top; k++) {
        ppm_layer *layer = layers + k;
        const ptrdiff_t cell = k * s->plane + s->at[v];
        const lanes h = layer->h, next_h = k < top ? layer[1].h : h;
        layer->through = face_courant_for(load(flow->entrainment + cell), t, h, next_h);
        if (k > 0 && k < top)
            layer->slope = slope_weights_for(layer[-1].h, h, next_h);
        if (k > 0 && k < top - 1)
            layer->face = face_weights_for(layer[-1].h, h, next_h, layer[2].h);
    }
}

typedef struct {
    const ppm_layer *layers;
    lanes *faces;
    ptrdiff_t plane, top;
    float *c;
    const float *next;
    lanes above;
} ppm_columns;

KERNEL_INLINE void find_faces(products how, ppm_columns m) {
    const ppm_layer *layers = m.layers;
    lanes below = load(m.c), c = load(m.c + m.plane), previous_slope = lanes_of(0);
    m.faces[0] = interpolated(below, c, layers[0].h, layers[1].h);
    for (ptrdiff_t k = 1; k < m.top; k++) {
        const lanes next_c = load(m.c + (k + 1) * m.plane), a = c - below, b = next_c - c;
        const lanes s = uneven_slope(layers[k].slope, product_is_positive(how, a, b), a, b);
        if (k > 1)
            m.faces[k - 1] = uneven_face_value(layers[k - 1].face, below, c, previous_slope, s);
        below = c, c = next_c, previous_slope = s;
    }
    m.faces[m.top - 1] = interpolated(below, c, layers[m.top - 1].h, layers[m.top].h);
    m.faces[m.top] = m.above;
}

/* Returns what passes up through the top. */
KERNEL_INLINE lanes ppm_substep(products how, ppm_columns m, int_lanes active) {
    /* The lowest layer, and the air above the top, are flat. */
    const lanes flat = lanes_of(NAN);
    lanes c = load(m.c), previous_face = flat, through_bottom = lanes_of(0);
    find_faces(how, m);
    for (ptrdiff_t k = 0; k <= m.top; k++) {
        const ppm_layer *layer = m.layers + k;
        float *const cells = m.c + k * m.plane;
        fetch_ahead(m.next + k * m.plane);
        const lanes next_c = k < m.top ? load(cells + m.plane) : m.above;
        const parabola p = upwind(lanes_backward(layer->through.rise), c, next_c, previous_face,
                                  m.faces[k], k < m.top ? m.faces[k + 1] : flat);
        const lanes through_top = upward_transport(layer->through, limited_by(how, p));
        const lanes new_c = updated_layer(c, through_bottom, through_top, layer->h, layer->new_h);
        lanes_store(cells, where(active, new_c, c), WIDTH);
        c = next_c, previous_face = m.faces[k], through_bottom = through_top;
    }
    return through_bottom;
}

/* Large values are rare, so one copy of this serves. */
static __attribute__((noinline)) lanes substep_of_large_values(ppm_columns m, int_lanes active) {
    return ppm_substep(SCALED_PRODUCTS, m, active);
}

/* Returns the flux through the top. */
KERNEL_INLINE lanes ppm_substeps(products how, ppm_columns m, const vector_block *s, int v,
                                 float dt, index_range substeps) {
    lanes flux = lanes_of(0);
    for (int32_t n = substeps.first; n < substeps.end && n < s->most_substeps[v]; n++) {
        const int_lanes active = s->substeps[v] > (float)n;
        const bool large =
            !s->camx_rules && (needs_scaling(m.c, s->layers, m.plane) || any(is_large(m.above)));
        flux +=
            only(active,
                 (large ? substep_of_large_values(m, active) : ppm_substep(how, m, active)) / dt);
    }
    return flux;
}

static void advect_field_by_ppm(ppm_layer *layers, const vector_block *s, const column_work *work,
                                field_index which, index_range substeps, block_values *flux) {
    float *c = field_of(work, which.species, which.field);
    const float *next = next_field(work, which.species, which.field);
    const float *above = above_of(work, which.species, which.field), dt = work->in->dt;
    /* An even number of planes puts each sample in the block's own column, which no other thread
     * writes. */
    const products how = products_for(c + s->at[0], s->layers / 2 * 2 * s->plane, s->plane);
    for (int v = 0; v < s->count; v++) {
        const ppm_columns m = {layers + v * s->layers,
                               (lanes *)(layers + VECTORS * s->layers),
                               s->plane,
                               s->layers - 1,
                               c + s->at[v],
                               next + s->at[v] + WIDTH - 1,
                               load(above + s->at[v])};
        flux->vector[v] = how == LIFTED_PRODUCTS
                              ? ppm_substeps(LIFTED_PRODUCTS, m, s, v, dt, substeps)
                              : ppm_substeps(PLAIN_PRODUCTS, m, s, v, dt, substeps);
    }
}

/* CAMx starts every sub-step from the first depths, which changes the mass. Without its rules, each
 * sub-step has depths of its own, and all species take it before the next. */
static void advect_by_ppm(void *scratch, const column_work *work, const column_block *block) {
    vector_block s;
    if (!open_block(&s, work, block))
        return;
    ppm_layer *const layers = scratch;
    const int32_t most = s.most_substeps[0], together = s.camx_rules ? most : 1;
    for (int32_t first = 0; first < most; first += together) {
        for (int v = 0; v < s.count && s.most_substeps[v] > first; v++)
            make_ppm_layers(layers + v * s.layers, &s, v, &work->in->flow, first);
        for (int32_t species = work->species.first; species < work->species.end; species++)
            for (int32_t field = 0; field < fields_per_species(work); field++) {
                block_values flux;
                advect_field_by_ppm(layers, &s, work, (field_index){species, field},
                                    (index_range){first, first + together}, &flux);
                if (field == 0 && block->mass)
                    tally_top(&s, work, &flux, block->mass[species - work->species.first]);
            }
    }
}

#endif
