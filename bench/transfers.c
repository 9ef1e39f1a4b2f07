#include "backend_list.h"
#include "bare_copies.h"
#include "benchmarks.h"
#include "pieces.h"
#include "report.h"

#include <math.h>

static const column COLUMNS[] = {
    {"mode", "arrays", TEXT, 0},
    TIME_COLUMNS,
    {"cell_sweeps_per_second", "G cell-sweeps/s", 2, 1e-9},
    {"upload_seconds", "up ms", 3, 1e3},
    {"kernel_seconds", "kernel ms", 3, 1e3},
    {"download_seconds", "down ms", 3, 1e3},
    {"transfer_share", "% transfers", 0, 100},
    {"limit", "limit ", TEXT, 0},
    {"share_of_limit", "% of limit", 0, 100},
    SAME_BITS_COLUMN,
};

/* The GPU's options, and what bounds it. */
typedef struct {
    hadvppm_options options;
    step_limits limits;
} gpu_setting;

static bool report_steps(const char *key, const char *title, trial *t, gpu_setting gpu) {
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
    bool same_bits = true;
    for (size_t n = 0; n < COUNT(rows); n++) {
        hadvppm_solver *solver = open_solver(&t->step, rows[n].options);
        const trial_result result = rows[n].run(t, solver);
        const hadvppm_timings none = {.upload = NAN, .kernels = NAN, .download = NAN};
        const hadvppm_timings timings = hadvppm_on_gpu(solver) ? result.timings : none;
        close_solver(solver);
        const double transfers = timings.upload + timings.download;
        same_bits &= result.same_bits;
        report_row((cell[]){WORDS(rows[n].mode), TIME_CELLS(result.time),
                            NUMBER(count_work(&t->step) / result.time.best), NUMBER(timings.upload),
                            NUMBER(timings.kernels), NUMBER(timings.download),
                            NUMBER(transfers / (transfers + timings.kernels)), WORDS(rows[n].limit),
                            NUMBER(rows[n].limit_seconds / result.time.best),
                            NUMBER(result.same_bits)});
    }
    return same_bits;
}

static trial begin_with_reference(const hadvppm_step_file *step) {
    trial t = begin_trial(step);
    hadvppm_solver *scalar = open_solver(step, options_of(step, "scalar", 0));
    make_reference(&t, scalar);
    close_solver(scalar);
    return t;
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
    bool same_bits = report_steps("steps", "One step, best of several", &t, gpu);
    same_bits &= compare_pieces(&t, gpu.options);
    end_trial(&t);
    if (!file) {
        free_standard_case(&step);
        step = make_standard_case(given->size, MOSTLY_ZERO);
        t = begin_with_reference(&step);
        same_bits &= report_steps("mostly_zero", "One step of a field that is 90% zero", &t, gpu);
        end_trial(&t);
        free_standard_case(&step);
    }
    close_solver(card);
    return same_bits;
}
