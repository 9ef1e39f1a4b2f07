/* A strip is WIDTH neighbouring lines of a plane, one in each lane. Copied out of the plane, rows
 * and columns look alike, so one walk sweeps both. */
#ifndef HADVPPM_CPU_STRIPS_H
#define HADVPPM_CPU_STRIPS_H

#include "common/grid.h"
#include "common/reach.h"
#include "lanes/quads.h"

/* How a plane is cut into strips for one sweep. */
typedef struct {
    int axis;
    ptrdiff_t nx;
    index_range lines;
    int32_t strips;
    int32_t cells;  /* of a line in the plane */
    int32_t ghosts; /* at each end of a periodic line: copies of the other end's cells */
    int32_t length; /* of a strip, ghosts included */
} strip_shape;

static inline strip_shape strips_along(const checked_grid *grid, int axis) {
    const index_range lines = axis == X_AXIS ? grid->swept_rows : grid->swept_columns;
    const int32_t cells = axis == X_AXIS ? grid->nx : grid->ny;
    const int32_t ghosts = grid->periodic[axis] ? halo_for(1) : 0;
    const int32_t strips = (lines.end - lines.first + WIDTH - 1) / WIDTH;
    return (strip_shape){axis, grid->nx, lines, strips, cells, ghosts, cells + 2 * ghosts};
}

KERNEL_INLINE ptrdiff_t strip_cells(const strip_shape *shape) {
    return (ptrdiff_t)shape->strips * shape->length;
}

KERNEL_INLINE bool is_narrow(const strip_shape *shape) {
    return shape->lines.end - shape->lines.first < WIDTH;
}

/* The last strip overlaps the one before it, so it must be gathered before that is scattered. In a
 * plane too narrow for one strip, the spare lanes repeat the last line. */
KERNEL_INLINE ptrdiff_t line_in(const strip_shape *shape, int32_t strip, int lane) {
    const int32_t last = shape->lines.end - 1, wanted = shape->lines.first + strip * WIDTH;
    if (is_narrow(shape))
        return wanted + lane < last ? wanted + lane : last;
    return (wanted < last + 1 - WIDTH ? wanted : last + 1 - WIDTH) + lane;
}

/* Where in the plane a cell of a line is. */
KERNEL_INLINE ptrdiff_t place_of(const strip_shape *shape, ptrdiff_t line, ptrdiff_t cell) {
    return shape->axis == X_AXIS ? line * shape->nx + cell : cell * shape->nx + line;
}

KERNEL_INLINE void fill_ghosts(const strip_shape *shape, lanes *strip) {
    for (int32_t i = 0; i < shape->ghosts; i++) {
        strip[i] = strip[shape->cells + i];
        strip[shape->ghosts + shape->cells + i] = strip[shape->ghosts + i];
    }
}

KERNEL_INLINE void gather_block(lanes *to, const float *from, ptrdiff_t nx) {
    lanes x[QUAD];
    for (int row = 0; row < QUAD; row++)
        x[row] = load_quads(from + row * nx, QUAD * nx);
    transpose_quads(x);
    for (int i = 0; i < QUAD; i++)
        to[i] = x[i];
}

KERNEL_INLINE void scatter_block(float *to, const lanes *from, ptrdiff_t nx) {
    lanes x[QUAD] = {from[0], from[1], from[2], from[3]};
    transpose_quads(x);
    for (int row = 0; row < QUAD; row++)
        store_quads(to + row * nx, QUAD * nx, x[row]);
}

static inline void gather(const strip_shape *shape, int32_t strip, const float *plane, lanes *all) {
    const ptrdiff_t nx = shape->nx, cells = shape->cells;
    const float *from = plane + place_of(shape, line_in(shape, strip, 0), 0);
    lanes *const to = all + shape->ghosts;
    if (is_narrow(shape)) {
        for (int lane = 0; lane < WIDTH; lane++)
            for (ptrdiff_t i = 0, line = line_in(shape, 0, lane); i < cells; i++)
                to[i][lane] = plane[place_of(shape, line, i)];
    } else if (shape->axis == X_AXIS) {
        for (ptrdiff_t i = 0; i < cells - QUAD; i += QUAD)
            gather_block(to + i, from + i, nx);
        gather_block(to + cells - QUAD, from + cells - QUAD, nx);
    } else {
        for (ptrdiff_t i = 0; i < cells; i++)
            to[i] = lanes_load(from + i * nx, WIDTH);
    }
    fill_ghosts(shape, all);
}

static inline void scatter(const strip_shape *shape, int32_t strip, float *plane,
                           const lanes *all) {
    const ptrdiff_t nx = shape->nx, cells = shape->cells;
    float *to = plane + place_of(shape, line_in(shape, strip, 0), 0);
    const lanes *const from = all + shape->ghosts;
    if (is_narrow(shape)) {
        for (int32_t line = shape->lines.first; line < shape->lines.end; line++)
            for (ptrdiff_t i = 0; i < cells; i++)
                plane[place_of(shape, line, i)] = from[i][line - shape->lines.first];
    } else if (shape->axis == X_AXIS) {
        for (ptrdiff_t i = 0; i < cells - QUAD; i += QUAD)
            scatter_block(to + i, from + i, nx);
        scatter_block(to + cells - QUAD, from + cells - QUAD, nx);
    } else {
        for (ptrdiff_t i = 0; i < cells; i++)
            lanes_store(to + i * nx, from[i], WIDTH);
    }
}

/* A strip's cells, in a buffer or in their plane. */
typedef struct {
    float *first;
    ptrdiff_t apart;
} strip_view;

KERNEL_INLINE strip_view view_of(lanes *buffer) { return (strip_view){(float *)buffer, WIDTH}; }

KERNEL_INLINE strip_view view_from(strip_view view, ptrdiff_t i) {
    return (strip_view){view.first + i * view.apart, view.apart};
}

KERNEL_INLINE lanes cell_at(strip_view view, ptrdiff_t i) {
    return lanes_load(view.first + i * view.apart, WIDTH);
}

KERNEL_INLINE void set_cell(strip_view view, ptrdiff_t i, lanes value) {
    lanes_store(view.first + i * view.apart, value, WIDTH);
}

/* Covers a strip that is not narrow, though for rows it does not keep a line in each lane. */
KERNEL_INLINE strip_view memory_of(const strip_shape *shape, int32_t strip, const float *plane) {
    return (strip_view){(float *)plane + place_of(shape, line_in(shape, strip, 0), 0),
                        shape->axis == X_AXIS ? WIDTH : shape->nx};
}

KERNEL_INLINE bool needs_no_copy(const strip_shape *shape) {
    return shape->axis == Y_AXIS && !shape->ghosts && !is_narrow(shape);
}

/* Uses the buffer if it must. */
KERNEL_INLINE strip_view read_strip(const strip_shape *shape, int32_t strip, const float *plane,
                                    lanes *buffer) {
    if (needs_no_copy(shape))
        return memory_of(shape, strip, plane);
    gather(shape, strip, plane, buffer);
    return view_of(buffer);
}

/* Open and close a plane's strips in rising order. The last has the second buffer to itself. */
KERNEL_INLINE strip_view open_strip(const strip_shape *shape, int32_t strip, float *plane,
                                    lanes *const buffers[2]) {
    const int32_t last = shape->strips - 1;
    if (strip == last - 1 || last == 0)
        gather(shape, last, plane, buffers[1]);
    return strip == last ? view_of(buffers[1]) : read_strip(shape, strip, plane, buffers[0]);
}

KERNEL_INLINE void close_strip(const strip_shape *shape, int32_t strip, float *plane,
                               strip_view view) {
    if (!needs_no_copy(shape) || strip == shape->strips - 1)
        scatter(shape, strip, plane, (const lanes *)view.first);
}

typedef struct {
    float *now;
    const float *next;
} plane_pair;

/* The memory that will be wanted next. */
KERNEL_INLINE strip_view after_strip(const strip_shape *shape, int32_t strip, const float *plane,
                                     const float *next_plane) {
    if (strip == shape->strips - 1)
        return (strip_view){(float *)next_plane, WIDTH};
    const strip_view next = memory_of(shape, strip + 1, plane);
    /* A column's first lanes mostly share a cache line with this strip. */
    return (strip_view){next.first + (shape->axis == X_AXIS ? 0 : WIDTH - 1), next.apart};
}

KERNEL_INLINE void fetch_cell(strip_view view, ptrdiff_t i) {
    __builtin_prefetch(view_from(view, i).first);
}

#endif
