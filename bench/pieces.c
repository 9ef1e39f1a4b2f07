#include "pieces.h"

#include "backend_list.h"
#include "report.h"

#include <math.h>

static const column COLUMNS[] = {
    {"piece", "each call takes", TEXT, 0}, {"calls", "    calls", 0, 1},    TIME_COLUMNS,
    {"ratio_to_whole", "  x whole", 2, 1}, {"ratio_to_cpu", "x CPU", 4, 1}, SAME_BITS_COLUMN,
};

typedef struct {
    const char *name;
    double calls;
    trial_result result;
} piece;

/* Each layer's flow goes up once, as in a whole step, so only the size of the calls differs. */
static hadvppm_status step_each_species(hadvppm_solver *solver, const trial *t, int32_t layer) {
    const size_t offset = layer * plane_cells(&t->step);
    hadvppm_flow flow = flow_of(&t->step);
    flow.substeps += layer;
    flow.u = flow.u ? flow.u + offset : NULL;
    flow.v = flow.v ? flow.v + offset : NULL;
    flow.depth += offset;
    hadvppm_status status = hadvppm_prepare(solver, &flow, NULL);
    for (size_t s = 0; status == HADVPPM_OK && s < (size_t)t->step.species; s++) {
        double mass[MASSES] = {0};
        status =
            hadvppm_step(solver, NULL, t->out.conc + s * field_cells(&t->step) + offset, 1, mass);
        for (size_t n = 0; n < MASSES; n++)
            t->out.mass[s * MASSES + n] += mass[n];
    }
    return status;
}

static hadvppm_status step_by_species(hadvppm_solver *solver, const trial *t) {
    return step_each_species(solver, t, 0);
}

static hadvppm_status step_by_planes(hadvppm_solver *solver, const trial *t) {
    hadvppm_status status = HADVPPM_OK;
    for (int32_t layer = 0; status == HADVPPM_OK && layer < t->step.nz; layer++)
        status = step_each_species(solver, t, layer);
    return status;
}

/* Each call brings its own wind and depth, as CAMx's calls of its solver do. */
static hadvppm_status step_by_lines(hadvppm_solver *solver, const trial *t) {
    const hadvppm_flow flow = flow_of(&t->step);
    hadvppm_status status = HADVPPM_OK;
    for (size_t s = 0; status == HADVPPM_OK && s < (size_t)t->step.species; s++)
        status = hadvppm_step(solver, &flow, t->out.conc + s * field_cells(&t->step), 1,
                              t->out.mass + s * MASSES);
    return status;
}

/* layers is the height of the solver's grid. */
static trial_result time_calls(trial *t, hadvppm_options options, trial_call *call,
                               int32_t layers) {
    hadvppm_step_file grid = t->step;
    grid.nz = layers;
    hadvppm_solver *solver = open_solver(&grid, options);
    trial_call *const usual = t->call;
    t->call = call;
    const trial_result result = run_on_pinned_arrays(t, solver);
    t->call = usual;
    close_solver(solver);
    return result;
}

/* All of a step's calls would take minutes, so this times one line of each species, from the
 * standard case, and scales that up. The line lies in the narrowest grid that the library takes. */
static void add_lines(piece *lines, const hadvppm_step_file *step, hadvppm_options options,
                      int32_t order) {
    enum { NARROWEST = 4 };
    const bool along_x = order == HADVPPM_ORDER_X;
    const case_size size = {along_x ? step->nx : NARROWEST, along_x ? NARROWEST : step->ny, 1,
                            step->species};
    hadvppm_step_file made = make_standard_case(size, PLUMES), sample = made;
    /* The reference must follow the same rules as the options. */
    sample.camx_rules = step->camx_rules;
    sample.mass_map_power = step->mass_map_power;
    sample.wide_tallies = step->wide_tallies;
    sample.order = order;
    sample.substeps = (const int32_t[]){1};
    sample.dt /= STANDARD_MOST_SUBSTEPS;
    trial t = begin_with_reference(&sample);
    const trial_result result = time_calls(&t, options, step_by_lines, 1);
    const double each_species = inner_cells(step, along_x) * count_substeps(step);
    lines->calls += each_species * step->species;
    lines->result.time.best += each_species * result.time.best;
    lines->result.time.spread = fmax(lines->result.time.spread, result.time.spread);
    lines->result.same_bits &= result.same_bits;
    end_trial(&t);
    free_standard_case(&made);
}

static piece time_lines(const hadvppm_step_file *step, hadvppm_options options) {
    piece lines = {.name = "a line (sampled)", .result.same_bits = true};
    if (step->order != HADVPPM_ORDER_Y)
        add_lines(&lines, step, options, HADVPPM_ORDER_X);
    if (step->order != HADVPPM_ORDER_X)
        add_lines(&lines, step, options, HADVPPM_ORDER_Y);
    return lines;
}

bool compare_pieces(trial *t, hadvppm_options options, double on_cpu) {
    const int32_t layers = t->step.nz;
    const double species = t->step.species;
    const piece pieces[] = {
        {"the whole step", 1, time_calls(t, options, t->call, layers)},
        {"a species", species, time_calls(t, options, step_by_species, layers)},
        {"a plane", species * layers, time_calls(t, options, step_by_planes, 1)},
        time_lines(&t->step, options)};
    report_table("pieces", "The step in pieces, from pinned arrays", COLUMNS, COUNT(COLUMNS));
    bool same_bits = true;
    for (const piece *p = pieces; p < pieces + COUNT(pieces); p++) {
        const timing time = p->result.time;
        same_bits &= p->result.same_bits;
        report_row((cell[]){WORDS(p->name), NUMBER(p->calls), TIME_CELLS(time),
                            NUMBER(time.best / pieces[0].result.time.best),
                            NUMBER(on_cpu / time.best), NUMBER(p->result.same_bits)});
    }
    return same_bits;
}
