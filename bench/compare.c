#include "backend_list.h"
#include "benchmarks.h"
#include "report.h"
#include "trial.h"

static const struct {
    const char *key, *title, *rate_key, *rate_heading;
} TABLES[] = {
    [HADVPPM_HORIZONTAL_ADVECTION] = {"results", "Horizontal advection: one step, best of several",
                                      "cell_sweeps_per_second", "M cell-sweeps/s"},
    [HADVPPM_VERTICAL_ADVECTION] = {"vertical_advection", "Vertical advection", "cells_per_second",
                                    "      M cells/s"},
    [HADVPPM_DIFFUSION] = {"diffusion", "Diffusion and deposition", "cells_per_second",
                           "      M cells/s"},
};

/* It is short, since a newcomer waits for this benchmark. */
static const double BUDGET = 0.4;

static void begin_table(int32_t stage) {
    const column columns[] = {{"backend", "back end", TEXT, 0},
                              {"device", "runs on        ", TEXT, 0},
                              TIME_COLUMNS,
                              {TABLES[stage].rate_key, TABLES[stage].rate_heading, 0, 1e-6},
                              {"ratio_to_scalar", "x scalar", 2, 1},
                              SAME_BITS_COLUMN};
    report_table(TABLES[stage].key, TABLES[stage].title, columns, COUNT(columns));
}

static bool compare_stage(const hadvppm_step_file *step, const backend_list *all,
                          const arguments *given, bool first_table) {
    const bool gpu_takes_it = step->stage == HADVPPM_HORIZONTAL_ADVECTION;
    trial t = begin_trial(step);
    t.budget = BUDGET;
    bool same_bits = true;
    double scalar_seconds = 0;
    for (size_t n = 0; n < all->count; n++) {
        backend_entry which = all->each[n];
        if (which.on_gpu && !gpu_takes_it) {
            if (!given->backend)
                continue;
            which.asked = "cpu"; /* so that the row names what does the work */
        }
        hadvppm_solver *solver = open_entry(step, &which);
        const trial_result result = run_on_pinned_arrays(&t, solver);
        if (n == 0) { /* only now, so that a refused step leaves no half-made report */
            scalar_seconds = result.time.best;
            if (first_table)
                describe_case(step, given);
            begin_table(step->stage);
        }
        same_bits &= result.same_bits;
        report_row((cell[]){WORDS(hadvppm_backend(solver)), WORDS(hadvppm_device_name(solver)),
                            TIME_CELLS(result.time), NUMBER(count_work(step) / result.time.best),
                            NUMBER(scalar_seconds / result.time.best), NUMBER(result.same_bits)});
        close_solver(solver);
    }
    end_trial(&t);
    return same_bits;
}

bool compare_backends(const hadvppm_step_file *file, const arguments *given) {
    hadvppm_step_file step = file ? *file : make_standard_case(given->size, PLUMES);
    const backend_list all = list_backends(&step, given);
    bool same_bits = compare_stage(&step, &all, given, true);
    if (file)
        return same_bits;
    if (step.nz > 1) {
        add_vertical_advection(&step);
        same_bits &= compare_stage(&step, &all, given, false);
        add_diffusion(&step);
        same_bits &= compare_stage(&step, &all, given, false);
    }
    free_standard_case(&step);
    return same_bits;
}
