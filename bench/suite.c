#include "benchmarks.h"
#include "machine_limits.h"
#include "report.h"
#include "timing.h"
#include "trial.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static const column COLUMNS[] = {
    {"case", "case", TEXT, 0},
    {"backend", "back end", TEXT, 0},
    {"seconds_per_cell_sweep", "ns/cell-sweep", 3, 1e9},
    {"ratio_to_scalar", "x scalar", 2, 1},
    {"share_of_arithmetic_limit", "% of arithmetic", 0, 100},
    {"share_of_memory_limit", "% of memory", 0, 100},
    {"solver_bytes", "solver MB", 2, 1e-6},
    {"same_bits", "same bits", FLAG, 0},
};

static const column LIMIT_COLUMNS[] = {
    {"backend", "back end", TEXT, 0},
    {"operations_per_second", "G operations/s", 1, 1e-9},
    {"seconds_per_cell_sweep", "least ns/cell-sweep", 3, 1e9},
};

static const struct {
    const char *name;
    case_size size;
    float magnitude;
} CASES[] = {
    {"standard", {145, 157, 14, 73}, ORDINARY_VALUES},
    {"a rank's share", {40, 45, 14, 73}, ORDINARY_VALUES},
    {"one species", {145, 157, 14, 1}, ORDINARY_VALUES},
    {"near lower bounds", {145, 157, 14, 73}, 1e-18f},
    {"ten times standard", {459, 496, 14, 73}, ORDINARY_VALUES},
    {"large planes", {459, 299, 28, 73}, ORDINARY_VALUES},
};

typedef struct {
    char name[24];
    double operation_rate;
} contender;

typedef struct {
    contender backends[1 + COUNT(VECTOR_BACKENDS)]; /* scalar first */
    size_t count;
    int32_t threads;
} field;

typedef struct {
    double seconds, memory_seconds; /* for each cell-sweep */
    double solver_bytes;
    bool same_bits;
} outcome;

static void enter(field *all, const hadvppm_step_file *step, const char *name, bool required) {
    hadvppm_solver *solver = open_solver(step, options_of(step, name, all->threads), required);
    if (hadvppm_on_gpu(solver))
        die("--suite is for CPU back ends; use --transfers for %s", hadvppm_backend(solver));
    if (solver && (all->count == 0 || strcmp(hadvppm_backend(solver), "scalar") != 0)) {
        contender *next = &all->backends[all->count++];
        strncat(next->name, hadvppm_backend(solver), sizeof next->name - 1);
        next->operation_rate = measure_operation_rate(next->name) * all->threads;
    }
    hadvppm_finalize(solver);
}

static double least_seconds(const contender *backend) {
    return OPERATIONS_PER_CELL_SWEEP / backend->operation_rate;
}

static void report_outcome(const char *name, const contender *backend, outcome o, double scalar) {
    report_row((cell[]){WORDS(name), WORDS(backend->name), NUMBER(o.seconds),
                        NUMBER(scalar / o.seconds), NUMBER(least_seconds(backend) / o.seconds),
                        NUMBER(o.memory_seconds / o.seconds), NUMBER(o.solver_bytes),
                        NUMBER(o.same_bits)});
}

static double heap_bytes(void) {
#ifdef HAVE_MALLINFO2
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return NAN;
#endif
}

static bool run_step_case(const field *all, size_t which) {
    show_progress("making the case");
    hadvppm_step_file step = make_standard_case(CASES[which].size, CASES[which].magnitude);
    trial t = begin_trial(&step);
    const double sweeps = count_cell_sweeps(&step);
    const double memory_seconds = measure_rewrite_seconds(t.conc, conc_cells(&step)) / sweeps;
    bool same_bits = true;
    double scalar = 0;
    for (size_t n = 0; n < all->count; n++) {
        const double heap = heap_bytes();
        hadvppm_solver *solver =
            open_solver(&step, options_of(&step, all->backends[n].name, all->threads), true);
        const double solver_bytes = heap_bytes() - heap;
        const trial_result result = run_on_host_arrays(&t, solver);
        hadvppm_finalize(solver);
        const outcome o = {result.seconds / sweeps, all->threads == 1 ? memory_seconds : NAN,
                           solver_bytes, result.same_bits};
        scalar = n == 0 ? o.seconds : scalar;
        same_bits &= o.same_bits;
        report_outcome(CASES[which].name, &all->backends[n], o, scalar);
    }
    end_trial(&t);
    free_standard_case(&step);
    return same_bits;
}

/* Each row of each species once, as CAMx's x sweep calls the line solver. */
static double time_lines(const hadvppm_solver *solver, trial *t, const float *ones, float *flux) {
    const hadvppm_step_file *step = &t->step;
    const size_t lines = conc_cells(step) / step->nx;
    const float dt = step->dt / STANDARD_MOST_SUBSTEPS;
    best_time time = best_within(0.5);
    while (wants_more(&time)) {
        memcpy(t->conc, step->conc, conc_cells(step) * sizeof(float));
        const double start = now();
        for (size_t line = 0; line < lines; line++)
            require_ok(hadvppm_line_on(solver, step->nx, dt, step->dy, t->conc + line * step->nx,
                                       step->u + line % step->ny * step->nx, ones, ones, flux));
        note_run(&time, now() - start);
    }
    return time.best / ((double)lines * (step->nx - 2));
}

static bool run_line_case(const field *all, const hadvppm_step_file *step) {
    const size_t cells = conc_cells(step);
    trial t = begin_trial(step);
    float *ones = allocate_or_die(step->nx, sizeof *ones);
    float *flux = allocate_or_die(step->nx, sizeof *flux);
    float *reference = allocate_or_die(cells, sizeof *reference);
    for (int32_t i = 0; i < step->nx; i++)
        ones[i] = 1;
    bool same_bits = true;
    double scalar = 0;
    for (size_t n = 0; n < all->count; n++) {
        contender backend = all->backends[n];
        backend.operation_rate /= all->threads; /* a line has one thread */
        hadvppm_solver *solver = open_solver(step, options_of(step, backend.name, 1), true);
        outcome o = {time_lines(solver, &t, ones, flux), NAN, 0, true};
        hadvppm_finalize(solver);
        if (n == 0) {
            scalar = o.seconds;
            memcpy(reference, t.conc, cells * sizeof *reference);
        }
        o.same_bits = count_differences(t.conc, reference, cells) == 0;
        same_bits &= o.same_bits;
        report_outcome("line of 145 cells", &backend, o, scalar);
    }
    free(ones);
    free(flux);
    free(reference);
    end_trial(&t);
    return same_bits;
}

bool run_suite(const arguments *given) {
    hadvppm_step_file lines = make_standard_case((case_size){145, 157, 1, 8}, ORDINARY_VALUES);
    field all = {.threads = given->threads ? given->threads : 1};
    enter(&all, &lines, "scalar", true);
    if (given->backend)
        enter(&all, &lines, given->backend, true);
    for (size_t n = 0; !given->backend && n < COUNT(VECTOR_BACKENDS); n++)
        enter(&all, &lines, VECTOR_BACKENDS[n], false);

    report_begin(given->json);
    report_fact("threads", "%d", all.threads);
    report_table("limits", "Arithmetic limits", LIMIT_COLUMNS, COUNT(LIMIT_COLUMNS));
    for (size_t n = 1; n < all.count; n++)
        report_row((cell[]){WORDS(all.backends[n].name), NUMBER(all.backends[n].operation_rate),
                            NUMBER(least_seconds(&all.backends[n]))});
    report_table("results", "Cases, and the share of each limit that they reach", COLUMNS,
                 COUNT(COLUMNS));
    bool same_bits = true;
    for (size_t which = 0; which < COUNT(CASES); which++)
        same_bits &= run_step_case(&all, which);
    same_bits &= run_line_case(&all, &lines);
    free_standard_case(&lines);
    return same_bits;
}
