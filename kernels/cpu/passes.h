/* The stages of the scheme, each as a loop over neighbouring cells.
 *
 * A face is one long chain of dependent operations. As short loops that meet in the first-level
 * cache, the stages leave the processor room to overlap many faces. */
#ifndef HADVPPM_CPU_PASSES_H
#define HADVPPM_CPU_PASSES_H

#include "cpu/arena.h"
#include "lanes/vectors.h"
#include "schemes/geometry.h"
#include "schemes/line_ends.h"
#include "schemes/tiny_products.h"

/* Cells that go through all the stages together. */
enum { BAND_CELLS = 640 };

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

static inline parabolas take_parabolas(arena *from, ptrdiff_t faces) {
    parabolas p;
    p.c = take(from, faces);
    p.near = take(from, faces);
    p.far = take(from, faces);
    return p;
}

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
    e[-1] = END_FACE_VALUE(-1, END_FACES, c[0], c[0]);
    for (int face = 0; face < END_FACES; face++)
        e[face] = END_FACE_VALUE(face, END_FACES, c[face], c[face + 1]);
}

/* c and e point at a line's last cell. */
KERNEL_INLINE void end_line(float *e, const float *c) {
    e[0] = END_FACE_VALUE(END_FACES, -1, c[0], c[0]);
    for (int after = 0; after < END_FACES; after++)
        e[-1 - after] = END_FACE_VALUE(END_FACES, after, c[-1 - after], c[-after]);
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
