/* One line of any length, in pieces that fit a small stack. */
#ifndef HADVPPM_CPU_SINGLE_LINE_H
#define HADVPPM_CPU_SINGLE_LINE_H

#include "common/reach.h"
#include "cpu/passes.h"

enum { PIECE_CELLS = BAND_CELLS + 2 * STENCIL_REACH };
enum { LINE_SAMPLE_SPACING = 48 };

/* Faces first to first + faces - 1. */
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
    for (ptrdiff_t first = 0; first < cells - 1; first += BAND_CELLS) {
        const ptrdiff_t left = cells - 1 - first;
        const ptrdiff_t faces = left < BAND_CELLS ? left : BAND_CELLS;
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
