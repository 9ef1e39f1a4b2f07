#include "backend_list.h"
#include "bare_copies.h"
#include "benchmarks.h"
#include "pieces.h"
#include "transfer_columns.h"

static const column COLUMNS[] = {
    {"mode", "arrays", TEXT, 0},
    TIME_COLUMNS,
    {"ratio_to_cpu", "x CPU", 2, 1},
    {"cell_sweeps_per_second", "G cell-sweeps/s", 2, 1e-9},
    {"limit", "limit ", TEXT, 0},
    {"share_of_limit", "% of limit", 0, 100},
    SAME_BITS_COLUMN,
    TRANSFER_COLUMNS,
};

/* The GPU's options, and what bounds it. */
typedef struct {
    hadvppm_options options;
    step_limits limits;
} gpu_setting;

typedef struct {
    double cpu_seconds;
    bool same_bits;
} step_summary;

static step_summary report_steps(const char *key, const char *title, trial *t, gpu_setting gpu) {
    hadvppm_options cpu = gpu.options, in_turn = gpu.options;
    cpu.backend = "cpu";
    in_turn.flags |= HADVPPM_NO_OVERLAP;
    const struct {
        const char *mode;
        hadvppm_options options;
        trial_result (*run)(trial *, hadvppm_solver *);
        const char *limit;
        double limit_seconds;
    } rows[] = {
        {"CPU", cpu, run_on_host_arrays, "", NAN},
        {"pageable", gpu.options, run_on_host_arrays, "link", gpu.limits.transfer},
        {"pinned, no overlap", in_turn, run_on_pinned_arrays, "link", gpu.limits.transfer},
        {"pinned, overlap", gpu.options, run_on_pinned_arrays, "link", gpu.limits.transfer},
        {"device-resident", gpu.options, run_on_device_arrays, "memory", gpu.limits.memory},
    };
    report_table(key, title, COLUMNS, COUNT(COLUMNS));
    step_summary all = {.same_bits = true};
    for (size_t n = 0; n < COUNT(rows); n++) {
        hadvppm_solver *solver = open_solver(&t->step, rows[n].options);
        const trial_result result = rows[n].run(t, solver);
        close_solver(solver);
        const double seconds = result.time.best;
        const transfer_figures parts = n == 0 ? NO_TRANSFERS : TRANSFERS_IN(result.timings);
        all.cpu_seconds = n == 0 ? seconds : all.cpu_seconds;
        all.same_bits &= result.same_bits;
        report_row((cell[]){WORDS(rows[n].mode), TIME_CELLS(result.time),
                            NUMBER(all.cpu_seconds / seconds),
                            NUMBER(count_work(&t->step) / seconds), WORDS(rows[n].limit),
                            NUMBER(rows[n].limit_seconds / seconds), NUMBER(result.same_bits),
                            TRANSFER_CELLS(parts)});
    }
    return all;
}

static void report_device(const char *key, const hadvppm_solver *solver) {
    report_fact(key, "%s, %s", hadvppm_backend(solver), hadvppm_device_name(solver));
}

bool measure_transfers(const hadvppm_step_file *file, const arguments *given) {
    if (file && file->stage != HADVPPM_HORIZONTAL_ADVECTION)
        die("%s holds a stage that runs on the CPU, so it has no transfers", given->file);
    hadvppm_step_file step = file ? *file : make_standard_case(given->size, PLUMES);
    hadvppm_solver *card = open_gpu(&step, given);
    hadvppm_solver *cpu = open_solver(&step, options_of(&step, "cpu", given->threads));
    trial t = begin_with_reference(&step);
    describe_case(&step, given);
    report_device("device", card);
    report_device("cpu", cpu);
    close_solver(cpu);
    const gpu_setting gpu = {options_of(&step, hadvppm_backend(card), given->threads),
                             measure_bare_copies(card, &step)};
    const step_summary steps = report_steps("steps", "One step, best of several", &t, gpu);
    bool same_bits = compare_pieces(&t, gpu.options, steps.cpu_seconds) && steps.same_bits;
    end_trial(&t);
    if (!file) {
        free_standard_case(&step);
        step = make_standard_case(given->size, MOSTLY_ZERO);
        t = begin_with_reference(&step);
        same_bits &=
            report_steps("mostly_zero", "One step of a field that is 90% zero", &t, gpu).same_bits;
        end_trial(&t);
        free_standard_case(&step);
    }
    close_solver(card);
    return same_bits;
}
