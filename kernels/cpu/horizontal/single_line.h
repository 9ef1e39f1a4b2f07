/* One line of any length, in pieces that fit a small stack.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_HORIZONTAL_SINGLE_LINE_H
#define HADVPPM_CPU_HORIZONTAL_SINGLE_LINE_H

#include "common/reach.h"
#include "lanes/vectors.h"
#include "schemes/geometry.h"
#include "schemes/line_ends.h"
#include "schemes/products.h"

enum { PIECE_FACES = 640, PIECE_CELLS = PIECE_FACES + 2 * STENCIL_REACH };
enum { LINE_SAMPLE_SPACING = 48 };

/* Finds face values 1 to cells - 3 of consecutive cells, as if no line ended among them. */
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

/* The last vector overlaps the one before it, so it is worked out before any is stored. */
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

/* Does the faces from first to first + faces - 1. */
KERNEL_INLINE void find_fluxes(products how, float *fluxes, const float *line, const float *wind,
                               lanes dt, lanes size, ptrdiff_t cells, ptrdiff_t first,
                               ptrdiff_t faces) {
    _Alignas(lanes) float slopes[PIECE_CELLS + WIDTH], face_values[PIECE_CELLS + 2 * WIDTH];
    const ptrdiff_t begin = first ? first - (STENCIL_REACH - 1) : 0;
    const ptrdiff_t end =
        first + faces + STENCIL_REACH < cells ? first + faces + STENCIL_REACH : cells;
    float *const piece_e = face_values + WIDTH;
    find_face_values(how, piece_e, slopes, line + begin, end - begin);
    if (begin == 0)
        begin_line(piece_e, line);
    if (end == cells)
        end_line(piece_e + (end - 1 - begin), line + end - 1);
    const float *c = line + first, *e = piece_e + (first - begin);
    FOR_LANES(i, n, faces, {
        const lanes x = courant(LOAD(wind + first), dt, size);
        const parabola p = limited_by(how, upwind(lanes_backward(x), LOAD(c), LOAD(c + 1),
                                                  LOAD(e - 1), LOAD(e), LOAD(e + 1)));
        STORE(fluxes + first, flux(p, x));
    });
}

static void advect_line(int32_t cells, float dt, float size, float *c, const float *wind,
                        const float *inv_area, const float *area, float *f) {
    for (ptrdiff_t first = 0; first < cells - 1; first += PIECE_FACES) {
        const ptrdiff_t left = cells - 1 - first;
        const ptrdiff_t faces = left < PIECE_FACES ? left : PIECE_FACES;
        if (products_for(c + first, faces, LINE_SAMPLE_SPACING) == LIFTED_PRODUCTS)
            find_fluxes(LIFTED_PRODUCTS, f, c, wind, lanes_of(dt), lanes_of(size), cells, first,
                        faces);
        else
            find_fluxes(PLAIN_PRODUCTS, f, c, wind, lanes_of(dt), lanes_of(size), cells, first,
                        faces);
    }
    UPDATE_IN_PLACE(i, n, c + 1, cells - 2,
                    updated(LOAD(c + 1), LOAD(inv_area + 1), LOAD(area) * LOAD(f),
                            LOAD(area + 1) * LOAD(f + 1)));
}

#endif
