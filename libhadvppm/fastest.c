/* The back end `fastest`: a GPU and the CPU take turns at the caller's first steps, and the quicker
 * takes the rest. The GPU stays open, for pins and for arrays on the device. */
#include "fastest.h"

#include "common/sweep_order.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum { GPU, CPU, RUNNERS } runner;

/* A first step warms up. Even and odd steps go to both, since a model may alternate two arrays. */
static const runner TURNS[] = {GPU, GPU, CPU, CPU, GPU, CPU};
enum { TRIALS = sizeof TURNS / sizeof *TURNS };

typedef struct {
    backend calls;
    hadvppm_solver *solver;
    open_backend runners[RUNNERS];
    runner next, latest;
    int trials_done;
    double planes_swept;  /* by the started step, if it is a trial */
    double best[RUNNERS]; /* s for each plane swept */
} race;

static const open_backend *gpu_of(void *state) { return &((race *)state)->runners[GPU]; }

static const open_backend *runner_for(race *r, const flow_fields *flow, const transport_job *job) {
    r->latest = flow->on_device || job->where.on_device ? GPU : r->next;
    r->solver->chosen.names = r->runners[r->latest].names;
    return &r->runners[r->latest];
}

/* A card that many ranks share may have no room. Nothing has changed then, so the CPU goes on. */
static bool gpu_retires(race *r, hadvppm_status status, const flow_fields *flow,
                        const transport_job *job) {
    if (status != HADVPPM_NO_MEMORY || r->latest != GPU || flow->on_device || job->where.on_device)
        return false;
    r->next = CPU;
    r->trials_done = TRIALS;
    (void)snprintf(r->solver->reason, sizeof r->solver->reason, "%s was passed over: %s",
                   r->runners[GPU].names.backend, hadvppm_message());
    return true;
}

static hadvppm_status scan_flow(void *state, const flow_fields *flow, const transport_job *job,
                                row_min_max *rows) {
    hadvppm_status status = HADVPPM_OK;
    do {
        const open_backend *by = runner_for(state, flow, job);
        status = by->calls->scan_flow(by->state, flow, job, rows);
    } while (gpu_retires(state, status, flow, job));
    return status;
}

static hadvppm_status start(void *state, const transport_job *job) {
    race *r = state;
    hadvppm_status status = HADVPPM_OK;
    do {
        const open_backend *by = runner_for(r, job->flow, job);
        status = by->calls->start(by->state, job);
    } while (gpu_retires(r, status, job->flow, job));
    const bool is_trial = r->trials_done < TRIALS && !job->flow->on_device && !job->where.on_device;
    const int axes = sweeps_axis(job->flow->order, X_AXIS) + sweeps_axis(job->flow->order, Y_AXIS);
    r->planes_swept = 0;
    for (int32_t k = 0; is_trial && k < r->solver->grid.nz; k++)
        r->planes_swept += (double)job->flow->substeps[k] * axes * job->species;
    return status;
}

static void note_trial(race *r, double seconds) {
    r->best[r->latest] = fmin(r->best[r->latest], seconds / r->planes_swept);
    if (++r->trials_done < TRIALS) {
        r->next = TURNS[r->trials_done];
        return;
    }
    r->next = r->best[GPU] < r->best[CPU] ? GPU : CPU;
    const runner other = r->next == GPU ? CPU : GPU;
    /* Both times are for a step of the last one's size. */
    (void)snprintf(r->solver->reason, sizeof r->solver->reason,
                   "%s is the fastest: a step took %.3g ms, against %.3g ms on %s",
                   r->runners[r->next].names.backend, 1e3 * r->best[r->next] * r->planes_swept,
                   1e3 * r->best[other] * r->planes_swept, r->runners[other].names.backend);
}

static hadvppm_status finish(void *state, hadvppm_timings *timings, double *ended) {
    race *r = state;
    const open_backend *by = &r->runners[r->latest];
    RETURN_ON_FAILURE(by->calls->wait(by->state, timings, ended));
    if (r->planes_swept > 0)
        note_trial(r, *ended - r->solver->start_time);
    return HADVPPM_OK;
}

static void abandon(void *state) {
    if (((race *)state)->latest == GPU)
        gpu_of(state)->calls->abandon(gpu_of(state)->state);
}

/* The solver closes its spare CPU itself. */
static void destroy(void *state) {
    gpu_of(state)->calls->destroy(gpu_of(state)->state);
    free(state);
}

static hadvppm_status pin(void *state, const void *array, size_t bytes) {
    return gpu_of(state)->calls->pin(gpu_of(state)->state, array, bytes);
}

static hadvppm_status unpin(void *state, const void *array) {
    return gpu_of(state)->calls->unpin(gpu_of(state)->state, array);
}

static hadvppm_status allocate(void *state, size_t bytes, void **memory) {
    return gpu_of(state)->calls->alloc(gpu_of(state)->state, bytes, memory);
}

static hadvppm_status release(void *state, void *memory) {
    return gpu_of(state)->calls->free(gpu_of(state)->state, memory);
}

static hadvppm_status copy(void *state, const hadvppm_copy *copies, int count) {
    return gpu_of(state)->calls->copy(gpu_of(state)->state, copies, count);
}

hadvppm_status hadvppm_begin_race(hadvppm_solver *solver) {
    race *r = malloc(sizeof *r);
    if (!r)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for the back end fastest");
    *r = (race){.solver = solver,
                .runners = {solver->chosen, solver->spare_cpu},
                .best = {INFINITY, INFINITY}};
    /* By position, so that the compiler tells of a call that is missing. */
    r->calls = (backend){NULL,      destroy, solver->chosen.calls->takes,
                         scan_flow, start,   finish,
                         pin,       unpin,   abandon,
                         allocate,  release, copy};
    solver->chosen.calls = &r->calls;
    solver->chosen.state = r;
    (void)snprintf(solver->reason, sizeof solver->reason,
                   "%s and %s are being timed on the first %d steps", r->runners[GPU].names.backend,
                   r->runners[CPU].names.backend, TRIALS);
    return HADVPPM_OK;
}
