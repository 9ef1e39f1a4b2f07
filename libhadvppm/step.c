/* Preparing, starting and finishing steps. */
#include "clock.h"
#include "error.h"
#include "gpu_loader.h"
#include "guarded.h"
#include "solver.h"

#include <string.h>

static const placement ON_HOST = {false, NULL};

static hadvppm_status check_ready_for(const hadvppm_solver *solver, placement where) {
    return where.on_device ? hadvppm_check_ready_gpu(solver, "a call with arrays on the device")
                           : hadvppm_check_ready(solver);
}

GUARDED hadvppm_status prepare(hadvppm_solver *solver, const hadvppm_flow *flow,
                               int32_t *substeps_used, placement where) {
    RETURN_ON_FAILURE(check_ready_for(solver, where));
    REQUIRE_POINTER(flow);
    RETURN_ON_FAILURE(hadvppm_accept_flow(solver, flow, where));
    const flow_fields accepted = solver->given;
    solver->given = solver->prepared; /* for its storage */
    solver->prepared = accepted;
    if (substeps_used)
        memcpy(substeps_used, accepted.substeps, solver->grid.nz * sizeof *substeps_used);
    return HADVPPM_OK;
}

static hadvppm_status check_conc(const checked_grid *grid, const float *conc, int32_t species) {
    if (species < 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "species is %d; it cannot be negative", species);
    if ((size_t)species > PTRDIFF_MAX / sizeof *conc / grid->plane / (size_t)grid->nz)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "%d species of %d x %d x %d cells are too large: their size overflows",
                            species, grid->nx, grid->ny, grid->nz);
    if (species > 0)
        REQUIRE_POINTER(conc);
    return HADVPPM_OK;
}

GUARDED hadvppm_status start(hadvppm_solver *solver, const hadvppm_flow *flow, step_job job) {
    RETURN_ON_FAILURE(check_ready_for(solver, job.where));
    solver->start_time = monotonic_seconds();
    RETURN_ON_FAILURE(check_conc(&solver->grid, job.conc, job.species));
    if (flow)
        RETURN_ON_FAILURE(hadvppm_accept_flow(solver, flow, job.where));
    else if (!solver->prepared.serial)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "flow is a null pointer, and none is prepared; pass a flow, or call "
                            "hadvppm_prepare first");
    job.flow_is_new = flow != NULL;
    job.flow = flow ? &solver->given : &solver->prepared;
    RETURN_ON_FAILURE(note_status(solver, solver->backend->start(solver->state, &job)));
    solver->started = true;
    return HADVPPM_OK;
}

GUARDED hadvppm_status finish(hadvppm_solver *solver) {
    REQUIRE_POINTER(solver);
    if (!solver->started)
        return HADVPPM_OK;
    if (!solver->kernels)
        RETURN_ON_FAILURE(hadvppm_refuse_forked_child(HADVPPM_DEVICE_ERROR));
    solver->started = false;
    hadvppm_timings timings = {0};
    double ended = 0;
    RETURN_ON_FAILURE(note_status(solver, solver->backend->wait(solver->state, &timings, &ended)));
    timings.wall = ended - solver->start_time;
    solver->timings = timings;
    return HADVPPM_OK;
}

static hadvppm_status whole_step(hadvppm_solver *solver, const hadvppm_flow *flow, step_job job) {
    RETURN_ON_FAILURE(start(solver, flow, job));
    return finish(solver);
}

hadvppm_status hadvppm_prepare(hadvppm_solver *solver, const hadvppm_flow *flow,
                               int32_t *substeps_used) {
    RETURN_GUARDED(prepare(solver, flow, substeps_used, ON_HOST));
}

hadvppm_status hadvppm_prepare_device(hadvppm_solver *solver, const hadvppm_flow *flow,
                                      int32_t *substeps_used, void *stream) {
    RETURN_GUARDED(prepare(solver, flow, substeps_used, (placement){true, stream}));
}

hadvppm_status hadvppm_step(hadvppm_solver *solver, const hadvppm_flow *flow, float *conc,
                            int32_t species, double *boundary_mass) {
    const step_job job = {NULL, conc, species, boundary_mass, ON_HOST, false, false};
    RETURN_GUARDED(whole_step(solver, flow, job));
}

hadvppm_status hadvppm_step_device(hadvppm_solver *solver, const hadvppm_flow *flow, float *conc,
                                   int32_t species, double *boundary_mass, void *stream) {
    const step_job job = {NULL, conc, species, boundary_mass, {true, stream}, false, false};
    RETURN_GUARDED(whole_step(solver, flow, job));
}

hadvppm_status hadvppm_start(hadvppm_solver *solver, const hadvppm_flow *flow, float *conc,
                             int32_t species, double *boundary_mass) {
    const step_job job = {NULL, conc, species, boundary_mass, ON_HOST, true, false};
    RETURN_GUARDED(start(solver, flow, job));
}

hadvppm_status hadvppm_wait(hadvppm_solver *solver) { RETURN_GUARDED(finish(solver)); }
