/* The horizontal step on vectors. kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_HORIZONTAL_STEP_H
#define HADVPPM_CPU_HORIZONTAL_STEP_H

#include "cpu/horizontal/boundary_mass.h"
#include "cpu/horizontal/constant_runs.h"
#include "cpu/horizontal/tracers.h"

/* The spacing is a prime, so that the samples seldom keep to a few columns. */
enum { PLANE_SAMPLE_SPACING = 509 };

static size_t step_scratch_bytes(const checked_grid *grid, int32_t classes) {
    arena counter = {0};
    const layer_sweeps layer = take_sweeps(&counter, grid);
    take_class_sums(&counter, &layer, classes);
    return (size_t)counter.used * sizeof(float);
}

/* Large values are rare, so one copy of this serves every caller. */
static __attribute__((noinline)) end_transports sweep_large_values(segment s) {
    return sweep_segment(SCALED_PRODUCTS, &s);
}

/* sink is NULL in a step without tracers. */
KERNEL_INLINE void sweep_plane(products how, const class_sink *sink, const layer_sweeps *layer,
                               sweep_run run, plane_pair planes, double *mass) {
    const sweep *const along = &layer->along[run.axis];
    const block_shape shape = along->shape;
    side_mass sums[2] = {0};
    for (int32_t block = 0; block < shape.blocks; block++) {
        if (is_all_zero(&shape, block, planes.now, layer->buffers))
            continue;
        const segment s = {open_block(&shape, block, planes.now, layer->buffers),
                           faces_of(along, block), shape.length,
                           sink ? layer->buffers[FLUX_BUFFER] : NULL,
                           after_block(&shape, block, planes.now, planes.next)};
        for (int32_t substep = 0; substep < run.substeps; substep++) {
            if (substep)
                fill_ghosts(&shape, (lanes *)s.c.first);
            if (sink)
                add_to_classes(sink, &shape, block, s.c, false);
            const bool large =
                !layer->grid->camx_rules && needs_scaling(s.c.first, s.cells, s.c.apart);
            const end_transports ends =
                large ? sweep_large_values(s) : sweep_between_constant_runs(how, &s);
            if (sink)
                add_to_classes(sink, &shape, block, view_of(s.fluxes), true);
            add_end_transport(sums, 0, ends.first, &along->ends[block], layer->grid);
            add_end_transport(sums, 1, ends.last, &along->ends[block], layer->grid);
        }
        close_block(&shape, block, planes.now, s.c);
    }
    add_side_mass(mass, layer->grid, run.axis, sums);
}

KERNEL_INLINE plane_pair planes_at(const checked_grid *grid, float *first, int32_t n,
                                   int32_t count) {
    const size_t apart = grid->plane * grid->nz;
    float *const now = first + (size_t)n * apart;
    return (plane_pair){now, n + 1 < count ? now + apart : now};
}

KERNEL_INLINE void sweep_species(const class_sink *sink, const layer_sweeps *layer, sweep_run run,
                                 const plane_set *set, int32_t species) {
    const checked_grid *grid = layer->grid;
    const plane_pair planes = planes_at(grid, set->conc, species, set->count);
    double *const mass = set->mass[(size_t)species * grid->nz];
    const ptrdiff_t cells = (ptrdiff_t)grid->nx * grid->ny;
    if (products_for(planes.now, cells, PLANE_SAMPLE_SPACING) == LIFTED_PRODUCTS)
        sweep_plane(LIFTED_PRODUCTS, sink, layer, run, planes, mass);
    else
        sweep_plane(PLAIN_PRODUCTS, sink, layer, run, planes, mass);
}

static __attribute__((noinline)) void substep_with_tracers(const layer_sweeps *layer, int axis,
                                                           class_sums *sums, const plane_set *set) {
    const hadvppm_tracers *tracers = &set->tracers;
    const int32_t *start = tracers->class_start, classes = tracers->classes;
    const block_shape *shape = &layer->along[axis].shape;
    memset(sums, 0, (size_t)(classes * block_cells(shape)) * sizeof *sums);
    for (int32_t s = 0; s < set->count; s++)
        sweep_species(&(class_sink){sums, tracers->weight + s, classes, set->count}, layer,
                      (sweep_run){axis, .substeps = 1}, set, s);
    for (int32_t group = 0; group < classes; group++) {
        class_sums *const own = sums_of(sums, shape, group, 0);
        choose_upwind_sums(own, shape);
        for (int32_t t = start[group]; t < start[group + 1]; t++)
            sweep_tracer(layer, axis, own,
                         planes_at(layer->grid, tracers->values, t, start[classes]));
    }
}

__attribute__((nonnull)) static void advect_planes(void *scratch, const checked_grid *grid,
                                                   const layer_flow *flow, const plane_set *set) {
    arena memory = {scratch, 0};
    const layer_sweeps layer = take_sweeps(&memory, grid);
    load_sweeps(&layer, flow);
    if (set->tracers.classes) {
        class_sums *const sums = take_class_sums(&memory, &layer, set->tracers.classes);
        FOR_SWEEP_RUNS(run, flow->order, flow->substeps)
            for (int32_t substep = 0; substep < run.substeps; substep++)
                substep_with_tracers(&layer, run.axis, sums, set);
        return;
    }
    for (int32_t s = 0; s < set->count; s++)
        FOR_SWEEP_RUNS(run, flow->order, flow->substeps)
            sweep_species(NULL, &layer, run, set, s);
}

#endif
