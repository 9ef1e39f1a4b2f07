/* Vertical PPM of a block. No layer waits for another's division, so it goes vector by vector. */
#ifndef HADVPPM_CPU_COLUMNS_PPM_ADVECTION_H
#define HADVPPM_CPU_COLUMNS_PPM_ADVECTION_H

#include "cpu/columns/top_mass.h"
#include "schemes/tiny_products.h"

/* A layer of one vector, and the face at its top. */
typedef struct {
    lanes h, new_h;
    slope_weights slope;
    face_weights face;
    face_courant through;
} ppm_layer;

/* The layers of each vector, and then the face values of one. */
static size_t ppm_block_bytes(const checked_grid *grid) {
    return (size_t)grid->nz * (VECTORS * sizeof(ppm_layer) + sizeof(lanes));
}

static void make_ppm_layers(ppm_layer *layers, const vector_block *s, int v,
                            const hadvppm_vertical_flow *flow) {
    const ptrdiff_t top = s->layers - 1;
    const lanes t = flow->dt / s->substeps[v];
    for (ptrdiff_t k = 0; k <= top; k++)
        layers[k].h = load(flow->depth + k * s->plane + s->at[v]);
    for (ptrdiff_t k = 0; k <= top; k++) {
        ppm_layer *layer = layers + k;
        const ptrdiff_t cell = k * s->plane + s->at[v];
        const lanes h = layer->h, next_h = k < top ? layer[1].h : h;
        layer->new_h = h + load(flow->dilution + cell) * t;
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

/* Returns the flux through the top. */
KERNEL_INLINE lanes ppm_substeps(products how, ppm_columns m, const vector_block *s, int v,
                                 float dt) {
    lanes flux = lanes_of(0);
    for (int32_t n = 0; n < s->most_substeps[v]; n++) {
        const int_lanes active = s->substeps[v] > (float)n;
        flux += only(active, ppm_substep(how, m, active) / dt);
    }
    return flux;
}

static void advect_field_by_ppm(ppm_layer *layers, const vector_block *s, const column_work *work,
                                int32_t species, int32_t field, block_values *flux) {
    float *c = field_of(work, species, field);
    const float *next = next_field(work, species, field), *above = above_of(work, species, field);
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
                              ? ppm_substeps(LIFTED_PRODUCTS, m, s, v, work->in->dt)
                              : ppm_substeps(PLAIN_PRODUCTS, m, s, v, work->in->dt);
    }
}

static void advect_by_ppm(void *scratch, const column_work *work, const column_block *block) {
    vector_block s;
    if (!open_block(&s, work, block))
        return;
    ppm_layer *const layers = scratch;
    for (int v = 0; v < s.count; v++)
        make_ppm_layers(layers + v * s.layers, &s, v, &work->in->flow);
    for (int32_t species = work->species.first; species < work->species.end; species++)
        for (int32_t field = 0; field < fields_per_species(work); field++) {
            block_values flux;
            advect_field_by_ppm(layers, &s, work, species, field, &flux);
            if (field == 0 && block->mass)
                tally_top(&s, work, &flux, block->mass[species - work->species.first]);
        }
}

#endif
