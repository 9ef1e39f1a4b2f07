/* What a sweep needs of one layer's flow, strip by strip. Every species shares it. */
#ifndef HADVPPM_CPU_STRIP_GEOMETRY_H
#define HADVPPM_CPU_STRIP_GEOMETRY_H

#include "common/sweep_order.h"
#include "cpu/arena.h"
#include "cpu/strips.h"
#include "reference/kernels.h"
#include "schemes/geometry.h"

/* Of a face, and of the cell before it. */
typedef struct {
    lanes courant, face_area, inv_area;
} face_geometry;

/* For boundary mass. */
typedef struct {
    lanes size, map[2]; /* of the first and the last inner cell */
    int_lanes counted;  /* all bits set for an owned line that no other lane counts */
} strip_ends;

typedef struct {
    strip_shape shape;
    face_geometry *faces; /* [strips][length] */
    strip_ends *ends;     /* [strips] */
} sweep;

enum { FLUX_BUFFER = 2, GEOMETRY_BUFFERS, STRIP_BUFFERS = GEOMETRY_BUFFERS + 3 };

typedef struct {
    const checked_grid *grid;
    sweep along[AXES];
    lanes *buffers[STRIP_BUFFERS]; /* each holds any one strip */
} layer_sweeps;

#define TAKE(from, type, count)                                                                    \
    ((type *)take(from, (ptrdiff_t)(count) * (ptrdiff_t)(sizeof(type) / sizeof(float))))

static inline layer_sweeps take_sweeps(arena *from, const checked_grid *grid) {
    layer_sweeps layer = {.grid = grid};
    int32_t longest = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const strip_shape shape = strips_along(grid, axis);
        layer.along[axis].shape = shape;
        layer.along[axis].faces = TAKE(from, face_geometry, strip_cells(&shape));
        layer.along[axis].ends = TAKE(from, strip_ends, shape.strips);
        longest = shape.length > longest ? shape.length : longest;
    }
    for (int n = 0; n < STRIP_BUFFERS; n++)
        layer.buffers[n] = TAKE(from, lanes, longest);
    return layer;
}

KERNEL_INLINE face_geometry *faces_of(const sweep *s, int32_t strip) {
    return s->faces + (ptrdiff_t)strip * s->shape.length;
}

static inline strip_ends ends_of(const strip_shape *shape, int32_t strip, const checked_grid *grid,
                                 strip_view map) {
    const bool in_x = shape->axis == X_AXIS;
    const index_range owned = in_x ? grid->owned_rows : grid->owned_columns;
    strip_ends ends = {.map = {cell_at(map, 1), cell_at(map, shape->length - 2)}};
    ptrdiff_t uncounted = shape->lines.first + (ptrdiff_t)strip * WIDTH;
    for (int lane = 0; lane < WIDTH; lane++) {
        const ptrdiff_t line = line_in(shape, strip, lane);
        ends.size[lane] = in_x ? grid->dx[line] : grid->dy;
        if (line == uncounted)
            ends.counted[lane] = -in_range(owned, (int32_t)uncounted++);
    }
    return ends;
}

/* The width of the row that holds a cell of a y strip. */
KERNEL_INLINE lanes dx_at(const strip_shape *shape, const checked_grid *grid, ptrdiff_t cell) {
    const ptrdiff_t row = cell - shape->ghosts;
    return lanes_of(grid->dx[row < 0 ? row + grid->ny : row < grid->ny ? row : row - grid->ny]);
}

static inline void load_strip(const layer_sweeps *layer, int axis, int32_t strip,
                              const layer_flow *flow, face_geometry *g) {
    const checked_grid *grid = layer->grid;
    const strip_shape shape = layer->along[axis].shape;
    const float *const winds = axis == X_AXIS ? flow->u : flow->v;
    lanes *const *const buffers = layer->buffers + GEOMETRY_BUFFERS;
    const strip_view wind = read_strip(&shape, strip, winds, buffers[0]);
    const strip_view depth = read_strip(&shape, strip, flow->depth, buffers[1]);
    const strip_view map = read_strip(&shape, strip, grid->map_scale, buffers[2]);
    const strip_view next_wind = after_strip(&shape, strip, winds, winds);
    const strip_view next_depth = after_strip(&shape, strip, flow->depth, flow->depth);
    strip_ends *const ends = &layer->along[axis].ends[strip];
    *ends = ends_of(&shape, strip, grid, map);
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
        for (int32_t strip = 0; sweeps_axis(flow->order, axis) && strip < s->shape.strips; strip++)
            load_strip(layer, axis, strip, flow, faces_of(s, strip));
    }
}

#endif
