#include "pieces.h"

#include "backend_list.h"
#include "report.h"

static const column COLUMNS[] = {
    {"piece", "each call takes", TEXT, 0}, {"calls", "calls", 0, 1}, TIME_COLUMNS,
    {"ratio_to_whole", "x whole", 2, 1},   SAME_BITS_COLUMN,
};

/* Each layer's flow goes up once, as in a whole step, so that only the size of the calls differs.
 */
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

bool compare_pieces(trial *t, hadvppm_options options) {
    const hadvppm_step_file *step = &t->step;
    const struct {
        const char *name;
        trial_call *call;
        int32_t layers; /* of the solver's grid */
        double calls;
    } pieces[] = {{"the whole step", t->call, step->nz, 1},
                  {"a species", step_by_species, step->nz, step->species},
                  {"a plane", step_by_planes, 1, (double)step->species * step->nz}};
    report_table("pieces", "The step in pieces, from pinned arrays", COLUMNS, COUNT(COLUMNS));
    bool same_bits = true;
    double whole_seconds = 0;
    for (size_t n = 0; n < COUNT(pieces); n++) {
        hadvppm_step_file piece = *step;
        piece.nz = pieces[n].layers;
        hadvppm_solver *solver = open_solver(&piece, options);
        t->call = pieces[n].call;
        const trial_result result = run_on_pinned_arrays(t, solver);
        close_solver(solver);
        whole_seconds = n == 0 ? result.time.best : whole_seconds;
        same_bits &= result.same_bits;
        report_row((cell[]){WORDS(pieces[n].name), NUMBER(pieces[n].calls), TIME_CELLS(result.time),
                            NUMBER(result.time.best / whole_seconds), NUMBER(result.same_bits)});
    }
    t->call = pieces[0].call;
    return same_bits;
}
