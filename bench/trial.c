#include "trial.h"

#include "backend_list.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

static const double USUAL_BUDGET = 1.5;
enum { STEPS_TO_CHOOSE = 6, SAMPLED_SPECIES = 8 };

static hadvppm_status call_stage(hadvppm_solver *solver, const trial *t) {
    return replay(solver, &t->step, t->out);
}

trial begin_trial(const hadvppm_step_file *step) {
    trial t = {.step = *step,
               .call = call_stage,
               .budget = USUAL_BUDGET,
               .out.conc = allocate_or_die(conc_cells(step), sizeof(float)),
               .out.mass = allocate_or_die(count_masses(step), sizeof(double))};
    if (step->deposited)
        add_extra_field(&t, step->deposited, plane_cells(step) * step->deposition_planes);
    return t;
}

void add_extra_field(trial *t, const float *start, size_t cells) {
    t->extra_field_start = start;
    t->extra_field_cells = cells;
    t->out.extra_field = allocate_or_die(cells, sizeof(float));
}

static void free_outputs(outputs out) {
    free(out.conc);
    free(out.extra_field);
    free(out.mass);
}

void end_trial(trial *t) {
    free_outputs(t->out);
    free_outputs(t->first);
}

static bool matches(const trial *t, const float *conc, const float *extra_field,
                    const double *mass) {
    return !count_differences(t->out.conc, conc, conc_cells(&t->step)) &&
           (!extra_field ||
            !count_differences(t->out.extra_field, extra_field, t->extra_field_cells)) &&
           (!mass || sums_agree(t->out.mass, mass, count_masses(&t->step)));
}

static void *duplicate(const void *array, size_t count, size_t size) {
    return array ? memcpy(allocate_or_die(count, size), array, count * size) : NULL;
}

static bool matches_reference(trial *t) {
    const hadvppm_step_file *step = &t->step;
    if (step->result)
        return matches(t, step->result, step->deposited_result, stored_masses(step));
    if (!t->first.conc)
        t->first = (outputs){.conc = duplicate(t->out.conc, conc_cells(step), sizeof(float)),
                             .extra_field =
                                 duplicate(t->out.extra_field, t->extra_field_cells, sizeof(float)),
                             .mass = duplicate(t->out.mass, count_masses(step), sizeof(double))};
    return matches(t, t->first.conc, t->first.extra_field, t->first.mass);
}

static void copy(hadvppm_solver *solver, void *to, const void *from, size_t bytes) {
    const hadvppm_copy one = {sizeof one, to, from, bytes};
    require_ok(hadvppm_device_copy(solver, &one, NULL));
}

/* A step's arrays on a GPU. */
typedef struct {
    hadvppm_flow flow;
    float *conc;
} resident;

static void start_over(const trial *t, hadvppm_solver *solver, const resident *on_device) {
    const size_t bytes = conc_cells(&t->step) * sizeof(float);
    if (on_device)
        copy(solver, on_device->conc, t->step.conc, bytes);
    else
        memcpy(t->out.conc, t->step.conc, bytes);
    if (t->out.extra_field)
        memcpy(t->out.extra_field, t->extra_field_start, t->extra_field_cells * sizeof(float));
    memset(t->out.mass, 0, count_masses(&t->step) * sizeof(double));
}

static double time_one_run(const trial *t, hadvppm_solver *solver, const resident *on_device) {
    start_over(t, solver, on_device);
    flush_subnormals(t->step.flush_to_zero);
    const double start = now();
    const hadvppm_status status =
        on_device ? hadvppm_step_device(solver, &on_device->flow, on_device->conc, t->step.species,
                                        t->out.mass, NULL)
                  : t->call(solver, t);
    const double seconds = now() - start;
    flush_subnormals(false);
    require_ok(status);
    return seconds;
}

trial begin_with_reference(const hadvppm_step_file *step) {
    trial t = begin_trial(step);
    hadvppm_solver *scalar = open_solver(step, options_of(step, "scalar", 0));
    show_progress("making the reference");
    time_one_run(&t, scalar, NULL);
    matches_reference(&t);
    close_solver(scalar);
    return t;
}

/* Only fastest is on a GPU with a reason. Its first steps try both the GPU and the CPU. */
static void let_fastest_choose(const trial *t, hadvppm_solver *solver) {
    if (hadvppm_on_gpu(solver) && *hadvppm_backend_reason(solver))
        for (int step = 0; step < STEPS_TO_CHOOSE; step++)
            time_one_run(t, solver, NULL);
}

static trial_result run(trial *t, hadvppm_solver *solver, const resident *on_device) {
    trial_result result = {.timings.size = sizeof result.timings};
    if (!on_device)
        let_fastest_choose(t, solver);
    const double began = now(), cpu_began = cpu_seconds();
    bool used_gpu = false;
    runs all = begin_runs(t->budget);
    while (wants_more(&all)) {
        show_progress("%s on %s: run %d", hadvppm_backend(solver), hadvppm_device_name(solver),
                      all.count + 1);
        const double seconds = time_one_run(t, solver, on_device);
        used_gpu |= hadvppm_on_gpu(solver);
        if (note_run(&all, seconds))
            require_ok(hadvppm_last_timings(solver, &result.timings));
    }
    if (!used_gpu)
        note_busy_work(now() - began, cpu_seconds() - cpu_began);
    if (on_device)
        copy(solver, t->out.conc, on_device->conc, conc_cells(&t->step) * sizeof(float));
    result.time = end_runs(&all);
    result.same_bits = matches_reference(t);
    return result;
}

trial_result run_on_host_arrays(trial *t, hadvppm_solver *solver) { return run(t, solver, NULL); }

trial_result run_on_a_sample(trial *t, hadvppm_solver *solver) {
    const int32_t species = t->step.species;
    if (species <= SAMPLED_SPECIES)
        return run(t, solver, NULL);
    /* Two samples tell the cost of a species from that of the flow, which is paid only once. */
    t->step.species = 1;
    const double one = run(t, solver, NULL).time.best;
    t->step.species = SAMPLED_SPECIES;
    trial_result result = run(t, solver, NULL);
    t->step.species = species;
    const double each = (result.time.best - one) / (SAMPLED_SPECIES - 1);
    result.time.best += each > 0 ? each * (species - SAMPLED_SPECIES) : 0;
    return result;
}

trial_result run_on_pinned_arrays(trial *t, hadvppm_solver *solver) {
    const float *fields[] = {t->step.u, t->step.v, t->step.depth};
    for (size_t n = 0; n < COUNT(fields); n++)
        if (fields[n])
            require_ok(hadvppm_pin(solver, fields[n], field_cells(&t->step) * sizeof(float)));
    require_ok(hadvppm_pin(solver, t->out.conc, conc_cells(&t->step) * sizeof(float)));
    return run(t, solver, NULL);
}

void *device_memory(hadvppm_solver *solver, size_t bytes) {
    void *memory;
    require_ok(hadvppm_device_alloc(solver, bytes, &memory));
    return memory;
}

trial_result run_on_device_arrays(trial *t, hadvppm_solver *solver) {
    const size_t cells = field_cells(&t->step), bytes = cells * sizeof(float);
    resident on_device = {.flow = flow_of(&t->step)};
    const float **arrays[] = {&on_device.flow.u, &on_device.flow.v, &on_device.flow.depth};
    float *fields = device_memory(solver, bytes * (COUNT(arrays) + (size_t)t->step.species));
    for (size_t n = 0; n < COUNT(arrays); n++)
        if (*arrays[n]) {
            copy(solver, fields + n * cells, *arrays[n], bytes);
            *arrays[n] = fields + n * cells;
        }
    on_device.conc = fields + COUNT(arrays) * cells;
    const trial_result result = run(t, solver, &on_device);
    require_ok(hadvppm_device_free(solver, fields));
    return result;
}
