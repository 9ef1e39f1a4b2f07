#include "job.h"

#include "backend_choice.h"
#include "common/clock.h"
#include "fastest.h"
#include "gpu_loader.h"
#include "guarded.h"

#include <string.h>

hadvppm_status hadvppm_check_fields(const checked_grid *grid, const char *name, const float *fields,
                                    const char *count_name, int64_t count) {
    if (count < 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is %lld; it cannot be negative", count_name,
                            (long long)count);
    if ((size_t)count > PTRDIFF_MAX / sizeof *fields / grid->plane / (size_t)grid->nz)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "%lld %s of %d x %d x %d cells are too large: their size overflows",
                            (long long)count, count_name, grid->nx, grid->ny, grid->nz);
    if (count > 0 && !fields)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is a null pointer", name);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_begin_job(hadvppm_solver *solver, const transport_job *job,
                                 const open_backend **worker) {
    const char *gpu_call = job->where.on_device ? "a call with arrays on the device" : NULL;
    RETURN_ON_FAILURE(hadvppm_check_ready(solver, gpu_call));
    solver->start_time = monotonic_seconds();
    RETURN_ON_FAILURE(
        hadvppm_check_fields(&solver->grid, "conc", job->conc, "species", job->species));
    if (solver->chosen.calls->takes(job)) {
        *worker = hadvppm_route_job(solver, job);
        return HADVPPM_OK;
    }
    solver->race.either_could_run = false;
    if (gpu_call)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "only the CPU does this work; give it arrays on the host");
    *worker = &solver->spare_cpu;
    return solver->spare_cpu.calls ? HADVPPM_OK : hadvppm_open_cpu(solver, &solver->spare_cpu);
}

GUARDED hadvppm_status finish(hadvppm_solver *solver) {
    REQUIRE_POINTER(solver);
    const open_backend *worker = solver->busy;
    if (!worker)
        return HADVPPM_OK;
    if (is_gpu(worker))
        RETURN_ON_FAILURE(hadvppm_refuse_forked_child(HADVPPM_DEVICE_ERROR));
    solver->busy = NULL;
    hadvppm_timings timings = {0};
    double ended = 0;
    RETURN_ON_FAILURE(note_status(solver, worker->calls->wait(worker->state, &timings, &ended)));
    timings.wall = ended - solver->start_time;
    memcpy(timings.backend, worker->names.backend, sizeof timings.backend);
    solver->timings = timings;
    hadvppm_end_trial(solver, timings.wall);
    return HADVPPM_OK;
}

/* A profile of a GPU solver names the CPU's work too, which would otherwise be a gap in it. */
static hadvppm_status start(const hadvppm_solver *solver, const open_backend *worker,
                            const transport_job *job) {
    if (worker == &solver->chosen)
        return worker->calls->start(worker->state, job);
    solver->chosen.calls->push_range(job->op == VERTICAL_ADVECTION ? "hadvppm vertical advection"
                                     : job->op == DIFFUSION        ? "hadvppm diffusion"
                                                                   : "hadvppm step on the CPU");
    const hadvppm_status status = worker->calls->start(worker->state, job);
    solver->chosen.calls->pop_range();
    return status;
}

hadvppm_status hadvppm_run_job(hadvppm_solver *solver, const open_backend *worker,
                               const transport_job *job) {
    hadvppm_begin_trial(solver, job);
    RETURN_ON_FAILURE(note_status(solver, start(solver, worker, job)));
    solver->busy = worker;
    return job->in_background ? HADVPPM_OK : finish(solver);
}

hadvppm_status hadvppm_wait(hadvppm_solver *solver) { RETURN_GUARDED(finish(solver)); }
