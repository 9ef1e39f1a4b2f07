/* The plain reference: one cell at a time, straight from the caller's list. */
#include "chemistry/kernels.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const hadvppm_mechanism *m;
    const float *parameters;
    float h;
    float *start, *last, *next; /* [species + 1]; absent species share the last */
    float *work;
    float *is_written; /* [species + 1]; not 0 once the list has made that next guess */
} cell;

static int32_t place_of(const cell *c, int32_t operand) {
    const int32_t place = c->m->places[operand / HADVPPM_OPERAND_KINDS];
    return place < 0 ? c->m->species : place;
}

static float get(const cell *c, int32_t operand) {
    const int32_t index = operand / HADVPPM_OPERAND_KINDS;
    switch (operand % HADVPPM_OPERAND_KINDS) {
    case HADVPPM_CONSTANT:
        return c->m->constants[index];
    case HADVPPM_PARAMETER:
        return c->parameters[index];
    case HADVPPM_STEP_LENGTH:
        return c->h;
    case HADVPPM_START:
        return c->start[place_of(c, operand)];
    case HADVPPM_LAST_GUESS:
        return c->last[place_of(c, operand)];
    case HADVPPM_NEXT_GUESS:
        return c->next[place_of(c, operand)];
    default:
        return c->work[index];
    }
}

static void set(cell *c, int32_t operand, float value) {
    if (operand % HADVPPM_OPERAND_KINDS == HADVPPM_WORK) {
        c->work[operand / HADVPPM_OPERAND_KINDS] = value;
        return;
    }
    c->next[place_of(c, operand)] = value;
    c->is_written[place_of(c, operand)] = 1;
}

static float smaller(float a, float b) { return isunordered(a, b) ? NAN : a < b ? a : b; }
static float larger(float a, float b) { return isunordered(a, b) ? NAN : a > b ? a : b; }

static void update_by_euler(cell *c, int32_t s, float gain, float loss) {
    if (s == c->m->species)
        return;
    const float y = (c->start[s] + gain * c->h) / (1 + loss * c->h / c->last[s]);
    c->next[s] = smaller(c->m->ceiling, larger(c->m->floor, y));
    c->is_written[s] = 1;
}

/* Does the operation at w, and returns the next. */
static const int32_t *operate(cell *c, const int32_t *w, float *x) {
    switch (w[0]) {
    case HADVPPM_OP_ADD:
        *x += get(c, w[1]) * get(c, w[2]);
        return w + 3;
    case HADVPPM_OP_ADD_PRODUCT:
        *x += get(c, w[1]) * get(c, w[2]) * get(c, w[3]);
        return w + 4;
    case HADVPPM_OP_MULTIPLY:
        *x *= get(c, w[1]);
        return w + 2;
    case HADVPPM_OP_DIVIDE:
        *x /= get(c, w[1]);
        return w + 2;
    case HADVPPM_OP_SQRT:
        *x = *x < 0 ? NAN : sqrtf(*x); /* sqrtf would set errno */
        return w + 1;
    case HADVPPM_OP_MIN:
        *x = smaller(*x, get(c, w[1]));
        return w + 2;
    case HADVPPM_OP_MAX:
        *x = larger(*x, get(c, w[1]));
        return w + 2;
    case HADVPPM_OP_SIGN:
        *x = isnan(get(c, w[1])) ? NAN : copysignf(*x, get(c, w[1]));
        return w + 2;
    case HADVPPM_OP_SELECT:
        if (!(get(c, w[1]) > get(c, w[2])))
            *x = isunordered(get(c, w[1]), get(c, w[2])) ? NAN : get(c, w[3]);
        return w + 4;
    case HADVPPM_OP_STORE:
        set(c, w[1], *x);
        *x = -0.0f;
        return w + 2;
    case HADVPPM_OP_PRODUCT:
        set(c, w[1], get(c, w[2]) * get(c, w[3]));
        return w + 4;
    case HADVPPM_OP_PRODUCT3:
        set(c, w[1], get(c, w[2]) * get(c, w[3]) * get(c, w[4]));
        return w + 5;
    default:
        update_by_euler(c, place_of(c, w[1]), get(c, w[2]), *x);
        *x = -0.0f;
        return w + 3;
    }
}

/* Returns the iterations that the step took, or 0 if it is given up. */
static int32_t take_step(cell *c) {
    const hadvppm_mechanism *m = c->m;
    for (int32_t iteration = 1; iteration <= m->iterations; iteration++) {
        memcpy(c->last, c->next, (size_t)m->species * sizeof(float));
        float x = -0.0f, total = 0;
        for (const int32_t *w = m->list; w < m->list + m->words;)
            w = operate(c, w, &x);
        bool converged = true;
        for (int32_t s = 0; s < m->species; s++) {
            if (c->is_written[s] == 0)
                update_by_euler(c, s, 0, 0);
            c->is_written[s] = 0;
            const float change = fabsf(c->next[s] - c->last[s]);
            const float error =
                m->test == HADVPPM_RATIO_TEST
                    ? fabsf(1 - c->next[s] / c->last[s])
                    : larger(m->floor, change) / larger(m->absolute_tolerance, c->last[s]);
            converged &= error < m->relative_tolerance;
            converged &= m->test == HADVPPM_CHANGE_TEST || change < m->absolute_tolerance;
            total += error;
        }
        if (!(total <
              (m->test == HADVPPM_RATIO_TEST ? INFINITY : VAST_CHANGE * m->relative_tolerance)))
            return 0;
        if (converged)
            return iteration;
    }
    return 0;
}

static int32_t solve_cell(const hadvppm_mechanism *m, const hadvppm_cells *cells, size_t n,
                          float *scratch) {
    const size_t species = (size_t)m->species, bytes = species * sizeof(float), room = species + 1;
    cell c = {.m = m,
              .parameters = cells->parameters + n * (size_t)m->parameters,
              .start = scratch,
              .last = scratch + room,
              .next = scratch + 2 * room,
              .is_written = scratch + 3 * room,
              .work = scratch + 4 * room};
    memset(scratch, 0, 4 * room * sizeof(float));
    memcpy(c.next, cells->start + n * species, bytes);
    int32_t iterations = 0;
    for (size_t step = 0; step < (size_t)cells->steps; step++) {
        memcpy(c.start, c.next, bytes);
        c.h = cells->step_length[step];
        const int32_t taken = take_step(&c);
        if (!taken)
            return 0;
        iterations += taken;
        const size_t offset = (n * (size_t)cells->steps + step) * species;
        memcpy(cells->result + offset, c.next, bytes);
        if (cells->last_guess)
            memcpy(cells->last_guess + offset, c.last, bytes);
    }
    return iterations;
}

void hadvppm_chemistry_scalar(chemistry_job *job, float *scratch) {
    const hadvppm_cells *cells = &job->cells;
    for (int64_t n = 0; (n = atomic_fetch_add(&job->next_cell, 1)) < cells->count;)
        if (!cells->skip || !cells->skip[n])
            cells->iterations[n] = solve_cell(&job->program->mechanism, cells, (size_t)n, scratch);
}
