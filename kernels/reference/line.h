/* One row or column of a layer, gathered for the reference. */
#ifndef HADVPPM_REFERENCE_LINE_H
#define HADVPPM_REFERENCE_LINE_H

#include "reference/kernels.h"

typedef struct {
    float *c, *wind, *inv_area, *face_area, *flux; /* [n] */
    float *class_conc, *class_flux;                /* [classes][n] */
    int32_t cells;                                 /* in the plane */
    int32_t ghosts; /* at each end of a periodic line: copies of the other end's cells */
    int32_t n;      /* ghosts included */
    size_t first_cell, stride;
    float size;
    int low_side;
    bool owned;
} line;

static inline int32_t wrapped(const line *l, int32_t i) {
    const int32_t cell = i - l->ghosts;
    return cell < 0 ? cell + l->cells : cell < l->cells ? cell : cell - l->cells;
}

/* In the plane. */
static inline size_t place(const line *l, int32_t i) {
    return l->first_cell + (size_t)wrapped(l, i) * l->stride;
}

static inline void load_line(const line *l, const float *plane) {
    for (int32_t i = 0; i < l->n; i++)
        l->c[i] = plane[place(l, i)];
}

static inline void store_line(const line *l, float *plane) {
    for (int32_t i = 0; i < l->cells; i++)
        plane[l->first_cell + i * l->stride] = l->c[l->ghosts + i];
}

/* Adds one species' values, weighted, to each class's sums. */
void hadvppm_add_to_classes(const line *l, float *sums, const float *values, int32_t count,
                            const plane_set *planes, int32_t species);

/* After every species has added its cells and its fluxes. */
void hadvppm_carry_tracers(const line *l, const hadvppm_tracers *tracers, size_t apart);

#endif
