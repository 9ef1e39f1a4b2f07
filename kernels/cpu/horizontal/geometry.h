/* What a sweep needs of one layer's flow, block by block. Every species shares it.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_HORIZONTAL_GEOMETRY_H
#define HADVPPM_CPU_HORIZONTAL_GEOMETRY_H

#include "common/kernel_table.h"
#include "common/sweep_order.h"
#include "cpu/arena.h"
#include "cpu/horizontal/line_block.h"
#include "schemes/geometry.h"

/* The inverse area belongs to the cell before the face. */
typedef struct {
    lanes courant, face_area, inv_area;
} face_geometry;

/* The boundary mass needs these. */
typedef struct {
    lanes size, map[2]; /* of the first and the last inner cell */
    int_lanes counted;  /* all bits set for an owned line that no other lane counts */
} block_ends;

typedef struct {
    block_shape shape;
    face_geometry *faces; /* [blocks][length] */
    block_ends *ends;     /* [blocks] */
} sweep;

enum { FLUX_BUFFER = 2, GEOMETRY_BUFFERS, BLOCK_BUFFERS = GEOMETRY_BUFFERS + 3 };

typedef struct {
    const checked_grid *grid;
    sweep along[AXES];
    lanes *buffers[BLOCK_BUFFERS]; /* each holds any one block */
} layer_sweeps;

#define TAKE(from, type, count)                                                                    \
    ((type *)take(from, (ptrdiff_t)(count) * (ptrdiff_t)(sizeof(type) / sizeof(float))))

static inline layer_sweeps take_sweeps(arena *from, const checked_grid *grid) {
    layer_sweeps layer = {.grid = grid};
    int32_t longest = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const block_shape shape = blocks_along(grid, axis);
        layer.along[axis].shape = shape;
        layer.along[axis].faces = TAKE(from, face_geometry, block_cells(&shape));
        layer.along[axis].ends = TAKE(from, block_ends, shape.blocks);
        longest = shape.length > longest ? shape.length : longest;
    }
    for (int n = 0; n < BLOCK_BUFFERS; n++)
        layer.buffers[n] = TAKE(from, lanes, longest);
    return layer;
}

KERNEL_INLINE face_geometry *faces_of(const sweep *s, int32_t block) {
    return s->faces + (ptrdiff_t)block * s->shape.length;
}

static inline block_ends ends_of(const block_shape *shape, int32_t block, const checked_grid *grid,
                                 block_view map) {
    const bool in_x = shape->axis == X_AXIS;
    const index_range owned = in_x ? grid->owned_rows : grid->owned_columns;
    block_ends ends = {.map = {cell_at(map, 1), cell_at(map, shape->length - 2)}};
    ptrdiff_t uncounted = shape->lines.first + (ptrdiff_t)block * WIDTH;
    for (int lane = 0; lane < WIDTH; lane++) {
        const ptrdiff_t line = line_in(shape, block, lane);
        ends.size[lane] = in_x ? grid->dx[line] : grid->dy;
        if (line == uncounted)
            ends.counted[lane] = -in_range(owned, (int32_t)uncounted++);
    }
    return ends;
}

/* Gives the width of the row that holds a cell of a y block. */
KERNEL_INLINE lanes dx_at(const block_shape *shape, const checked_grid *grid, ptrdiff_t cell) {
    const ptrdiff_t row = cell - shape->ghosts;
    return lanes_of(grid->dx[row < 0 ? row + grid->ny : row < grid->ny ? row : row - grid->ny]);
}

static inline void load_block(const layer_sweeps *layer, int axis, int32_t block,
                              const layer_flow *flow, face_geometry *g) {
    const checked_grid *grid = layer->grid;
    const block_shape shape = layer->along[axis].shape;
    const float *const winds = axis == X_AXIS ? flow->u : flow->v;
    lanes *const *const buffers = layer->buffers + GEOMETRY_BUFFERS;
    const block_view wind = read_block(&shape, block, winds, buffers[0]);
    const block_view depth = read_block(&shape, block, flow->depth, buffers[1]);
    const block_view map = read_block(&shape, block, grid->map_scale, buffers[2]);
    const block_view next_wind = after_block(&shape, block, winds, winds);
    const block_view next_depth = after_block(&shape, block, flow->depth, flow->depth);
    block_ends *const ends = &layer->along[axis].ends[block];
    *ends = ends_of(&shape, block, grid, map);
    const lanes dt = lanes_of(flow->dt), dy = lanes_of(grid->dy), size = ends->size;
    lanes h = cell_at(depth, 0), m = cell_at(map, 0);
    for (ptrdiff_t i = 0; i < shape.length - 1; i++) {
        fetch_cell(next_wind, i);
        fetch_cell(next_depth, i);
        const lanes next_h = cell_at(depth, i + 1), next_m = cell_at(map, i + 1);
        g[i].courant = courant(cell_at(wind, i), dt, size);
        if (axis == X_AXIS) {
            g[i].face_area = x_face_area(dy, h, next_h, m, next_m);
            g[i].inv_area = inverse_area(dy, h, m);
        } else {
            const lanes dx = dx_at(&shape, grid, i), next_dx = dx_at(&shape, grid, i + 1);
            g[i].face_area = y_face_area(dx, next_dx, h, next_h, m, next_m);
            g[i].inv_area = inverse_area(dx, h, m);
        }
        h = next_h, m = next_m;
    }
}

static inline void load_sweeps(const layer_sweeps *layer, const layer_flow *flow) {
    for (int axis = 0; axis < AXES; axis++) {
        const sweep *s = &layer->along[axis];
        for (int32_t block = 0; sweeps_axis(flow->order, axis) && block < s->shape.blocks; block++)
            load_block(layer, axis, block, flow, faces_of(s, block));
    }
}

#endif
