#include "benchmarks.h"
#include "report.h"
#include "trial.h"

#include <string.h>

static const column COLUMNS[] = {
    {"backend", "back end", TEXT, 0},        {"device", "runs on        ", TEXT, 0},
    {"seconds_per_step", "ms/step", 3, 1e3}, {"cell_sweeps_per_second", "M cell-sweeps/s", 0, 1e-6},
    {"ratio_to_scalar", "x scalar", 2, 1},   {"same_bits", "same bits", FLAG, 0},
};

enum { MOST_SOLVERS = 2 + COUNT(VECTOR_BACKENDS) + COUNT(GPU_BACKENDS) };

typedef struct {
    hadvppm_solver *solvers[MOST_SOLVERS];
    size_t count;
} line_up;

/* Leaves out one that is absent, or the same as one before it. */
static void enter(line_up *all, hadvppm_solver *solver) {
    for (size_t n = 0; solver && n < all->count; n++)
        if (!strcmp(hadvppm_backend(solver), hadvppm_backend(all->solvers[n])) &&
            !strcmp(hadvppm_device_name(solver), hadvppm_device_name(all->solvers[n]))) {
            hadvppm_finalize(solver);
            return;
        }
    if (solver)
        all->solvers[all->count++] = solver;
}

/* scalar comes first. */
static line_up open_solvers(const hadvppm_step_file *step, const arguments *given) {
    const int32_t threads = given->threads ? given->threads : 1;
    line_up all = {0};
    enter(&all, open_solver(step, options_of(step, "scalar", threads), true));
    if (given->backend) {
        enter(&all, open_solver(step, options_of(step, given->backend, threads), true));
        return all;
    }
    for (size_t n = 0; n < COUNT(VECTOR_BACKENDS); n++)
        enter(&all, open_solver(step, options_of(step, VECTOR_BACKENDS[n], threads), false));
    enter(&all, open_solver(step, options_of(step, "cpu", given->threads), true));
    for (size_t n = 0; n < COUNT(GPU_BACKENDS); n++)
        enter(&all, open_solver(step, options_of(step, GPU_BACKENDS[n], given->threads), false));
    return all;
}

/* A bad flow is reported before any table begins. */
static void check_flow(hadvppm_solver *solver, const hadvppm_step_file *step) {
    const hadvppm_flow flow = flow_of(step);
    flush_subnormals(step->flush_to_zero);
    require_ok(hadvppm_prepare(solver, &flow, NULL));
    flush_subnormals(false);
}

bool compare_backends(const hadvppm_step_file *step, const arguments *given) {
    const line_up all = open_solvers(step, given);
    check_flow(all.solvers[0], step);
    trial t = begin_trial(step);
    describe_case(step, given);
    report_table("results", "One step, best of several", COLUMNS, COUNT(COLUMNS));
    bool same_bits = true;
    double scalar_seconds = 0;
    for (size_t n = 0; n < all.count; n++) {
        hadvppm_solver *solver = all.solvers[n];
        require_ok(hadvppm_pin(solver, t.conc, conc_cells(step) * sizeof(float)));
        const trial_result result = run_on_host_arrays(&t, solver);
        if (n == 0)
            scalar_seconds = result.seconds;
        same_bits &= result.same_bits;
        report_row((cell[]){WORDS(hadvppm_backend(solver)), WORDS(hadvppm_device_name(solver)),
                            NUMBER(result.seconds),
                            NUMBER(count_cell_sweeps(step) / result.seconds),
                            NUMBER(scalar_seconds / result.seconds), NUMBER(result.same_bits)});
        hadvppm_finalize(solver);
    }
    end_trial(&t);
    return same_bits;
}
