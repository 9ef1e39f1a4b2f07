/* Reads a call's structs, and checks all that needs no look into its arrays. */
#include "transport.h"

#include "arrays.h"
#include "common/sized.h"
#include "job.h"

static hadvppm_status read_weather(hadvppm_weather *ours, const hadvppm_weather *given,
                                   const char *name) {
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_weather, density, ours, given));
    const char *missing = !ours->u         ? "u"
                          : !ours->v       ? "v"
                          : !ours->depth   ? "depth"
                          : !ours->density ? "density"
                                           : NULL;
    if (missing)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s->%s is a null pointer", name, missing);
    return HADVPPM_OK;
}

static hadvppm_status read_step(transport_call *call, const hadvppm_transport_step *given) {
    hadvppm_transport_step step;
    air_flow *air = &call->air;
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_transport_step, deposition_velocity, &step, given));
    if (!step.start)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "step->start is a null pointer");
    RETURN_ON_FAILURE(read_weather(&air->weather[START], step.start, "start"));
    RETURN_ON_FAILURE(read_weather(&air->weather[END], step.end ? step.end : step.start, "end"));
    if (step.concentrations != 0 && step.concentrations != 1)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "concentrations is %d; use 0 or 1",
                            step.concentrations);
    if (!(step.dt > 0 && step.dt <= 1e9f))
        return hadvppm_fail(HADVPPM_BAD_FLOW, "dt is %g; it must be finite and positive, up to 1e9",
                            step.dt);
    air->dt = step.dt;
    air->diffusivity[X_AXIS] = step.kx;
    air->diffusivity[Y_AXIS] = step.ky;
    air->diffusivity[Z_AXIS] = step.kz;
    call->concentrations = step.concentrations;
    call->steady = !step.end;
    call->given.above = step.above;
    call->given.deposition_velocity = step.deposition_velocity;
    return HADVPPM_OK;
}

static hadvppm_status check_grid(const transport_call *call) {
    const checked_grid *grid = &call->solver->grid;
    if (grid->nz < 2)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "the grid has 1 layer; transport needs 2 or more, and the horizontal "
                            "step takes 1");
    for (int side = 0; !call->ranks && side < SIDES; side++)
        if (!grid->at_edge[side] && !grid->periodic[side < SOUTH ? X_AXIS : Y_AXIS])
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "halo[%d] is not 0, and transport must exchange halos in every "
                                "sub-step; use hadvppm_mpi_transport",
                                side);
    return HADVPPM_OK;
}

static hadvppm_status check_arrays(const transport_call *call, const transport_job *job) {
    const size_t plane = call->given_plane, cells = plane * call->solver->grid.nz;
    const size_t species = (size_t)job->species;
    const hadvppm_weather *start = &call->air.weather[START], *end = &call->air.weather[END];
    const named_array arrays[] = {
        NAMED_ARRAY("field", job->conc, species * cells, WRITTEN),
        NAMED_ARRAY("sides", call->budget.sides, species * MASSES_PER_SPECIES, WRITTEN),
        NAMED_ARRAY("top", call->budget.top, species * MASSES_PER_SIDE, WRITTEN),
        NAMED_ARRAY("deposited", call->budget.deposited, species, WRITTEN),
        NAMED_ARRAY("start->u", start->u, cells, READ),
        NAMED_ARRAY("start->v", start->v, cells, READ),
        NAMED_ARRAY("start->depth", start->depth, cells, READ),
        NAMED_ARRAY("start->density", start->density, cells, READ),
        NAMED_ARRAY("end->u", end->u, cells, READ),
        NAMED_ARRAY("end->v", end->v, cells, READ),
        NAMED_ARRAY("end->depth", end->depth, cells, READ),
        NAMED_ARRAY("end->density", end->density, cells, READ),
        NAMED_ARRAY("above", call->given.above, species * plane, READ),
        NAMED_ARRAY("kx", call->air.diffusivity[X_AXIS], cells, READ),
        NAMED_ARRAY("ky", call->air.diffusivity[Y_AXIS], cells, READ),
        NAMED_ARRAY("kz", call->air.diffusivity[Z_AXIS], cells - plane, READ),
        NAMED_ARRAY("deposition_velocity", call->given.deposition_velocity, species * plane, READ),
    };
    return hadvppm_check_arrays(call->solver, job, arrays, sizeof arrays / sizeof *arrays);
}

hadvppm_status hadvppm_read_transport(transport_call *call, const hadvppm_transport_step *step,
                                      hadvppm_budget *budget) {
    hadvppm_solver *solver = call->solver;
    REQUIRE_POINTER(solver);
    REQUIRE_POINTER(step);
    /* No GPU takes a job on columns, so this finds the CPU. */
    const transport_job job = {
        .op = VERTICAL_ADVECTION, .conc = call->given.field, .species = call->given.count};
    const open_backend *worker = NULL;
    RETURN_ON_FAILURE(
        hadvppm_check_fields(&solver->grid, "field", job.conc, "species", job.species));
    RETURN_ON_FAILURE(hadvppm_begin_job(solver, &job, &worker));
    call->cpu = worker->state;
    call->backend = worker->names.backend;
    call->air.grid = &solver->grid;
    call->given_plane = call->ranks ? call->ranks->block_cells : solver->grid.plane;
    RETURN_ON_FAILURE(check_grid(call));
    RETURN_ON_FAILURE(read_step(call, step));
    if (budget)
        RETURN_ON_FAILURE(READ_SIZED(hadvppm_budget, reserved, &call->budget, budget));
    if (call->budget.reserved)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "the budget's reserved field must be 0");
    return check_arrays(call, &job);
}
