/* Times one step again and again from the same start, and checks its result. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "replay.h"
#include "timing.h"

typedef struct trial trial;
typedef hadvppm_status trial_call(hadvppm_solver *solver, const trial *t);

struct trial {
    hadvppm_step_file step;
    /* What is timed. It writes into out, and is the step's own call unless replaced. */
    trial_call *call;
    double budget; /* s, for each solver */
    const float *extra_field_start;
    size_t extra_field_cells;
    outputs out;
    outputs first; /* the reference, when the step has no stored result */
};

typedef struct {
    timing time;
    hadvppm_timings timings;
    bool same_bits;
} trial_result;

/* Unless the step has a stored result, the first timed result becomes the reference. */
trial begin_trial(const hadvppm_step_file *step);
/* Here the reference comes from one untimed step of scalar, on all threads. */
trial begin_with_reference(const hadvppm_step_file *step);
/* Adds another array that the call changes, with its values at the start. */
void add_extra_field(trial *t, const float *start, size_t cells);
void end_trial(trial *t);

trial_result run_on_host_arrays(trial *t, hadvppm_solver *solver);
/* Times the first few species, and extrapolates. The trial must have its reference. */
trial_result run_on_a_sample(trial *t, hadvppm_solver *solver);
/* Pins the flow and conc, which stay pinned until the solver is closed. */
trial_result run_on_pinned_arrays(trial *t, hadvppm_solver *solver);
trial_result run_on_device_arrays(trial *t, hadvppm_solver *solver);

void *device_memory(hadvppm_solver *solver, size_t bytes);

#endif
