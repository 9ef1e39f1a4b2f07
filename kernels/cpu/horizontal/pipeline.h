/* One sub-step along a block of lines, as a software pipeline that keeps every value in a register
 * from its load to its store. kernels_tmpl.c compiles it for each instruction set.
 *
 * A face is one long chain of dependent operations. So that the processor can overlap the chains,
 * the turn that updates cell i works on four faces, each at a different stage:
 *
 *     face i + 4   next_face     its value, from the limited slopes
 *     face i + 2   upwind_of     its upwind parabola, limited
 *     face i + 1   leaving_by    the average of the air that crosses it
 *     face i       finish_cell   its transport, and the new value of cell i */
#ifndef HADVPPM_CPU_HORIZONTAL_PIPELINE_H
#define HADVPPM_CPU_HORIZONTAL_PIPELINE_H

#include "cpu/horizontal/geometry.h"
#include "schemes/line_ends.h"
#include "schemes/products.h"

/* A segment is some consecutive cells of a block. */
typedef struct {
    block_view c;
    const face_geometry *g;
    int32_t cells;
    lanes *fluxes;       /* gets each face's flux; if it is a constant NULL, that costs nothing */
    block_view upcoming; /* memory to fetch meanwhile */
} segment;

typedef struct {
    lanes first, last;
} end_transports;

/* These belong to the cell before the next face. */
typedef struct {
    lanes slope, rise;
} slope_carry;

KERNEL_INLINE lanes next_face_value(products how, bool near_an_end, const segment *s,
                                    ptrdiff_t face, slope_carry *cell) {
    const int32_t after = s->cells - 2 - (int32_t)face;
    if (near_an_end && is_end_face((int32_t)face, after))
        return after < 0
                   ? END_FACE_VALUE(face, after, cell->slope, cell->slope)
                   : END_FACE_VALUE(face, after, cell_at(s->c, face), cell_at(s->c, face + 1));
    const lanes c = cell_at(s->c, face), beyond = cell_at(s->c, face + 2);
    const slope_carry was = *cell;
    cell->rise = beyond - cell_at(s->c, face + 1);
    cell->slope = slope_given(product_is_positive(how, was.rise, cell->rise), was.rise, cell->rise,
                              beyond - c);
    return face_value_given(c, was.rise, was.slope, cell->slope);
}

/* A cell that is not monotone is flattened last, which takes one select and not two. */
typedef struct {
    parabola corrected;
    lanes_mask monotone;
} upwind_cell;

/* e holds the values of the face and of its two neighbours. */
KERNEL_INLINE upwind_cell upwind_of(products how, const segment *s, ptrdiff_t face,
                                    const lanes e[3]) {
    const parabola p = upwind(lanes_backward(s->g[face].courant), cell_at(s->c, face),
                              cell_at(s->c, face + 1), e[0], e[1], e[2]);
    return (upwind_cell){overshoot_corrected(overshoots_by(how, p), p), is_monotone_by(how, p)};
}

/* leaving is the mean value of the air that crosses the face. */
KERNEL_INLINE lanes transport_of(const segment *s, ptrdiff_t face, lanes leaving) {
    const lanes f = s->g[face].courant * leaving;
    if (s->fluxes)
        s->fluxes[face] = f;
    return s->g[face].face_area * f;
}

KERNEL_INLINE lanes leaving_by(const segment *s, ptrdiff_t face, upwind_cell cell) {
    return lanes_select(cell.monotone, upwind_average(cell.corrected, s->g[face].courant),
                        cell.corrected.c);
}

/* Takes the transport of the face before the cell, and returns that of the face after it. */
KERNEL_INLINE lanes finish_cell(const segment *s, ptrdiff_t i, lanes previous, lanes leaving) {
    const lanes transport = transport_of(s, i, leaving);
    set_cell(s->c, i, updated(cell_at(s->c, i), s->g[i].inv_area, previous, transport));
    return transport;
}

/* Each stage leaves its result here for the next turn. */
typedef struct {
    slope_carry cell;
    lanes e[3];
    upwind_cell upwind;
    lanes leaving, transport;
} sweep_pipeline;

KERNEL_INLINE void next_face(products how, bool near_an_end, const segment *s, ptrdiff_t face,
                             sweep_pipeline *w) {
    w->e[0] = w->e[1];
    w->e[1] = w->e[2];
    w->e[2] = next_face_value(how, near_an_end, s, face, &w->cell);
}

/* Face i gets its average, and the two stages before that move on. */
KERNEL_INLINE void look_ahead(products how, bool near_an_end, const segment *s, ptrdiff_t i,
                              sweep_pipeline *w) {
    fetch_cell(s->upcoming, i);
    w->leaving = leaving_by(s, i, w->upwind);
    w->upwind = upwind_of(how, s, i + 1, w->e);
    next_face(how, near_an_end, s, i + 3, w);
}

/* Takes the segment as a line of its own, and leaves the end cells alone. It needs four cells. */
KERNEL_INLINE end_transports sweep_segment(products how, const segment *s) {
    const lanes c1 = cell_at(s->c, 1), c2 = cell_at(s->c, 2), c3 = cell_at(s->c, 3);
    sweep_pipeline w = {.cell = {slope_by(how, c1, c2, c3), c3 - c2}};
    w.e[0] = END_FACE_VALUE(-1, END_FACES, c1, c1);
    w.e[1] = next_face_value(how, true, s, 0, &w.cell);
    w.e[2] = next_face_value(how, true, s, 1, &w.cell);
    w.upwind = upwind_of(how, s, 0, w.e);
    next_face(how, true, s, 2, &w);
    look_ahead(how, true, s, 0, &w);
    const lanes first = w.transport = transport_of(s, 0, w.leaving);
    look_ahead(how, true, s, 1, &w);
    ptrdiff_t i = 1;
    for (; i + 4 < s->cells - 1 - END_FACES; i++) {
        w.transport = finish_cell(s, i, w.transport, w.leaving);
        look_ahead(how, false, s, i + 1, &w);
    }
    for (; i < s->cells - 3; i++) {
        w.transport = finish_cell(s, i, w.transport, w.leaving);
        look_ahead(how, true, s, i + 1, &w);
    }
    w.transport = finish_cell(s, i, w.transport, w.leaving);
    return (end_transports){first,
                            finish_cell(s, i + 1, w.transport, leaving_by(s, i + 1, w.upwind))};
}

#endif
