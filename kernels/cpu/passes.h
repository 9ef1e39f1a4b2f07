/* The stages of the scheme, each as a loop over neighbouring cells.
 *
 * A face is one long chain of dependent operations. As short loops that meet in the first-level
 * cache, the stages leave the processor room to overlap many faces. */
#ifndef HADVPPM_CPU_PASSES_H
#define HADVPPM_CPU_PASSES_H

#include "backend.h"
#include "lanes.h"
#include "ppm.h"
#include "tiny_products.h"

#include <math.h>

/* Inside FOR_LANES(i, n, ...). */
#define LOAD(array) lanes_load((array) + i, n)
#define STORE(array, value) lanes_store((array) + i, value, n)

/* Cells that go through all the stages together. */
enum { BAND_CELLS = 640 };

KERNEL_INLINE ptrdiff_t whole_vectors(ptrdiff_t floats) {
    return (floats + WIDTH - 1) / WIDTH * WIDTH;
}

/* What a sweep needs of each face and of the cell before it. Every species shares it. */
typedef struct {
    float *courant, *face_area, *inv_area;
} geometry;

enum { GEOMETRY_ARRAYS = sizeof(geometry) / sizeof(float *) };

KERNEL_INLINE geometry geometry_in(float *memory, ptrdiff_t pitch) {
    return (geometry){memory, memory + pitch, memory + 2 * pitch};
}

/* The upwind parabola of each face. */
typedef struct {
    float *c, *near, *far;
} parabolas;

KERNEL_INLINE void store_parabola(parabolas to, ptrdiff_t i, ptrdiff_t n, parabola p) {
    STORE(to.c, p.c);
    STORE(to.near, p.near);
    STORE(to.far, p.far);
}

KERNEL_INLINE lanes load_transport(parabolas from, geometry g, ptrdiff_t i, ptrdiff_t n) {
    const parabola p = {LOAD(from.c), LOAD(from.near), LOAD(from.far)};
    return LOAD(g.face_area) * flux(p, LOAD(g.courant));
}

/* Face values 1 to cells - 3 of consecutive cells, as if no line ended among them. */
KERNEL_INLINE void find_face_values(products how, float *e, float *s, const float *c,
                                    ptrdiff_t cells) {
    FOR_LANES(i, n, cells - 2, STORE(s + 1, slope_by(how, LOAD(c), LOAD(c + 1), LOAD(c + 2))));
    FOR_LANES(i, n, cells - 3,
              STORE(e + 1, face_value(LOAD(c + 1), LOAD(c + 2), LOAD(s + 1), LOAD(s + 2))));
}

/* c and e point at a line's first cell. */
KERNEL_INLINE void begin_line(float *e, const float *c) {
    e[-1] = NAN;
    e[0] = c[1];
    e[1] = MEAN_FACE_VALUE(c[1], c[2]);
}

/* c and e point at a line's last cell. */
KERNEL_INLINE void end_line(float *e, const float *c) {
    e[-2] = MEAN_FACE_VALUE(c[-2], c[-1]);
    e[-1] = c[-1];
    e[0] = NAN;
}

/* In place, so the last vector, which overlaps the one before it, is worked out first. */
#define UPDATE_IN_PLACE(i, n, c, length, new_value)                                                \
    do {                                                                                           \
        const ptrdiff_t last_ = (ptrdiff_t)(length)-WIDTH;                                         \
        if (last_ >= 0) {                                                                          \
            const ptrdiff_t n = WIDTH;                                                             \
            ptrdiff_t i = last_;                                                                   \
            const lanes last_value_ = (new_value);                                                 \
            for (i = 0; i < last_; i += WIDTH)                                                     \
                STORE(c, new_value);                                                               \
            lanes_store((c) + last_, last_value_, n);                                              \
        } else {                                                                                   \
            const ptrdiff_t i = 0, n = last_ + WIDTH;                                              \
            STORE(c, new_value);                                                                   \
        }                                                                                          \
    } while (0)

KERNEL_INLINE void update(float *c, const float *inv_area, const float *previous_transport,
                          const float *transport, ptrdiff_t cells) {
    UPDATE_IN_PLACE(i, n, c, cells,
                    updated(LOAD(c), LOAD(inv_area), LOAD(previous_transport), LOAD(transport)));
}

#endif
