/* hadvppm_transport, for a whole domain or for a rank's subdomain. Nothing is written until every
 * rank has accepted every value. */
#include "transport.h"

#include "common/clock.h"
#include "guarded.h"

#include <stdio.h>

static hadvppm_status agree_on_settings(const transport_call *call, hadvppm_status own) {
    const air_flow *air = &call->air;
    const struct {
        const char *name;
        double value;
    } settings[] = {{"species", call->given.count},
                    {"dt", air->dt},
                    {"concentrations", call->concentrations},
                    {"the presence of end", call->steady},
                    {"the presence of above", !call->given.above},
                    {"the presence of kx", !air->diffusivity[X_AXIS]},
                    {"the presence of ky", !air->diffusivity[Y_AXIS]},
                    {"the presence of kz", !air->diffusivity[Z_AXIS]},
                    {"the presence of deposition_velocity", !call->given.deposition_velocity},
                    {"the flushing of subnormal numbers", hadvppm_flushes_subnormals()}};
    enum { COUNT = sizeof settings / sizeof *settings };
    double most[2 * COUNT];
    for (int n = 0; n < COUNT; n++) {
        most[n] = settings[n].value;
        most[COUNT + n] = -settings[n].value;
    }
    RETURN_ON_FAILURE(agree(call, own, most, 2 * COUNT));
    for (int n = 0; n < COUNT && own == HADVPPM_OK; n++)
        if (most[n] != -most[COUNT + n])
            own = hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s must be the same on every rank",
                               settings[n].name);
    return agree(call, own, NULL, 0);
}

/* Under MPI, copies planes into padded and gives them halos. A missing array stays NULL. */
static const float *with_halos(const transport_call *call, const float *array, size_t first,
                               size_t planes, float *padded) {
    if (!array)
        return NULL;
    array += first * call->given_plane;
    if (!call->ranks)
        return array;
    call->ranks->pad(call->ranks->context, array, padded, planes);
    return padded;
}

static void add_halos_to_air(transport_call *call) {
    air_flow *air = &call->air;
    const size_t layers = (size_t)air->grid->nz;
    float *const *padded = call->padded_inputs;
    for (int time = 0; time < (call->steady ? 1 : TIMES); time++) {
        hadvppm_weather *w = &air->weather[time];
        const float **arrays[WEATHER_ARRAYS] = {&w->u, &w->v, &w->depth, &w->density};
        for (int n = 0; n < WEATHER_ARRAYS; n++)
            *arrays[n] = with_halos(call, *arrays[n], 0, layers, *padded++);
    }
    if (call->steady)
        air->weather[END] = air->weather[START];
    for (int axis = 0; axis < SPACE_AXES; axis++)
        air->diffusivity[axis] =
            with_halos(call, air->diffusivity[axis], 0, layers - (axis == Z_AXIS), *padded++);
}

static hadvppm_status load_batch(transport_call *call, int32_t first) {
    const species_batch *given = &call->given;
    const int32_t left = given->count - first;
    const size_t count = (size_t)(left < call->batch_capacity ? left : call->batch_capacity);
    const size_t layers = (size_t)call->air.grid->nz;
    call->batch_first = first;
    call->batch = (species_batch){
        (float *)with_halos(call, given->field, first * layers, count * layers, call->padded_field),
        with_halos(call, given->above, first, count, call->padded_above),
        with_halos(call, given->deposition_velocity, first, count, call->padded_velocity),
        (int32_t)count};
    return hadvppm_accept_batch(call);
}

static hadvppm_status transport_species(transport_call *call) {
    const int32_t capacity = call->batch_capacity;
    const int32_t batches = call->given.count ? (call->given.count - 1) / capacity + 1 : 0;
    const size_t layers = (size_t)call->air.grid->nz;
    for (int32_t n = 0; n < batches; n++)
        RETURN_ON_FAILURE(load_batch(call, n * capacity));
    for (int32_t n = 0; n < batches; n++) {
        if (batches > 1) /* it has passed once, so only MPI itself can fail */
            RETURN_ON_FAILURE(load_batch(call, n * capacity));
        hadvppm_transport_batch(call);
        if (call->ranks)
            call->ranks->unpad(call->ranks->context, call->batch.field,
                               call->given.field + call->batch_first * layers * call->given_plane,
                               call->batch.count * layers);
    }
    return agree(call, HADVPPM_OK, NULL, 0);
}

GUARDED hadvppm_status transport(transport_call *call, const hadvppm_transport_step *step,
                                 hadvppm_budget *budget) {
    hadvppm_status own = hadvppm_read_transport(call, step, budget);
    if (own == HADVPPM_OK)
        own = hadvppm_reserve_transport(call);
    RETURN_ON_FAILURE(agree_on_settings(call, own));
    add_halos_to_air(call);
    RETURN_ON_FAILURE(hadvppm_accept_weather(call));
    RETURN_ON_FAILURE(hadvppm_count_transport_substeps(call));
    const double began = monotonic_seconds();
    RETURN_ON_FAILURE(transport_species(call));
    if (budget)
        budget->substeps = call->substeps;
    const double ended = monotonic_seconds();
    hadvppm_timings *timings = &call->solver->timings;
    *timings =
        (hadvppm_timings){.kernels = ended - began, .wall = ended - call->solver->start_time};
    (void)snprintf(timings->backend, sizeof timings->backend, "%s", call->backend);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_transport_for_mpi(hadvppm_solver *solver, const hadvppm_transport_step *step,
                                         float *field, int32_t species, hadvppm_budget *budget,
                                         const rank_services *ranks) {
    transport_call call = {.solver = solver, .ranks = ranks, .given = {field, .count = species}};
    RETURN_GUARDED(transport(&call, step, budget));
}

hadvppm_status hadvppm_transport(hadvppm_solver *solver, const hadvppm_transport_step *step,
                                 float *field, int32_t species, hadvppm_budget *budget) {
    return hadvppm_transport_for_mpi(solver, step, field, species, budget, NULL);
}
