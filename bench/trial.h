/* Times one step again and again from the same start, and checks its result. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "replay.h"

typedef struct {
    hadvppm_step_file step; /* with a result, once there is one to compare with */
    float *conc, *own_result;
    double *mass, *own_mass;
} trial;

typedef struct {
    double seconds;
    hadvppm_timings timings;
    bool same_bits;
} trial_result;

trial begin_trial(const hadvppm_step_file *step);
void end_trial(trial *t);

/* NULL if the back end is absent and not required. */
hadvppm_solver *open_solver(const hadvppm_step_file *step, hadvppm_options options, bool required);

/* When the step has no stored result, the first run's becomes the reference. */
trial_result run_on_host_arrays(trial *t, hadvppm_solver *solver);
trial_result run_on_device_arrays(trial *t, hadvppm_solver *solver);

/* Dies with the library's message at a failure. */
void require_ok(hadvppm_status status);

void *device_memory(hadvppm_solver *solver, size_t bytes);

#endif
