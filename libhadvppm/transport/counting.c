/* Works out the air's fluxes, and how many sub-steps the call takes. */
#include "transport.h"

#include <math.h>
#include <string.h>

/* Both kinds of mixing are first order in time. In n steps, the error of a point release is about
 * 0.4/n of its mass. So mixing takes short steps, but no call needs more than so many of them. */
static const double SHORT_MIXING_STEP = 30; /* s */
static const double ENOUGH_MIXING_STEPS = 64;
/* A horizontal step that exchanges this fraction of a cell's air is short enough. */
static const double SMALL_EXCHANGE = 0.02;
/* Advection and mixing take turns, and in a sheared wind they must do so this often. */
static const double LONGEST_TURN = 300; /* s */

/* The air's bookkeeping costs about as much as sweeping this many fields. */
enum { AIR_WORK = 4 };

static double steps_of(double length, const air_flow *air) {
    return fmin(ceil(air->dt / length), ENOUGH_MIXING_STEPS);
}

int32_t hadvppm_vertical_mixing_steps(const transport_call *call) {
    return (int32_t)ceil(steps_of(SHORT_MIXING_STEP, &call->air) / call->substeps);
}

static void load_layer(void *context, int64_t layer, int32_t thread) {
    const transport_call *call = context;
    kernels_of(call)->load_layer(scratch_of(call->cpu, thread), &call->air, (int32_t)layer);
}

/* What rises through a layer's top is the surplus of that layer and of all below it. */
static void sum_surplus(void *context, int64_t time, int32_t thread) {
    (void)thread;
    const air_flow *air = &((const transport_call *)context)->air;
    const size_t plane = air->grid->plane;
    float *flux = air->flux[Z_AXIS][time];
    for (size_t cell = plane; cell < plane * air->grid->nz; cell++)
        flux[cell] += flux[cell - plane];
}

typedef enum { EXCHANGE, OUTER_SUBSTEPS, ALL_SUBSTEPS } rehearsal;

typedef struct {
    transport_call *call;
    rehearsal what;
} rehearsal_job;

enum { OUTER = 2 }; /* at each end of the call: one sub-step in each order of sweeps */

static void rehearse_layer(void *context, int64_t layer, int32_t thread) {
    const rehearsal_job *job = context;
    const transport_call *call = job->call;
    const transport_kernels *kernels = kernels_of(call);
    const ptrdiff_t plane = (ptrdiff_t)call->air.grid->plane;
    float *load = call->load + layer * plane, *scratch = scratch_of(call->cpu, thread);
    memset(load, 0, (size_t)plane * sizeof *load);
    if (job->what == EXCHANGE)
        kernels->find_exchange(scratch, &call->air, (int32_t)layer, load);
    else
        for (int32_t n = 0; n < call->substeps; n++)
            if (job->what == ALL_SUBSTEPS || n < OUTER || n >= call->substeps - OUTER)
                kernels->plan_layer(scratch, &call->air, (substep_index){n, call->substeps},
                                    (int32_t)layer, load);
    call->ranges[layer] = kernels->range_of(load, call->checked_roles, AIR_READ, plane);
}

/* Finds the greatest load of the whole domain. */
static hadvppm_status rehearse(transport_call *call, rehearsal what, double *load) {
    const int32_t layers = call->air.grid->nz;
    run_on_threads(call, AIR_WORK * (what == ALL_SUBSTEPS ? call->substeps : 1), layers,
                   rehearse_layer, &(rehearsal_job){call, what});
    *load = greatest_of(call->ranges, layers, 0);
    return agree(call, HADVPPM_OK, load, 1);
}

/* Names the first cell that has the load. Under MPI, it is in some rank's subdomain. */
static hadvppm_status refuse(const transport_call *call, double load, const char *cause) {
    const checked_grid *grid = call->air.grid;
    hadvppm_status status = HADVPPM_OK;
    for (size_t cell = 0; status == HADVPPM_OK && cell < grid->plane * grid->nz; cell++) {
        const size_t at = cell % grid->plane;
        if (call->load[cell] == load && call->checked_roles[at])
            status = hadvppm_fail(HADVPPM_BAD_FLOW,
                                  "%s at column %lld, row %lld, layer %zu (from 0) needs more than "
                                  "%d sub-steps; shorten dt",
                                  cause, (long long)(at % grid->nx) + grid->origin[0],
                                  (long long)(at / grid->nx) + grid->origin[1], cell / grid->plane,
                                  HADVPPM_MAX_SUBSTEPS);
    }
    return agree(call, status, NULL, 0);
}

static hadvppm_status count_for_mixing(transport_call *call) {
    const air_flow *air = &call->air;
    double count = mixes_vertically(call) ? steps_of(LONGEST_TURN, air) : 1, exchange = 0;
    if (mixes_horizontally(air))
        RETURN_ON_FAILURE(rehearse(call, EXCHANGE, &exchange));
    const double stable = ceil(2 * exchange);
    if (stable > HADVPPM_MAX_SUBSTEPS)
        return refuse(call, exchange, "the mixing by kx and ky");
    const double accurate = fmin(ceil(exchange / SMALL_EXCHANGE), steps_of(SHORT_MIXING_STEP, air));
    call->substeps = (int32_t)fmax(count, fmax(stable, accurate));
    return HADVPPM_OK;
}

/* Rehearses the call with the air alone, in more and more sub-steps, until every sweep passes. The
 * first and the last sub-steps are mostly the hardest, so they are tried first. */
static hadvppm_status count_for_advection(transport_call *call) {
    for (;;) {
        const int32_t count = call->substeps;
        double load = 0;
        RETURN_ON_FAILURE(rehearse(call, OUTER_SUBSTEPS, &load));
        if (load <= 1 && count > 2 * OUTER)
            RETURN_ON_FAILURE(rehearse(call, ALL_SUBSTEPS, &load));
        if (load <= 1)
            return HADVPPM_OK;
        if (count == HADVPPM_MAX_SUBSTEPS)
            return refuse(call, load, "the flow of air");
        call->substeps = (int32_t)fmin(fmax(count + 1, floor(count * load)), HADVPPM_MAX_SUBSTEPS);
    }
}

hadvppm_status hadvppm_count_transport_substeps(transport_call *call) {
    const checked_grid *grid = call->air.grid;
    run_on_threads(call, AIR_WORK, grid->nz, load_layer, call);
    run_on_threads(call, 1, call->steady ? 1 : TIMES, sum_surplus, call);
    RETURN_ON_FAILURE(count_for_mixing(call));
    RETURN_ON_FAILURE(count_for_advection(call));
    call->planned = call->substeps - 1;
    memset(call->load, 0, grid->plane * grid->nz * sizeof *call->load);
    return HADVPPM_OK;
}
