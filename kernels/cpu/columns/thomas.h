/* The Thomas algorithm for the columns of a block. Each call takes a range of its vectors.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_COLUMNS_THOMAS_H
#define HADVPPM_CPU_COLUMNS_THOMAS_H

#include "cpu/columns/block.h"
#include "schemes/tridiagonal.h"

typedef struct {
    lanes a[VECTORS], pivot[VECTORS], g[VECTORS];
    lanes x[VECTORS]; /* y on the way up */
    union {
        lanes h[VECTORS];    /* in advection */
        lanes down[VECTORS]; /* in diffusion */
    };
    lanes b[VECTORS], u[VECTORS];
    /* Advection needs these for its retries. */
    int_lanes upwind[VECTORS];
    lanes first_a[VECTORS], first_pivot[VECTORS], first_g[VECTORS];
} system_layer;

static void factorise(system_layer *layers, const vector_block *s, int first, int end) {
    for (int v = first; v < end; v++)
        layers->pivot[v] = layers->b[v];
    for (system_layer *layer = layers, *top = layers + s->layers - 1; layer < top; layer++)
        for (int v = first; v < end; v++) {
            const lanes g = layer->g[v] = layer->u[v] / layer->pivot[v];
            layer[1].pivot[v] = pivot_for(layer[1].a[v], layer[1].b[v], g);
        }
}

/* The right-hand side is c, with gained added in the highest layer unless it is NULL. The
 * field that comes next is fetched meanwhile, unless that is NULL. */
KERNEL_INLINE void eliminate(system_layer *layers, const vector_block *s, int first, int end,
                             const float *c, const lanes *gained, const float *next) {
    const ptrdiff_t plane = s->plane;
    if (next)
        fetch_block(s, next);
    for (int v = first; v < end; v++)
        layers->x[v] = load(c + s->at[v]) / layers->pivot[v];
    for (system_layer *layer = layers + 1, *top = layers + s->layers - 1; layer <= top; layer++) {
        c += plane;
        if (next)
            fetch_block(s, next += plane);
        for (int v = first; v < end; v++) {
            const ptrdiff_t at = s->at[v];

            const lanes r = gained && layer == top ? load(c + at) + gained[v] : load(c + at);
            layer->x[v] = eliminated(r, layer->a[v], layer->pivot[v], layer[-1].x[v]);
        }
    }
}

/* Finishes the solution in one layer, after those above it. */
KERNEL_INLINE lanes back_substitute(system_layer *layer, int v, bool is_top) {
    return is_top ? layer->x[v]
                  : (layer->x[v] = substituted(layer->x[v], layer->g[v], layer[1].x[v]));
}

/* Finishes the solution, and puts it into c in the lanes that are kept. */
static void back_substitute_into(float *c, const int_lanes *kept, system_layer *layers,
                                 const vector_block *s, int end) {
    const ptrdiff_t plane = s->plane, top = s->layers - 1;
    for (ptrdiff_t k = top; k >= 0; k--)
        for (int v = 0; v < end; v++)
            store_where(kept[v], c + k * plane + s->at[v],
                        back_substitute(layers + k, v, k == top));
}

#endif
