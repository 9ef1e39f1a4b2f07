#include "benchmarks.h"
#include "report.h"
#include "timing.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const column LINK_COLUMNS[] = {
    {"memory", "host memory", TEXT, 0},    {"bytes", "      KiB", 2, 1.0 / 1024},
    {"up_seconds", "    up us", 1, 1e6},   {"up_bytes_per_second", "GB/s", 2, 1e-9},
    {"down_seconds", "  down us", 1, 1e6}, {"down_bytes_per_second", "GB/s", 2, 1e-9},
    {"both_seconds", "  both us", 1, 1e6}, {"both_bytes_per_second", "GB/s", 2, 1e-9},
};

static const column STEP_COLUMNS[] = {
    {"mode", "arrays", TEXT, 0},
    {"seconds_per_step", "ms/step", 3, 1e3},
    {"cell_sweeps_per_second", "G cell-sweeps/s", 2, 1e-9},
    {"upload_seconds", "up ms", 3, 1e3},
    {"kernel_seconds", "kernel ms", 3, 1e3},
    {"download_seconds", "down ms", 3, 1e3},
    {"transfer_share", "% transfers", 0, 100},
    {"limit", "limit ", TEXT, 0},
    {"share_of_limit", "% of limit", 0, 100},
    {"same_bits", "same bits", FLAG, 0},
};

enum { SMALLEST_COPY = 256, COPY_GROWTH = 16 };

/* Room for bare copies as large as the step's: [0] for going up, [1] for coming down. */
typedef struct {
    hadvppm_solver *solver;
    char *host[2], *device[2];
    size_t bytes;
} link_rig;

static double time_copies(hadvppm_solver *solver, hadvppm_copy first, const hadvppm_copy *second) {
    best_time time = best_within(0.1);
    while (wants_more(&time)) {
        const double start = now();
        require_ok(hadvppm_device_copy(solver, &first, second));
        note_run(&time, now() - start);
    }
    return time.best;
}

static hadvppm_copy upload(const link_rig *rig, size_t bytes) {
    return (hadvppm_copy){sizeof(hadvppm_copy), rig->device[0], rig->host[0], bytes};
}

static hadvppm_copy download(const link_rig *rig, size_t bytes) {
    return (hadvppm_copy){sizeof(hadvppm_copy), rig->host[1], rig->device[1], bytes};
}

static double time_both_ways(const link_rig *rig, size_t up, size_t down) {
    const hadvppm_copy second = download(rig, down);
    return time_copies(rig->solver, upload(rig, up), &second);
}

static void report_link(const link_rig *rig, const char *memory) {
    for (size_t next = SMALLEST_COPY; next / COPY_GROWTH < rig->bytes; next *= COPY_GROWTH) {
        const size_t bytes = next < rig->bytes ? next : rig->bytes;
        show_progress("copying %zu %s bytes", bytes, memory);
        const double up = time_copies(rig->solver, upload(rig, bytes), NULL);
        const double down = time_copies(rig->solver, download(rig, bytes), NULL);
        const double both = time_both_ways(rig, bytes, bytes), size = (double)bytes;
        report_row((cell[]){WORDS(memory), NUMBER(size), NUMBER(up), NUMBER(size / up),
                            NUMBER(down), NUMBER(size / down), NUMBER(both),
                            NUMBER(2 * size / both)});
    }
}

/* The least time for a step's bytes. */
typedef struct {
    double link, memory;
} step_limits;

static step_limits measure_link(hadvppm_solver *solver, const hadvppm_step_file *step) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), down = conc_cells(step) * sizeof(float);
    const size_t up = down + 3 * field_cells(step) * sizeof(float);
    /* Whole pages, so that every byte can be pinned. */
    link_rig rig = {.solver = solver, .bytes = (up + page - 1) / page * page};
    char *block = allocate_or_die(2 * rig.bytes + page, 1);
    for (int n = 0; n < 2; n++) {
        rig.host[n] = block + (page - (uintptr_t)block % page) + n * rig.bytes;
        rig.device[n] = device_memory(solver, rig.bytes);
        memset(rig.host[n], 1, rig.bytes);
    }
    report_table("link", "Bare copies (the smallest shows the latency)", LINK_COLUMNS,
                 COUNT(LINK_COLUMNS));
    report_link(&rig, "pageable");
    require_ok(hadvppm_pin(solver, rig.host[0], 2 * rig.bytes));
    report_link(&rig, "pinned");
    const hadvppm_copy within = {sizeof within, rig.device[1], rig.device[0], down};
    /* Each of the two sweeps reads and writes conc once. */
    const step_limits limits = {time_both_ways(&rig, up, down),
                                2 * time_copies(solver, within, NULL)};
    require_ok(hadvppm_unpin(solver, rig.host[0]));
    for (int n = 0; n < 2; n++)
        require_ok(hadvppm_device_free(solver, rig.device[n]));
    free(block);
    return limits;
}

static bool report_step(const char *mode, const trial *t, trial_result result, const char *limit,
                        double limit_seconds) {
    const hadvppm_timings *spent = &result.timings;
    const double transfers = spent->upload + spent->download;
    report_row((cell[]){WORDS(mode), NUMBER(result.seconds),
                        NUMBER(count_cell_sweeps(&t->step) / result.seconds), NUMBER(spent->upload),
                        NUMBER(spent->kernels), NUMBER(spent->download),
                        NUMBER(transfers / (transfers + spent->kernels)), WORDS(limit),
                        NUMBER(limit_seconds / result.seconds), NUMBER(result.same_bits)});
    return result.same_bits;
}

static trial_result run_pinned(trial *t, hadvppm_options options) {
    hadvppm_solver *solver = open_solver(&t->step, options, true);
    const float *fields[] = {t->step.u, t->step.v, t->step.depth};
    for (size_t n = 0; n < COUNT(fields); n++)
        require_ok(hadvppm_pin(solver, fields[n], field_cells(&t->step) * sizeof(float)));
    require_ok(hadvppm_pin(solver, t->conc, conc_cells(&t->step) * sizeof(float)));
    const trial_result result = run_on_host_arrays(t, solver);
    hadvppm_finalize(solver);
    return result;
}

static hadvppm_solver *open_gpu(const hadvppm_step_file *step, const arguments *given) {
    char reasons[2048] = "";
    for (size_t n = 0; n < COUNT(GPU_BACKENDS); n++) {
        const char *name = given->backend ? given->backend : GPU_BACKENDS[n];
        hadvppm_solver *solver =
            open_solver(step, options_of(step, name, given->threads), given->backend);
        if (hadvppm_on_gpu(solver))
            return solver;
        if (solver)
            die("--transfers needs a GPU, and back end %s runs on the CPU", name);
        const size_t used = strlen(reasons);
        (void)snprintf(reasons + used, sizeof reasons - used, "\n  %s", hadvppm_last_error());
    }
    die("--transfers found no GPU:%s", reasons);
}

bool measure_transfers(const hadvppm_step_file *step, const arguments *given) {
    hadvppm_solver *gpu = open_gpu(step, given);
    trial t = begin_trial(step);
    if (!step->result) {
        hadvppm_solver *scalar = open_solver(step, options_of(step, "scalar", 0), true);
        run_on_host_arrays(&t, scalar);
        hadvppm_finalize(scalar);
    }
    describe_case(step, given);
    report_fact("device", "%s, %s", hadvppm_backend(gpu), hadvppm_device_name(gpu));
    const step_limits limits = measure_link(gpu, step);

    const hadvppm_options overlapped = options_of(step, hadvppm_backend(gpu), given->threads);
    hadvppm_options in_turn = overlapped;
    in_turn.flags = HADVPPM_NO_OVERLAP;
    report_table("steps", "One step, best of several", STEP_COLUMNS, COUNT(STEP_COLUMNS));
    bool same = report_step("pageable", &t, run_on_host_arrays(&t, gpu), "link", limits.link);
    same &= report_step("pinned, no overlap", &t, run_pinned(&t, in_turn), "link", limits.link);
    same &= report_step("pinned, overlap", &t, run_pinned(&t, overlapped), "link", limits.link);
    same &=
        report_step("device-resident", &t, run_on_device_arrays(&t, gpu), "memory", limits.memory);
    hadvppm_finalize(gpu);
    end_trial(&t);
    return same;
}
