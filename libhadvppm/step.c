/* The horizontal step's calls. */
#include "arrays.h"
#include "fastest.h"
#include "flow.h"
#include "guarded.h"
#include "job.h"
#include "magnitude.h"
#include "tracers.h"

#include <string.h>

static const placement ON_HOST = {false, NULL};

static transport_job step_of(float *conc, int32_t species, double *boundary_mass, placement where) {
    return (transport_job){.op = HORIZONTAL_STEP,
                           .conc = conc,
                           .species = species,
                           .totals = boundary_mass,
                           .where = where};
}

/* A prepared flow's arrays count too, since the step reads them. */
static hadvppm_status check_arrays(hadvppm_solver *solver, const transport_job *job,
                                   const hadvppm_flow *flow) {
    const size_t cells = solver->grid.plane * solver->grid.nz, species = (size_t)job->species;
    const hadvppm_tracers tracers = job->tracers ? *job->tracers : (hadvppm_tracers){0};
    const size_t tracer_count = job->tracers ? (size_t)tracers.class_start[tracers.classes] : 0;
    const flow_fields *prepared = &solver->prepared;
    const named_array arrays[] = {
        NAMED_ARRAY("conc", job->conc, species * cells, WRITTEN),
        NAMED_ARRAY("boundary_mass", job->totals, species * MASSES_PER_SPECIES, WRITTEN),
        NAMED_ARRAY("the tracers' values", tracers.values, tracer_count * cells, WRITTEN),
        NAMED_ARRAY("the tracers' weight", tracers.weight, tracers.classes * species, READ),
        NAMED_ARRAY("class_start", tracers.class_start, tracers.classes + 1, READ),
        NAMED_ARRAY("u", flow ? flow->u : prepared->u, cells, READ),
        NAMED_ARRAY("v", flow ? flow->v : prepared->v, cells, READ),
        NAMED_ARRAY("depth", flow ? flow->depth : prepared->depth, cells, READ),
    };
    return hadvppm_check_arrays(solver, job, arrays, sizeof arrays / sizeof *arrays);
}

GUARDED hadvppm_status check_block(hadvppm_solver *solver, transport_job job, block_place block) {
    return check_magnitude(solver, &job, NULL, &block);
}

hadvppm_status hadvppm_check_unit_for_mpi(hadvppm_solver *solver, float *conc, int32_t species,
                                          block_place block) {
    RETURN_GUARDED(check_block(solver, step_of(conc, species, NULL, ON_HOST), block));
}

/* Checks the flow, which is NULL for the prepared one, and the job's arrays. */
static hadvppm_status check_step(hadvppm_solver *solver, const open_backend *worker,
                                 const hadvppm_flow *flow, const transport_job *job) {
    if (!flow) {
        RETURN_ON_FAILURE(hadvppm_check_halos(&solver->grid, &solver->prepared));
        RETURN_ON_FAILURE(check_arrays(solver, job, NULL));
        return check_magnitude(solver, job, NULL, NULL);
    }
    hadvppm_flow ours;
    RETURN_ON_FAILURE(hadvppm_read_flow(&solver->grid, flow, &ours));
    RETURN_ON_FAILURE(check_arrays(solver, job, &ours));
    RETURN_ON_FAILURE(hadvppm_accept_flow(solver, worker, &ours, job));
    /* This comes last, so that a GPU's first upload does not wait for it. */
    const hadvppm_status status = check_magnitude(solver, job, NULL, NULL);
    if (status != HADVPPM_OK && is_gpu(worker))
        worker->calls->abandon(worker->state);
    return status;
}

GUARDED hadvppm_status prepare(hadvppm_solver *solver, const hadvppm_flow *flow,
                               int32_t *substeps_used, placement where) {
    const transport_job job = step_of(NULL, 0, NULL, where);
    const open_backend *worker = NULL;
    hadvppm_status status = HADVPPM_OK;
    do {
        RETURN_ON_FAILURE(hadvppm_begin_job(solver, &job, &worker));
        REQUIRE_POINTER(flow);
        REQUIRE_ON_HOST(substeps_used);
        status = check_step(solver, worker, flow, &job);
    } while (hadvppm_retire_full_gpu(solver, status));
    RETURN_ON_FAILURE(status);
    const flow_fields accepted = solver->given;
    solver->given = solver->prepared; /* for its storage */
    solver->prepared = accepted;
    if (substeps_used)
        memcpy(substeps_used, accepted.substeps, solver->grid.nz * sizeof *substeps_used);
    return HADVPPM_OK;
}

static hadvppm_status try_step(hadvppm_solver *solver, const hadvppm_flow *flow,
                               transport_job job) {
    const open_backend *worker = NULL;
    job.flow = flow ? NULL : &solver->prepared;
    RETURN_ON_FAILURE(hadvppm_begin_job(solver, &job, &worker));
    if (!flow && !solver->prepared.serial)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "flow is a null pointer, and none is prepared; pass a flow, or call "
                            "hadvppm_prepare first");
    if (has_device_flow(&job) && !is_gpu(worker))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "only the CPU does this work, and the prepared flow is on the device; "
                            "pass a flow on the host");
    RETURN_ON_FAILURE(check_step(solver, worker, flow, &job));
    job.flow_is_new = flow != NULL;
    job.flow = flow ? &solver->given : &solver->prepared;
    return hadvppm_run_job(solver, worker, &job);
}

GUARDED hadvppm_status step(hadvppm_solver *solver, const hadvppm_flow *flow, transport_job job) {
    REQUIRE_POINTER(solver);
    const hadvppm_status status = try_step(solver, flow, job);
    return hadvppm_retire_full_gpu(solver, status) ? try_step(solver, flow, job) : status;
}

GUARDED hadvppm_status step_with_tracers(hadvppm_solver *solver, const hadvppm_flow *flow,
                                         transport_job job, const hadvppm_tracers *tracers) {
    hadvppm_tracers checked;
    if (tracers) {
        REQUIRE_POINTER(solver);
        RETURN_ON_FAILURE(hadvppm_accept_tracers(&solver->grid, job.species, tracers, &checked));
        job.tracers = checked.classes && checked.class_start[checked.classes] ? &checked : NULL;
    }
    return step(solver, flow, job);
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
    RETURN_GUARDED(step(solver, flow, step_of(conc, species, boundary_mass, ON_HOST)));
}

hadvppm_status hadvppm_step_with_tracers(hadvppm_solver *solver, const hadvppm_flow *flow,
                                         float *conc, int32_t species, double *boundary_mass,
                                         const hadvppm_tracers *tracers) {
    const transport_job job = step_of(conc, species, boundary_mass, ON_HOST);
    RETURN_GUARDED(step_with_tracers(solver, flow, job, tracers));
}

hadvppm_status hadvppm_step_device(hadvppm_solver *solver, const hadvppm_flow *flow, float *conc,
                                   int32_t species, double *boundary_mass, void *stream) {
    const placement on_device = {true, stream};
    RETURN_GUARDED(step(solver, flow, step_of(conc, species, boundary_mass, on_device)));
}

hadvppm_status hadvppm_start(hadvppm_solver *solver, const hadvppm_flow *flow, float *conc,
                             int32_t species, double *boundary_mass) {
    transport_job job = step_of(conc, species, boundary_mass, ON_HOST);
    job.in_background = true;
    RETURN_GUARDED(step(solver, flow, job));
}
