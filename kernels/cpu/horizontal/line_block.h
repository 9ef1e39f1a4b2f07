/* A block is WIDTH neighbouring lines of a plane, one in each lane. Copied out of the plane, rows
 * and columns look alike, so one pipeline sweeps both. kernels_tmpl.c compiles this for each
 * instruction set. */
#ifndef HADVPPM_CPU_HORIZONTAL_LINE_BLOCK_H
#define HADVPPM_CPU_HORIZONTAL_LINE_BLOCK_H

#include "common/grid.h"
#include "common/reach.h"
#include "lanes/quads.h"

/* This says how a plane is cut into blocks for one sweep. */
typedef struct {
    int axis;
    ptrdiff_t nx;
    index_range lines;
    int32_t blocks;
    int32_t cells;  /* of a line in the plane */
    int32_t ghosts; /* at each end of a periodic line: copies of the other end's cells */
    int32_t length; /* of a block, ghosts included */
} block_shape;

static inline block_shape blocks_along(const checked_grid *grid, int axis) {
    const index_range lines = axis == X_AXIS ? grid->swept_rows : grid->swept_columns;
    const int32_t cells = axis == X_AXIS ? grid->nx : grid->ny;
    const int32_t ghosts = grid->periodic[axis] ? halo_for(1) : 0;
    const int32_t blocks = (lines.end - lines.first + WIDTH - 1) / WIDTH;
    return (block_shape){axis, grid->nx, lines, blocks, cells, ghosts, cells + 2 * ghosts};
}

KERNEL_INLINE ptrdiff_t block_cells(const block_shape *shape) {
    return (ptrdiff_t)shape->blocks * shape->length;
}

KERNEL_INLINE bool is_narrow(const block_shape *shape) {
    return shape->lines.end - shape->lines.first < WIDTH;
}

/* The last block overlaps the one before it, so it must be gathered before that is scattered. In a
 * plane too narrow for one block, the spare lanes repeat the last line. */
KERNEL_INLINE ptrdiff_t line_in(const block_shape *shape, int32_t block, int lane) {
    const int32_t last = shape->lines.end - 1, wanted = shape->lines.first + block * WIDTH;
    if (is_narrow(shape))
        return wanted + lane < last ? wanted + lane : last;
    return (wanted < last + 1 - WIDTH ? wanted : last + 1 - WIDTH) + lane;
}

/* Gives the place in the plane of a cell of a line. */
KERNEL_INLINE ptrdiff_t place_of(const block_shape *shape, ptrdiff_t line, ptrdiff_t cell) {
    return shape->axis == X_AXIS ? line * shape->nx + cell : cell * shape->nx + line;
}

KERNEL_INLINE void fill_ghosts(const block_shape *shape, lanes *block) {
    for (int32_t i = 0; i < shape->ghosts; i++) {
        block[i] = block[shape->cells + i];
        block[shape->ghosts + shape->cells + i] = block[shape->ghosts + i];
    }
}

KERNEL_INLINE void gather_tile(lanes *to, const float *from, ptrdiff_t nx) {
    lanes x[QUAD];
    for (int row = 0; row < QUAD; row++)
        x[row] = load_quads(from + row * nx, QUAD * nx);
    transpose_quads(x);
    for (int i = 0; i < QUAD; i++)
        to[i] = x[i];
}

KERNEL_INLINE void scatter_tile(float *to, const lanes *from, ptrdiff_t nx) {
    lanes x[QUAD] = {from[0], from[1], from[2], from[3]};
    transpose_quads(x);
    for (int row = 0; row < QUAD; row++)
        store_quads(to + row * nx, QUAD * nx, x[row]);
}

static inline void gather(const block_shape *shape, int32_t block, const float *plane, lanes *all) {
    const ptrdiff_t nx = shape->nx, cells = shape->cells;
    const float *from = plane + place_of(shape, line_in(shape, block, 0), 0);
    lanes *const to = all + shape->ghosts;
    if (is_narrow(shape)) {
        for (int lane = 0; lane < WIDTH; lane++)
            for (ptrdiff_t i = 0, line = line_in(shape, 0, lane); i < cells; i++)
                to[i][lane] = plane[place_of(shape, line, i)];
    } else if (shape->axis == X_AXIS) {
        for (ptrdiff_t i = 0; i < cells - QUAD; i += QUAD)
            gather_tile(to + i, from + i, nx);
        gather_tile(to + cells - QUAD, from + cells - QUAD, nx);
    } else {
        for (ptrdiff_t i = 0; i < cells; i++)
            to[i] = lanes_load(from + i * nx, WIDTH);
    }
    fill_ghosts(shape, all);
}

static inline void scatter(const block_shape *shape, int32_t block, float *plane,
                           const lanes *all) {
    const ptrdiff_t nx = shape->nx, cells = shape->cells;
    float *to = plane + place_of(shape, line_in(shape, block, 0), 0);
    const lanes *const from = all + shape->ghosts;
    if (is_narrow(shape)) {
        for (int32_t line = shape->lines.first; line < shape->lines.end; line++)
            for (ptrdiff_t i = 0; i < cells; i++)
                plane[place_of(shape, line, i)] = from[i][line - shape->lines.first];
    } else if (shape->axis == X_AXIS) {
        for (ptrdiff_t i = 0; i < cells - QUAD; i += QUAD)
            scatter_tile(to + i, from + i, nx);
        scatter_tile(to + cells - QUAD, from + cells - QUAD, nx);
    } else {
        for (ptrdiff_t i = 0; i < cells; i++)
            lanes_store(to + i * nx, from[i], WIDTH);
    }
}

/* A view finds a block's cells, in a buffer or in their plane. */
typedef struct {
    float *first;
    ptrdiff_t apart;
} block_view;

KERNEL_INLINE block_view view_of(lanes *buffer) { return (block_view){(float *)buffer, WIDTH}; }

KERNEL_INLINE block_view view_from(block_view view, ptrdiff_t i) {
    return (block_view){view.first + i * view.apart, view.apart};
}

KERNEL_INLINE lanes cell_at(block_view view, ptrdiff_t i) {
    return lanes_load(view.first + i * view.apart, WIDTH);
}

KERNEL_INLINE void set_cell(block_view view, ptrdiff_t i, lanes value) {
    lanes_store(view.first + i * view.apart, value, WIDTH);
}

/* Covers a block that is not narrow, though for rows it does not keep a line in each lane. */
KERNEL_INLINE block_view memory_of(const block_shape *shape, int32_t block, const float *plane) {
    return (block_view){(float *)plane + place_of(shape, line_in(shape, block, 0), 0),
                        shape->axis == X_AXIS ? WIDTH : shape->nx};
}

KERNEL_INLINE bool needs_no_copy(const block_shape *shape) {
    return shape->axis == Y_AXIS && !shape->ghosts && !is_narrow(shape);
}

/* Copies into the buffer only if the plane does not have a line in each lane. */
KERNEL_INLINE block_view read_block(const block_shape *shape, int32_t block, const float *plane,
                                    lanes *buffer) {
    if (needs_no_copy(shape))
        return memory_of(shape, block, plane);
    gather(shape, block, plane, buffer);
    return view_of(buffer);
}

/* Open and close a plane's blocks in rising order. The last has the second buffer to itself. */
KERNEL_INLINE block_view open_block(const block_shape *shape, int32_t block, float *plane,
                                    lanes *const buffers[2]) {
    const int32_t last = shape->blocks - 1;
    if (block == last - 1 || last == 0)
        gather(shape, last, plane, buffers[1]);
    return block == last ? view_of(buffers[1]) : read_block(shape, block, plane, buffers[0]);
}

KERNEL_INLINE void close_block(const block_shape *shape, int32_t block, float *plane,
                               block_view view) {
    if (!needs_no_copy(shape) || block == shape->blocks - 1)
        scatter(shape, block, plane, (const lanes *)view.first);
}

typedef struct {
    float *now;
    const float *next;
} plane_pair;

/* Gives the memory that will be wanted next, for prefetching. */
KERNEL_INLINE block_view after_block(const block_shape *shape, int32_t block, const float *plane,
                                     const float *next_plane) {
    if (block == shape->blocks - 1)
        return (block_view){(float *)next_plane, WIDTH};
    const block_view next = memory_of(shape, block + 1, plane);
    /* A column's first lanes mostly share a cache line with this block. */
    return (block_view){next.first + (shape->axis == X_AXIS ? 0 : WIDTH - 1), next.apart};
}

KERNEL_INLINE void fetch_cell(block_view view, ptrdiff_t i) {
    __builtin_prefetch(view_from(view, i).first);
}

#endif
