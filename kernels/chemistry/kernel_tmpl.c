/* Keeps the lanes busy: each takes a new cell as soon as its own is done. This file is compiled
 * once for each instruction set. */
#include "chemistry/iteration.h"

#include <stdbool.h>

/* The last few cells of a call go on in narrow rows, which cost less than idle lanes. */
enum { NARROW_VECTORS = (ROW_VECTORS + 2) / 3, NARROW_LANES = NARROW_VECTORS * WIDTH };
enum { CELLS_PER_CLAIM = 8, IDLE = -1, FLOATS_PER_CACHE_LINE = 16 };

typedef struct {
    int32_t cell, step, iterations_in_step, iterations;
} lane_state;

typedef struct {
    chemistry_job *job;
    const program *p;
    row *rows, *species;
    int64_t next_claimed, end_of_claim;
    int busy;
    lane_state lane[LANES];
} worker;

static int32_t claim_cell(worker *w) {
    const hadvppm_cells *cells = &w->job->cells;
    while (w->next_claimed < cells->count) {
        if (w->next_claimed == w->end_of_claim) {
            w->next_claimed = atomic_fetch_add(&w->job->next_cell, CELLS_PER_CLAIM);
            w->end_of_claim = w->next_claimed + CELLS_PER_CLAIM;
            continue;
        }
        const int32_t cell = (int32_t)w->next_claimed++;
        if (!cells->skip || !cells->skip[cell])
            return cell;
    }
    return IDLE;
}

static void prefetch(const float *first, ptrdiff_t floats) {
    for (ptrdiff_t k = 0; k < floats; k += FLOATS_PER_CACHE_LINE)
        __builtin_prefetch(first + k, 0, 2);
    __builtin_prefetch(first + floats - 1, 0, 2);
}

static void fill_lane(worker *w, int n) {
    const hadvppm_cells *cells = &w->job->cells;
    const ptrdiff_t species = w->p->mechanism.species, parameters = w->p->mechanism.parameters;
    const int32_t cell = claim_cell(w);
    w->lane[n] = (lane_state){.cell = cell};
    if (cell == IDLE)
        return;
    w->busy++;
    w->rows[STEP_ROW].lane[n] = cells->step_length[0];
    const float *start = cells->start + cell * species,
                *from = cells->parameters + cell * parameters;
    /* Cells finish out of order, so the processor cannot foresee where their results go. */
    prefetch(cells->result + (ptrdiff_t)cell * cells->steps * species, cells->steps * species);
    row *y = w->species, *to = w->rows + w->p->parameter_rows;
    for (ptrdiff_t s = 0; s < species; s++, y += ROWS_PER_SPECIES)
        y[START_ROW].lane[n] = y[LAST_ROW].lane[n] = start[s];
    y[NEXT_ROW].lane[n] = 0; /* This is the row of absent species. */
    for (ptrdiff_t k = 0; k < parameters; k++)
        to[k].lane[n] = from[k];
}

/* Says whether the cell has more steps. The two guesses have been exchanged already. */
static bool finish_step(worker *w, int n) {
    const hadvppm_cells *cells = &w->job->cells;
    lane_state *lane = &w->lane[n];
    const ptrdiff_t species = w->p->mechanism.species;
    const ptrdiff_t offset = ((ptrdiff_t)lane->cell * cells->steps + lane->step) * species;
    float *result = cells->result + offset;
    row *y = w->species;
    for (ptrdiff_t s = 0; s < species; s++, y += ROWS_PER_SPECIES)
        result[s] = y[START_ROW].lane[n] = y[LAST_ROW].lane[n];
    for (ptrdiff_t s = 0; cells->last_guess && s < species; s++)
        cells->last_guess[offset + s] = w->species[s * ROWS_PER_SPECIES + NEXT_ROW].lane[n];
    lane->iterations += lane->iterations_in_step;
    lane->iterations_in_step = 0;
    if (++lane->step == cells->steps) {
        cells->iterations[lane->cell] = lane->iterations;
        return false;
    }
    w->rows[STEP_ROW].lane[n] = cells->step_length[lane->step];
    return true;
}

KERNEL_INLINE void iterate(worker *w, const int vectors) {
    const hadvppm_mechanism *m = &w->p->mechanism;
    const float vast =
        m->test == HADVPPM_RATIO_TEST ? INFINITY : VAST_CHANGE * m->relative_tolerance;
    run_instructions(w->p, w->rows, vectors);
    errors e = {0};
    compare_and_exchange_guesses(m, w->rows, vectors, &e);
    for (int n = 0; n < vectors * WIDTH; n++) {
        if (w->lane[n].cell == IDLE)
            continue;
        const bool may_go_on = ++w->lane[n].iterations_in_step < m->iterations;
        const bool converged = e.largest.lane[n] < m->relative_tolerance &&
                               e.largest_change.lane[n] < m->absolute_tolerance;
        if (e.total.lane[n] < vast && (converged ? finish_step(w, n) : may_go_on))
            continue;
        w->busy--;
        fill_lane(w, n);
    }
}

static void move_to_narrow_lanes(worker *w) {
    for (int from = NARROW_LANES, to = 0; from < LANES; from++) {
        if (w->lane[from].cell == IDLE)
            continue;
        while (w->lane[to].cell != IDLE)
            to++;
        w->lane[to] = w->lane[from];
        for (row *r = w->rows; r < w->rows + w->p->work_rows; r++)
            r->lane[to] = r->lane[from];
    }
}

void CHEMISTRY_KERNEL(chemistry_job *job, float *scratch) {
    const program *p = job->program;
    row *const rows = (row *)scratch;
    worker w = {.job = job, .p = p, .rows = rows, .species = rows + SPECIES_ROWS};
    memset(rows, 0, (size_t)p->work_rows * sizeof *rows);
    for (int32_t k = 0; k < p->mechanism.constant_count; k++)
        for (int n = 0; n < LANES; n++)
            rows[p->constant_rows + k].lane[n] = p->mechanism.constants[k];
    for (int n = 0; n < LANES; n++)
        fill_lane(&w, n);
    while (w.busy > NARROW_LANES)
        iterate(&w, ROW_VECTORS);
    move_to_narrow_lanes(&w);
    while (w.busy > 0)
        iterate(&w, NARROW_VECTORS);
}
