/* One sub-step of tracers: the species add up their classes' sums, and then the tracers move.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_HORIZONTAL_TRACERS_H
#define HADVPPM_CPU_HORIZONTAL_TRACERS_H

#include "cpu/horizontal/geometry.h"
#include "schemes/ppm.h"
#include "schemes/tracers.h"

/* One species' sweep adds its part to these sums. */
typedef struct {
    class_sums *sums;    /* [classes][blocks][length] */
    const float *weight; /* the first class's; the others are `species` apart */
    int32_t classes, species;
} class_sink;

static inline class_sums *take_class_sums(arena *from, const layer_sweeps *layer, int32_t classes) {
    const ptrdiff_t in_x = block_cells(&layer->along[X_AXIS].shape);
    const ptrdiff_t in_y = block_cells(&layer->along[Y_AXIS].shape);
    return TAKE(from, class_sums, classes * (in_x > in_y ? in_x : in_y));
}

KERNEL_INLINE class_sums *sums_of(class_sums *all, const block_shape *shape, int32_t group,
                                  int32_t block) {
    return all + group * block_cells(shape) + (ptrdiff_t)block * shape->length;
}

/* Adds a block's cells, before its sub-step, or its fluxes. */
KERNEL_INLINE void add_to_classes(const class_sink *sink, const block_shape *shape, int32_t block,
                                  block_view values, bool are_fluxes) {
    for (int32_t group = 0; group < sink->classes; group++) {
        const float weight = sink->weight[(ptrdiff_t)group * sink->species];
        if (weight == 0)
            continue;
        class_sums *const sums = sums_of(sink->sums, shape, group, block);
        for (ptrdiff_t i = 0, end = shape->length - are_fluxes; i < end; i++)
            *(are_fluxes ? &sums[i].flux : &sums[i].conc) += cell_at(values, i) * weight;
    }
}

/* A block's last cell has no face, so there it does no harm to look into the next block. */
static inline void choose_upwind_sums(class_sums *sums, const block_shape *shape) {
    for (ptrdiff_t i = 0, end = block_cells(shape) - 1; i < end; i++)
        sums[i] = upwind_sums(sums[i], sums[i + 1].conc);
}

KERNEL_INLINE void move_tracer(block_view t, const face_geometry *g, const class_sums *sums,
                               ptrdiff_t cells, block_view upcoming) {
    lanes here = floored(cell_at(t, 1));
    lanes previous = g[0].face_area * tracer_flux(sums[0], cell_at(t, 0), here);
    for (ptrdiff_t i = 1; i < cells - 1; i++) {
        fetch_cell(upcoming, i);
        const lanes next = i < cells - 2 ? floored(cell_at(t, i + 1)) : cell_at(t, i + 1);
        const lanes transport = g[i].face_area * tracer_flux(sums[i], here, next);
        set_cell(t, i, floored(updated(here, g[i].inv_area, previous, transport)));
        here = next;
        previous = transport;
    }
}

static inline void sweep_tracer(const layer_sweeps *layer, int axis, class_sums *sums,
                                plane_pair planes) {
    const sweep *const s = &layer->along[axis];
    const block_shape shape = s->shape;
    for (int32_t block = 0; block < shape.blocks; block++) {
        const block_view t = open_block(&shape, block, planes.now, layer->buffers);
        move_tracer(t, faces_of(s, block), sums_of(sums, &shape, 0, block), shape.length,
                    after_block(&shape, block, planes.now, planes.next));
        close_block(&shape, block, planes.now, t);
    }
}

#endif
