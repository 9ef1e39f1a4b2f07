/* A batch of species, from the caller's values, through every sub-step, and back. */
#include "transport.h"

#include <string.h>

typedef struct {
    float *values, *kept_ring;
    const float *density; /* NULL for mixing ratios */
    float scale;
} batch_plane;

static batch_plane plane_of(const transport_call *call, int64_t plane, int time) {
    const checked_grid *grid = call->air.grid;
    const float *density = call->air.weather[time].density + plane % grid->nz * grid->plane;
    return (batch_plane){call->batch.field + plane * grid->plane,
                         call->kept_ring + plane * call->ring_cells,
                         call->concentrations ? density : NULL, call->scales[plane / grid->nz]};
}

/* The loops run over whole planes, so the ring is kept aside. Its corners may hold anything. */
static void open_plane(void *context, int64_t plane, int32_t thread) {
    (void)thread;
    const transport_call *call = context;
    const checked_grid *grid = call->air.grid;
    const batch_plane p = plane_of(call, plane, START);
    for (size_t n = 0; n < call->ring_cells; n++)
        p.kept_ring[n] = p.values[call->ring[n]];
    if (p.density || p.scale != 1)
        kernels_of(call)->to_mixing_ratio(p.values, p.scale, p.density, &call->air);
    if (!(call->air.roles[0] & AIR_READ))
        p.values[0] = p.values[grid->nx - 1] = p.values[grid->plane - grid->nx] =
            p.values[grid->plane - 1] = 0;
}

static void close_plane(void *context, int64_t plane, int32_t thread) {
    (void)thread;
    const transport_call *call = context;
    const batch_plane p = plane_of(call, plane, END);
    if (p.density || p.scale != 1)
        kernels_of(call)->from_mixing_ratio(p.values, 1 / p.scale, p.density, &call->air);
    for (size_t n = 0; n < call->ring_cells; n++)
        p.values[call->ring[n]] = p.kept_ring[n];
}

typedef struct {
    double sides[MASSES_PER_SPECIES], top[MASSES_PER_SIDE], deposited;
} species_budget;

/* The order of the sums does not depend on the threads. */
static species_budget sum_tallies(const transport_call *call, int32_t s) {
    const checked_grid *grid = call->air.grid;
    const double unit = call->mass_unit / call->scales[s];
    species_budget sum = {{0}, {0}, 0};
    for (int32_t k = 0; k < grid->nz; k++)
        for (int m = 0; m < MASSES_PER_SPECIES; m++)
            sum.sides[m] += unit * call->sides[(size_t)s * grid->nz + k][m];
    for (int64_t n = 0; n < blocks_in(grid); n++) {
        for (int way = 0; way < MASSES_PER_SIDE; way++)
            sum.top[way] += unit * call->blocks[n].top[s][way];
        sum.deposited += unit * call->blocks[n].deposited[s];
    }
    return sum;
}

static void fill_budget(const transport_call *call) {
    const hadvppm_budget *budget = &call->budget;
    species_budget sums[MOST_BATCH_SPECIES];
    for (int32_t s = 0; s < call->batch.count; s++)
        sums[s] = sum_tallies(call, s);
    if (call->ranks)
        call->ranks->sum(call->ranks->context, (double *)sums,
                         call->batch.count * (int32_t)(sizeof *sums / sizeof(double)));
    for (int32_t s = 0; s < call->batch.count; s++) {
        const size_t species = (size_t)call->batch_first + s;
        if (budget->sides)
            memcpy(budget->sides + species * MASSES_PER_SPECIES, sums[s].sides, sizeof sums->sides);
        if (budget->top)
            memcpy(budget->top + species * MASSES_PER_SIDE, sums[s].top, sizeof sums->top);
        if (budget->deposited)
            budget->deposited[species] = sums[s].deposited;
    }
}

void hadvppm_transport_batch(transport_call *call) {
    const checked_grid *grid = call->air.grid;
    const int64_t planes = (int64_t)call->batch.count * grid->nz;
    const double work = call->batch.count / 4.0;
    memset(call->sides, 0, (size_t)planes * sizeof *call->sides);
    memset(call->blocks, 0, (size_t)blocks_in(grid) * sizeof *call->blocks);
    run_on_threads(call, work, planes, open_plane, call);
    for (int32_t n = 0; n < call->substeps; n++)
        hadvppm_take_transport_substep(call, (substep_index){n, call->substeps});
    run_on_threads(call, work, planes, close_plane, call);
    fill_budget(call);
}
