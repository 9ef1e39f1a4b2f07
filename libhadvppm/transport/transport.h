/* The state of one call of hadvppm_transport (docs/transport.md), and its stages. */
#ifndef HADVPPM_TRANSPORT_TRANSPORT_H
#define HADVPPM_TRANSPORT_TRANSPORT_H

#include "common/ranks.h"
#include "common/transport.h"
#include "cpu/state.h"
#include "cpu/threads.h"
#include "solver.h"

/* Species go through all sub-steps in batches, which bounds the scratch. Each batch works out the
 * air's sweeps again. */
enum { MOST_BATCH_SPECIES = 64 };
enum { WEATHER_ARRAYS = 4, PADDED_INPUTS = TIMES * WEATHER_ARRAYS + SPACE_AXES };

typedef struct {
    double top[MOST_BATCH_SPECIES][MASSES_PER_SIDE], deposited[MOST_BATCH_SPECIES];
} block_tally;

typedef struct {
    hadvppm_solver *solver;
    const rank_services *ranks; /* NULL for a whole domain */
    cpu_state *cpu;
    const char *backend;

    /* The caller's, which under MPI have no halos. */
    species_batch given;
    size_t given_plane;
    hadvppm_budget budget;
    bool concentrations, steady;

    air_flow air;
    double mass_unit;    /* what a mass of 1 in air stands for */
    float least_density; /* scaled */
    int32_t substeps;
    int32_t planned; /* the sub-step whose sweeps are in air */

    species_batch batch;
    int32_t batch_first, batch_capacity;
    float scales[MOST_BATCH_SPECIES]; /* powers of two that keep values in PPM's range */

    /* Scratch. */
    checked_grid unit_grid;
    int32_t *checked_roles; /* [ny][nx]; air.roles, but none in halos, which their owners check */
    float *ones;            /* [ny][nx]; a map scale, a dx, and vertical counts of sub-steps */
    float *single_substep;
    float *load;         /* [nz][ny][nx]; after the counting, it is a dilution of zero */
    value_range *ranges; /* [batch][nz] */
    size_t *ring, ring_cells;
    float *kept_ring;                    /* [batch][nz][ring_cells] */
    float *above;                        /* [batch][ny][nx] */
    double (*sides)[MASSES_PER_SPECIES]; /* [batch][nz] */
    block_tally *blocks;
    float *padded_inputs[PADDED_INPUTS], *padded_field, *padded_above, *padded_velocity;
} transport_call;

static inline const transport_kernels *kernels_of(const transport_call *call) {
    return &call->cpu->kernels.transport;
}

static inline bool mixes_horizontally(const air_flow *air) {
    return air->diffusivity[X_AXIS] || air->diffusivity[Y_AXIS];
}

static inline bool mixes_vertically(const transport_call *call) {
    return call->air.diffusivity[Z_AXIS] || call->given.deposition_velocity;
}

/* fields is how many fields' worth of sweeping the tasks amount to. */
static inline void run_on_threads(transport_call *call, double fields, int64_t tasks,
                                  thread_task *run, void *context) {
    const checked_grid *grid = call->air.grid;
    const double work = fields * (double)grid->plane * grid->nz;
    hadvppm_run_tasks(hadvppm_threads_for(call->cpu->threads, work), tasks, run, context);
}

static inline int64_t blocks_in(const checked_grid *grid) {
    return ((int64_t)grid->plane + LARGEST_BLOCK - 1) / LARGEST_BLOCK;
}

/* Under MPI, every rank gets one status and the greatest of each value. */
static inline hadvppm_status agree(const transport_call *call, hadvppm_status own, double *values,
                                   int32_t count) {
    return call->ranks ? call->ranks->agree(call->ranks->context, own, values, count) : own;
}

/* The stages, in their order. All but the first two agree on their status with the other ranks. */
hadvppm_status hadvppm_read_transport(transport_call *call, const hadvppm_transport_step *step,
                                      hadvppm_budget *budget);
hadvppm_status hadvppm_reserve_transport(transport_call *call);
hadvppm_status hadvppm_accept_weather(transport_call *call);
hadvppm_status hadvppm_count_transport_substeps(transport_call *call);
/* Checks the batch's values, and sets its scales. */
hadvppm_status hadvppm_accept_batch(transport_call *call);
/* Takes the batch through every sub-step, and fills its part of the budget. */
void hadvppm_transport_batch(transport_call *call);

void hadvppm_take_transport_substep(transport_call *call, substep_index step);
/* How many implicit steps of vertical mixing each sub-step takes. */
int32_t hadvppm_vertical_mixing_steps(const transport_call *call);

/* gcc 12 for Arm crashes on this loop if it calls fmax. */
static inline double greatest_of(const value_range *ranges, int64_t count, double so_far) {
    for (int64_t n = 0; n < count; n++)
        if (ranges[n].most > so_far)
            so_far = ranges[n].most;
    return so_far;
}

#endif
