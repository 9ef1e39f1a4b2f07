#include "trial.h"

#include "report.h"
#include "timing.h"

#include <stdlib.h>
#include <string.h>

static const double SECONDS_PER_TRIAL = 1.5;

void require_ok(hadvppm_status status) {
    if (status != HADVPPM_OK)
        die("%s", hadvppm_last_error());
}

trial begin_trial(const hadvppm_step_file *step) {
    return (trial){.step = *step,
                   .conc = allocate_or_die(conc_cells(step), sizeof(float)),
                   .mass = allocate_or_die((size_t)step->species * MASSES, sizeof(double))};
}

void end_trial(trial *t) {
    free(t->conc);
    free(t->mass);
    free(t->own_result);
    free(t->own_mass);
}

hadvppm_solver *open_solver(const hadvppm_step_file *step, hadvppm_options options, bool required) {
    const hadvppm_grid grid = grid_of(step);
    hadvppm_solver *solver;
    const hadvppm_status status = hadvppm_init(&solver, &grid, &options);
    if (status != HADVPPM_NO_BACKEND || required)
        require_ok(status);
    return solver;
}

static bool matches_reference(trial *t) {
    const size_t cells = conc_cells(&t->step), masses = (size_t)t->step.species * MASSES;
    if (!t->step.result) {
        t->own_result = allocate_or_die(cells, sizeof(float));
        t->own_mass = allocate_or_die(masses, sizeof(double));
        t->step.result = memcpy(t->own_result, t->conc, cells * sizeof(float));
        t->step.boundary_mass = memcpy(t->own_mass, t->mass, masses * sizeof(double));
    }
    return count_differences(t->conc, t->step.result, cells) == 0 &&
           masses_agree(t->mass, t->step.boundary_mass, t->step.species);
}

static void copy(hadvppm_solver *solver, void *to, const void *from, size_t bytes) {
    const hadvppm_copy one = {sizeof one, to, from, bytes};
    require_ok(hadvppm_device_copy(solver, &one, NULL));
}

/* on_device is conc's place there, or NULL. */
static trial_result run(trial *t, hadvppm_solver *solver, hadvppm_flow flow, float *on_device) {
    const size_t bytes = conc_cells(&t->step) * sizeof(float);
    trial_result result = {.timings.size = sizeof result.timings};
    best_time time = best_within(SECONDS_PER_TRIAL);
    const double began = now();
    while (wants_more(&time)) {
        show_progress("%s on %s: run %d", hadvppm_backend(solver), hadvppm_device_name(solver),
                      time.runs + 1);
        if (on_device)
            copy(solver, on_device, t->step.conc, bytes);
        else
            memcpy(t->conc, t->step.conc, bytes);
        flush_subnormals(t->step.flush_to_zero);
        const double start = now();
        const hadvppm_status status =
            on_device
                ? hadvppm_step_device(solver, &flow, on_device, t->step.species, t->mass, NULL)
                : hadvppm_step(solver, &flow, t->conc, t->step.species, t->mass);
        const double seconds = now() - start;
        flush_subnormals(false);
        require_ok(status);
        if (note_run(&time, seconds))
            require_ok(hadvppm_last_timings(solver, &result.timings));
        time.spent = now() - began; /* with the copies */
    }
    if (on_device)
        copy(solver, t->conc, on_device, bytes);
    result.seconds = time.best;
    result.same_bits = matches_reference(t);
    return result;
}

trial_result run_on_host_arrays(trial *t, hadvppm_solver *solver) {
    return run(t, solver, flow_of(&t->step), NULL);
}

void *device_memory(hadvppm_solver *solver, size_t bytes) {
    void *memory;
    require_ok(hadvppm_device_alloc(solver, bytes, &memory));
    return memory;
}

trial_result run_on_device_arrays(trial *t, hadvppm_solver *solver) {
    const size_t cells = field_cells(&t->step), bytes = cells * sizeof(float);
    float *fields = device_memory(solver, bytes * (3 + (size_t)t->step.species));
    hadvppm_flow flow = flow_of(&t->step);
    const float **arrays[] = {&flow.u, &flow.v, &flow.depth};
    for (size_t n = 0; n < COUNT(arrays); n++) {
        copy(solver, fields + n * cells, *arrays[n], bytes);
        *arrays[n] = fields + n * cells;
    }
    const trial_result result = run(t, solver, flow, fields + COUNT(arrays) * cells);
    require_ok(hadvppm_device_free(solver, fields));
    return result;
}
