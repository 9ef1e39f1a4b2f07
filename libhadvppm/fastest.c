/* A GPU and the CPU take turns at the caller's first steps, and the quicker takes the rest. The GPU
 * stays open, for pins and for arrays on the device. */
#include "fastest.h"

#include "common/sweep_order.h"

#include <math.h>
#include <stdio.h>

/* A first step warms up. Even and odd steps go to both, since a model may alternate two arrays. */
static const bool GPUS_TURN[] = {true, true, false, false, true, false};
enum { TRIALS = sizeof GPUS_TURN / sizeof *GPUS_TURN };

static const open_backend *runner(const hadvppm_solver *solver, bool gpu) {
    return gpu ? &solver->chosen : &solver->spare_cpu;
}

void hadvppm_begin_race(hadvppm_solver *solver) {
    solver->race = (backend_race){
        .next = runner(solver, GPUS_TURN[0]), .best_on_gpu = INFINITY, .best_on_cpu = INFINITY};
    (void)snprintf(solver->reason, sizeof solver->reason,
                   "%s and %s are being timed on the first %d steps", solver->chosen.names.backend,
                   solver->spare_cpu.names.backend, TRIALS);
}

const open_backend *hadvppm_route_job(hadvppm_solver *solver, const transport_job *job) {
    backend_race *race = &solver->race;
    race->either_could_run = race->next && !job->where.on_device && !has_device_flow(job);
    solver->in_use = race->either_could_run ? race->next : &solver->chosen;
    return solver->in_use;
}

void hadvppm_begin_trial(hadvppm_solver *solver, const transport_job *job) {
    backend_race *race = &solver->race;
    race->planes_swept = 0;
    if (!race->either_could_run || race->trials_done == TRIALS)
        return;
    const int axes = sweeps_axis(job->flow->order, X_AXIS) + sweeps_axis(job->flow->order, Y_AXIS);
    for (int32_t k = 0; k < solver->grid.nz; k++)
        race->planes_swept += (double)job->flow->substeps[k] * axes * job->species;
}

void hadvppm_end_trial(hadvppm_solver *solver, double seconds) {
    backend_race *race = &solver->race;
    if (race->planes_swept == 0)
        return;
    double *best = is_gpu(race->next) ? &race->best_on_gpu : &race->best_on_cpu;
    *best = fmin(*best, seconds / race->planes_swept);
    if (++race->trials_done < TRIALS) {
        race->next = runner(solver, GPUS_TURN[race->trials_done]);
        return;
    }
    const bool gpu_wins = race->best_on_gpu < race->best_on_cpu;
    race->next = runner(solver, gpu_wins);
    /* Both times are for a step of the last one's size. */
    const double to_ms = 1e3 * race->planes_swept;
    (void)snprintf(solver->reason, sizeof solver->reason,
                   "%s is the fastest: a step took %.3g ms, against %.3g ms on %s",
                   race->next->names.backend, to_ms * fmin(race->best_on_gpu, race->best_on_cpu),
                   to_ms * fmax(race->best_on_gpu, race->best_on_cpu),
                   runner(solver, !gpu_wins)->names.backend);
}

bool hadvppm_retire_full_gpu(hadvppm_solver *solver, hadvppm_status status) {
    if (status != HADVPPM_NO_MEMORY || !solver->race.either_could_run || !is_gpu(solver->race.next))
        return false;
    solver->race.next = &solver->spare_cpu;
    solver->race.trials_done = TRIALS;
    (void)snprintf(solver->reason, sizeof solver->reason, "%s was passed over: %s",
                   solver->chosen.names.backend, hadvppm_message());
    return true;
}
