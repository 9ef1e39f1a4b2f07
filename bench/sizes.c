#include "backend_list.h"
#include "benchmarks.h"
#include "report.h"
#include "trial.h"

#include <math.h>
#include <stdio.h>

static const column COLUMNS[] = {
    {"size", "size", TEXT, 0},
    {"cells", "   cells", 0, 1},
    {"field", "field      ", TEXT, 0},
    {"backend", "back end", TEXT, 0},
    {"device", "runs on        ", TEXT, 0},
    {"arrays", "arrays", TEXT, 0},
    TIME_COLUMNS,
    {"cell_sweeps_per_second", "M cell-sweeps/s", 0, 1e-6},
    {"ratio_to_scalar", "x scalar", 2, 1},
    {"ratio_to_cpu", "x CPU", 2, 1},
    SAME_BITS_COLUMN,
};

static const column OVERTAKING_COLUMNS[] = {
    {"size", "from size", TEXT, 0},    {"cells", "   cells", 0, 1},
    {"field", "field      ", TEXT, 0}, {"backend", "back end", TEXT, 0},
    {"arrays", "arrays", TEXT, 0},
};

/* The largest size follows these. */
static const int32_t SMALLER_PLANES[][2] = {{40, 45}, {73, 79}, {145, 157}, {280, 283}, {531, 513}};

static const struct {
    const char *name;
    field_kind kind;
} FIELDS[] = {{"standard", PLUMES}, {"mostly zero", MOSTLY_ZERO}};

enum { ON_HOST, ON_DEVICE, PLACES };
static const char *const PLACE_NAMES[PLACES] = {"host", "device"};

static const double BUDGET = 0.4;

typedef struct {
    char name[48];
    double cells;
} named_size;

typedef struct {
    backend_list all;
    /* The size from which on a GPU has been ahead of every CPU row; no cells while it is behind. */
    named_size ahead_from[COUNT(FIELDS)][MOST_BACKENDS][PLACES];
    bool same_bits;
} size_comparison;

static void note_lead(named_size *ahead_from, named_size size, bool ahead) {
    if (!ahead)
        *ahead_from = (named_size){"never", NAN};
    else if (!(ahead_from->cells > 0))
        *ahead_from = size;
}

static void run_case(size_comparison *s, case_size size, size_t field) {
    named_size named = {.cells = (double)size.nx * size.ny * size.nz};
    (void)snprintf(named.name, sizeof named.name, "%dx%dx%dx%d", size.nx, size.ny, size.nz,
                   size.species);
    hadvppm_step_file step = make_standard_case(size, FIELDS[field].kind);
    trial t = begin_with_reference(&step);
    t.budget = BUDGET;
    double scalar_seconds = 0, best_cpu = INFINITY; /* scalar comes first, and the GPUs last */
    for (size_t n = 0; n < s->all.count; n++) {
        const backend_entry *which = &s->all.each[n];
        for (int place = ON_HOST; place <= (which->on_gpu ? ON_DEVICE : ON_HOST); place++) {
            hadvppm_solver *solver = open_entry(&step, which);
            const trial_result result = n == 0             ? run_on_a_sample(&t, solver)
                                        : place == ON_HOST ? run_on_pinned_arrays(&t, solver)
                                                           : run_on_device_arrays(&t, solver);
            scalar_seconds = n == 0 ? result.time.best : scalar_seconds;
            if (which->on_gpu)
                note_lead(&s->ahead_from[field][n][place], named, result.time.best < best_cpu);
            else
                best_cpu = fmin(best_cpu, result.time.best);
            s->same_bits &= result.same_bits;
            report_row((cell[]){WORDS(named.name), NUMBER(named.cells), WORDS(FIELDS[field].name),
                                WORDS(hadvppm_backend(solver)), WORDS(hadvppm_device_name(solver)),
                                WORDS(PLACE_NAMES[place]), TIME_CELLS(result.time),
                                NUMBER(count_work(&step) / result.time.best),
                                NUMBER(scalar_seconds / result.time.best),
                                NUMBER(which->on_gpu ? best_cpu / result.time.best : NAN),
                                NUMBER(result.same_bits)});
            close_solver(solver);
        }
    }
    end_trial(&t);
    free_standard_case(&step);
}

static void report_overtaking(const size_comparison *s) {
    if (!s->all.each[s->all.count - 1].on_gpu) {
        report_fact("gpu", "none was timed, so none overtakes the CPU");
        return;
    }
    report_table("overtaking", "Where a GPU overtakes the quickest CPU row, and stays ahead",
                 OVERTAKING_COLUMNS, COUNT(OVERTAKING_COLUMNS));
    for (size_t n = 0; n < s->all.count; n++)
        for (size_t field = 0; s->all.each[n].on_gpu && field < COUNT(FIELDS); field++)
            for (int place = ON_HOST; place < PLACES; place++) {
                const named_size *from = &s->ahead_from[field][n][place];
                report_row((cell[]){WORDS(from->name), NUMBER(from->cells),
                                    WORDS(FIELDS[field].name), WORDS(s->all.each[n].backend),
                                    WORDS(PLACE_NAMES[place])});
            }
}

bool compare_sizes(const arguments *given) {
    const case_size largest = given->size;
    case_size sizes[COUNT(SMALLER_PLANES) + 1];
    size_t count = 0;
    for (; count < COUNT(SMALLER_PLANES); count++) {
        const int32_t nx = SMALLER_PLANES[count][0], ny = SMALLER_PLANES[count][1];
        if ((double)nx * ny >= (double)largest.nx * largest.ny)
            break;
        sizes[count] = (case_size){nx, ny, largest.nz, largest.species};
    }
    sizes[count++] = largest;

    hadvppm_step_file sample =
        make_standard_case((case_size){largest.nx, largest.ny, 1, 1}, PLUMES);
    size_comparison s = {.all = list_with_cpu_baseline(&sample, given), .same_bits = true};
    free_standard_case(&sample);
    report_begin(given->json);
    report_table("sizes",
                 "One step, best of several. On a GPU, host arrays are pinned and transferred",
                 COLUMNS, COUNT(COLUMNS));
    for (size_t n = 0; n < count; n++)
        for (size_t field = 0; field < COUNT(FIELDS); field++)
            run_case(&s, sizes[n], field);
    report_overtaking(&s);
    return s.same_bits;
}
