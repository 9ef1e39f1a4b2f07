#include "backend_list.h"
#include "benchmarks.h"
#include "machine_limits.h"
#include "report.h"
#include "trial.h"

#include <malloc.h>
#include <math.h>

static const column COLUMNS[] = {
    {"case", "case", TEXT, 0},
    {"backend", "back end", TEXT, 0},
    {"seconds_per_cell_sweep", "ns/cell-sweep", 3, 1e9},
    SPREAD_COLUMN,
    {"ratio_to_scalar", "x scalar", 2, 1},
    {"share_of_arithmetic_limit", "% of arithmetic", 0, 100},
    {"share_of_memory_limit", "% of memory", 0, 100},
    {"solver_bytes", "solver MB", 2, 1e-6},
    SAME_BITS_COLUMN,
};

static const column LIMIT_COLUMNS[] = {
    {"backend", "back end", TEXT, 0},
    {"operations_per_second", "G operations/s", 1, 1e-9},
    {"seconds_per_cell_sweep", "least ns/cell-sweep", 3, 1e9},
};

static const struct {
    const char *name;
    case_size size;
    field_kind kind;
} CASES[] = {
    {"standard", {145, 157, 14, 73}, PLUMES},
    {"a subdomain", {40, 45, 14, 73}, PLUMES},
    {"one species", {145, 157, 14, 1}, PLUMES},
    {"near lower bounds", {145, 157, 14, 73}, TINY_PLUMES},
    {"90% flat", {145, 157, 14, 73}, MOSTLY_FLAT},
    {"90% zero", {145, 157, 14, 73}, MOSTLY_ZERO},
    {"ten times standard", {459, 496, 14, 73}, PLUMES},
    {"large planes", {459, 299, 28, 73}, PLUMES},
};

typedef struct {
    backend_list all;
    double least_seconds[MOST_BACKENDS]; /* for a cell-sweep on one core */
    bool same_bits;
} suite;

typedef struct {
    const char *name;
    double cell_sweeps;
    int32_t cores;         /* that share the scheme's arithmetic; 0 where that is not the work */
    double memory_seconds; /* NaN where it is no limit */
} suite_case;

static double heap_bytes(void) {
#ifdef HAVE_MALLINFO2
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return NAN;
#endif
}

static void run_case(suite *s, trial *t, suite_case c) {
    double scalar_seconds = 0;
    for (size_t n = 0; n < s->all.count; n++) {
        hadvppm_solver *solver = open_entry(&t->step, &s->all.each[n]);
        const trial_result result = run_on_host_arrays(t, solver);
        const double heap_with_solver = heap_bytes();
        close_solver(solver);
        const double solver_bytes = heap_with_solver - heap_bytes();
        const double seconds = result.time.best, each = seconds / c.cell_sweeps;
        scalar_seconds = n == 0 ? seconds : scalar_seconds;
        s->same_bits &= result.same_bits;
        report_row((cell[]){WORDS(c.name), WORDS(s->all.each[n].backend), NUMBER(each),
                            NUMBER(result.time.spread), NUMBER(scalar_seconds / seconds),
                            NUMBER(c.cores ? s->least_seconds[n] / c.cores / each : NAN),
                            NUMBER(c.memory_seconds / seconds), NUMBER(solver_bytes),
                            NUMBER(result.same_bits)});
    }
    end_trial(t);
}

static void run_step_case(suite *s, size_t which) {
    const int32_t threads = s->all.each[0].threads;
    hadvppm_step_file step = make_standard_case(CASES[which].size, CASES[which].kind);
    trial t = begin_trial(&step);
    const double memory_seconds =
        threads == 1 ? measure_rewrite_seconds(t.out.conc, conc_cells(&step)) : NAN;
    run_case(s, &t, (suite_case){CASES[which].name, count_work(&step), threads, memory_seconds});
    free_standard_case(&step);
}

/* As in CAMx 6.00's ozone apportionment with 20 sources: 17 of its 38 species are in a class. */
enum { SPECIES = 38, CLASSES = 4, EACH = 26, TRACERS = CLASSES * EACH };
static const int32_t CLASS_START[CLASSES + 1] = {0, EACH, 2 * EACH, 3 * EACH, TRACERS};
static const float WEIGHT[CLASSES][SPECIES] = {
    {1, 1}, {[2] = 1, 2, 2, 4, 7, 8, 1, 2, 5, 1, 2, 2, 10, 2}, {[16] = 1}, {[16] = 1}};

static hadvppm_status step_with_tracers(hadvppm_solver *solver, const trial *t) {
    const hadvppm_flow flow = flow_of(&t->step);
    const hadvppm_tracers tracers = {.size = sizeof tracers,
                                     .values = t->out.extra_field,
                                     .class_start = CLASS_START,
                                     .weight = (const float *)WEIGHT,
                                     .classes = CLASSES};
    return hadvppm_step_with_tracers(solver, &flow, t->out.conc, SPECIES, t->out.mass, &tracers);
}

static void run_tracer_case(suite *s) {
    case_size size = STANDARD_SIZE;
    size.species = SPECIES + TRACERS;
    hadvppm_step_file step = make_standard_case(size, PLUMES);
    const double cell_sweeps = count_work(&step);
    step.species = SPECIES;
    trial t = begin_trial(&step);
    t.call = step_with_tracers;
    add_extra_field(&t, step.conc + conc_cells(&step), TRACERS * field_cells(&step));
    run_case(s, &t, (suite_case){"with tracers", cell_sweeps, 0, NAN});
    free_standard_case(&step);
}

enum { LINE_CELLS = 145 };

/* Steps each row of each species once, as CAMx's x sweep calls the line solver. */
static hadvppm_status step_lines(hadvppm_solver *solver, const trial *t) {
    const hadvppm_step_file *step = &t->step;
    const float dt = step->dt / STANDARD_MOST_SUBSTEPS;
    float ones[LINE_CELLS], flux[LINE_CELLS];
    for (size_t i = 0; i < LINE_CELLS; i++)
        ones[i] = 1;
    hadvppm_status status = HADVPPM_OK;
    for (size_t line = 0; status == HADVPPM_OK && line < conc_cells(step) / LINE_CELLS; line++)
        status = hadvppm_line_on(solver, LINE_CELLS, dt, step->dy, t->out.conc + line * LINE_CELLS,
                                 step->u + line % step->ny * LINE_CELLS, ones, ones, flux);
    return status;
}

static void run_line_case(suite *s, const hadvppm_step_file *step) {
    const double cell_sweeps = (LINE_CELLS - 2.0) * step->ny * step->species;
    trial t = begin_trial(step);
    t.call = step_lines;
    run_case(s, &t, (suite_case){"line of 145 cells", cell_sweeps, 1, NAN});
}

static void measure_limits(suite *s) {
    const int32_t threads = s->all.each[0].threads;
    report_fact("threads", "%d", threads);
    report_table("limits", "Arithmetic limits", LIMIT_COLUMNS, COUNT(LIMIT_COLUMNS));
    s->least_seconds[0] = NAN;
    for (size_t n = 1; n < s->all.count; n++) {
        const double rate = measure_operation_rate(s->all.each[n].backend);
        s->least_seconds[n] = OPERATIONS_PER_CELL_SWEEP / rate;
        report_row((cell[]){WORDS(s->all.each[n].backend), NUMBER(rate * threads),
                            NUMBER(s->least_seconds[n] / threads)});
    }
}

bool run_suite(const arguments *given) {
    hadvppm_step_file lines = make_standard_case((case_size){LINE_CELLS, 157, 1, 8}, PLUMES);
    suite s = {.all = list_cpu_backends(&lines, given), .same_bits = true};
    const backend_entry *last = &s.all.each[s.all.count - 1];
    if (last->on_gpu)
        die("--suite is for CPU back ends; use --transfers for %s", last->backend);
    report_begin(given->json);
    measure_limits(&s);
    report_table("results", "Cases, and the fraction of each limit that they reach", COLUMNS,
                 COUNT(COLUMNS));
    for (size_t which = 0; which < COUNT(CASES); which++)
        run_step_case(&s, which);
    run_tracer_case(&s);
    run_line_case(&s, &lines);
    free_standard_case(&lines);
    return s.same_bits;
}
