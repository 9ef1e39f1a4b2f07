/* One sub-step of a batch, on threads. A task does all that it can while its cells are in cache. */
#include "transport.h"

#include "common/reach.h"

enum { SWEEPING = 1, MIXING = 2, TASKS_PER_THREAD = 4 };

typedef struct {
    transport_call *call;
    substep_index step;
    int work;      /* SWEEPING, MIXING or both */
    int64_t parts; /* that a layer's species are split into, or that the blocks are */
} substep_job;

static void plan_layer(void *context, int64_t layer, int32_t thread) {
    const substep_job *job = context;
    kernels_of(job->call)->plan_layer(scratch_of(job->call->cpu, thread), &job->call->air,
                                      job->step, (int32_t)layer, NULL);
}

static void sweep_layer(const transport_call *call, void *scratch, int axis, int32_t layer,
                        index_range species) {
    const checked_grid *grid = &call->unit_grid;
    const size_t offset = layer * grid->plane, cells = grid->plane * grid->nz;
    const float *wind = call->air.wind[axis] + offset;
    const layer_flow flow = {.u = axis == X_AXIS ? wind : NULL,
                             .v = axis == Y_AXIS ? wind : NULL,
                             .depth = call->air.before[axis] + offset,
                             .substeps = 1,
                             .order = axis == X_AXIS ? HADVPPM_ORDER_X : HADVPPM_ORDER_Y,
                             .dt = 1};
    const plane_set planes = {.conc = call->batch.field + species.first * cells + offset,
                              .mass = call->sides + (size_t)species.first * grid->nz + layer,
                              .count = species.end - species.first};
    call->cpu->kernels.horizontal.advect(scratch, grid, &flow, &planes);
    for (int32_t s = planes.count - 1; s >= 0; s--)
        kernels_of(call)->apply_gain(planes.conc + s * cells, call->air.gain[axis] + offset,
                                     (ptrdiff_t)grid->plane, 1, 0);
}

static void run_layer(void *context, int64_t task, int32_t thread) {
    const substep_job *job = context;
    const transport_call *call = job->call;
    const int64_t part = task % job->parts, count = call->batch.count;
    const int32_t layer = (int32_t)(task / job->parts);
    const index_range species = {(int32_t)(count * part / job->parts),
                                 (int32_t)(count * (part + 1) / job->parts)};
    void *scratch = scratch_of(call->cpu, thread);
    for (int n = 0; job->work & SWEEPING && n < SPACE_AXES; n++)
        if (axis_of_sweep(job->step, n) != Z_AXIS)
            sweep_layer(call, scratch, axis_of_sweep(job->step, n), layer, species);
    if (job->work & MIXING) {
        const size_t cells = call->unit_grid.plane * call->unit_grid.nz;
        const species_batch some = {call->batch.field + species.first * cells,
                                    .count = species.end - species.first};
        kernels_of(call)->mix_layer(scratch, &call->air, job->step, &some, layer);
    }
}

/* The kernel reads the air above even where it does not enter, and there the layer must be flat. */
static void fill_above(const transport_call *call, const column_block *block) {
    const air_flow *air = &call->air;
    const size_t plane = air->grid->plane, top = (air->grid->nz - 1) * plane;
    const float *entrainment = air->wind[Z_AXIS] + top;
    const float *density = air->weather[START].density + top;
    for (int32_t s = 0; s < call->batch.count; s++) {
        const float *highest = call->batch.field + s * (top + plane) + top;
        float *above = call->above + s * plane;
        for (ptrdiff_t at = block->first; at < block->end; at++)
            above[at] = highest[at];
        for (ptrdiff_t at = block->first; call->batch.above && at < block->end; at++)
            if (entrainment[at] > 0)
                above[at] = call->batch.above[s * plane + at] * call->scales[s] /
                            (call->concentrations ? density[at] * air->density_scale : 1);
    }
}

static void sweep_block(const transport_call *call, void *scratch, column_block block,
                        block_tally *tally) {
    const air_flow *air = &call->air;
    const checked_grid *grid = &call->unit_grid;
    const column_inputs in = {.dt = 1,
                              .roles = air->roles,
                              .substeps = call->single_substep,
                              .flow = {.dt = 1,
                                       .ppm = 1,
                                       .depth = air->before[Z_AXIS],
                                       .entrainment = air->wind[Z_AXIS],
                                       .dilution = call->load},
                              .above = call->above};
    const column_work work = {grid, &in, call->batch.field, {0, call->batch.count}};
    double mass[MOST_BATCH_SPECIES][MASSES_PER_SIDE] = {{0}};
    block.mass = mass;
    fill_above(call, &block);
    call->cpu->kernels.columns.advect_by_ppm(scratch, &work, &block);
    for (int32_t s = call->batch.count - 1; s >= 0; s--) {
        kernels_of(call)->apply_gain(call->batch.field + s * grid->plane * grid->nz + block.first,
                                     air->gain[Z_AXIS] + block.first, block.end - block.first,
                                     grid->nz, (ptrdiff_t)grid->plane);
        for (int way = 0; way < MASSES_PER_SIDE; way++)
            tally->top[s][way] += mass[s][way];
    }
}

/* The last block may take some columns from the one before. */
static ptrdiff_t first_column(const checked_grid *grid, int64_t block) {
    const ptrdiff_t columns = (ptrdiff_t)grid->plane, latest = columns - SMALLEST_BLOCK;
    if (block == blocks_in(grid))
        return columns;
    return block * LARGEST_BLOCK < latest ? block * LARGEST_BLOCK : latest;
}

/* Neighbouring blocks share cache lines, so a task takes a band of them. */
static void run_band(void *context, int64_t band, int32_t thread) {
    const substep_job *job = context;
    const transport_call *call = job->call;
    const checked_grid *grid = call->air.grid;
    const int64_t blocks = blocks_in(grid);
    void *scratch = scratch_of(call->cpu, thread);
    for (int64_t n = blocks * band / job->parts; n < blocks * (band + 1) / job->parts; n++) {
        const column_block block = {.first = first_column(grid, n),
                                    .end = first_column(grid, n + 1)};
        if (job->work & SWEEPING)
            sweep_block(call, scratch, block, call->blocks + n);
        if (job->work & MIXING)
            kernels_of(call)->mix_columns(scratch, &call->air, job->step,
                                          hadvppm_vertical_mixing_steps(call), &call->batch,
                                          block.first, block.end, call->blocks[n].deposited);
    }
}

static void run_layers(transport_call *call, substep_index step, int work) {
    const int32_t layers = call->air.grid->nz, species = call->batch.count;
    const int64_t wanted = (int64_t)TASKS_PER_THREAD * (call->cpu->threads - 1) / layers + 1;
    substep_job job = {call, step, work, wanted < species ? wanted : species};
    run_on_threads(call, species * (work & SWEEPING ? 2 : 1), job.parts * layers, run_layer, &job);
}

static void run_blocks(transport_call *call, substep_index step, int work) {
    substep_job job = {call, step, work, (int64_t)TASKS_PER_THREAD * call->cpu->threads};
    if (work)
        run_on_threads(call, call->batch.count, job.parts, run_band, &job);
}

static void exchange_halos(const transport_call *call) {
    if (call->ranks)
        call->ranks->exchange_halos(call->ranks->context, call->batch.field,
                                    (size_t)call->batch.count * call->air.grid->nz);
}

void hadvppm_take_transport_substep(transport_call *call, substep_index step) {
    const int vertical_mixing = mixes_vertically(call) ? MIXING : 0;
    if (call->planned != step.number)
        run_on_threads(call, 2, call->air.grid->nz, plan_layer, &(substep_job){call, step, 0, 0});
    call->planned = step.number;
    if (step.number > 0)
        exchange_halos(call);
    if (axis_of_sweep(step, 0) == X_AXIS) {
        run_layers(call, step, SWEEPING);
        run_blocks(call, step, SWEEPING | vertical_mixing);
    } else {
        run_blocks(call, step, SWEEPING);
        run_layers(call, step, SWEEPING);
        run_blocks(call, step, vertical_mixing);
    }
    if (!mixes_horizontally(&call->air))
        return;
    if (call->ranks && call->ranks->halo <= halo_for(1)) /* the sweeps have spoilt all of it */
        exchange_halos(call);
    run_layers(call, step, MIXING);
}
