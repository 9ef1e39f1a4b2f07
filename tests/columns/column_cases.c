#include "column_cases.h"

#include <stdlib.h>
#include <string.h>

static void *owned_by(column_case *c, size_t count) {
    CHECK(c->owned_count < COUNT(c->owned));
    return c->owned[c->owned_count++] = allocate(count, sizeof(float));
}

static float *uniform(column_case *c, size_t count, float least, float most, uint64_t *state) {
    float *values = owned_by(c, count);
    for (size_t i = 0; i < count; i++)
        values[i] = least + (most - least) * random_fraction(state);
    return values;
}

/* With plateaus, and with layers that hold so little that the implicit method must retry. */
static float *random_fields(column_case *c, size_t count, bool positive, float scale,
                            uint64_t *state) {
    const size_t plane = plane_cells(&c->step);
    float *values = uniform(c, count, positive ? 0.5f : -1, 2, state);
    for (size_t i = 0; i < count; i++) {
        const float kind = random_fraction(state);
        values[i] *= scale * (kind < 0.02f ? 1e-3f : kind < 0.04f && !positive ? 0 : 1);
        if (kind > 0.9f && i >= plane)
            values[i] = values[i - plane];
    }
    return values;
}

static void add_flow(column_case *c, column_recipe how, float scale, uint64_t *state) {
    hadvppm_step_file *step = &c->step;
    const size_t plane = plane_cells(step), cells = field_cells(step);
    const float fastest = how.method == PPM ? 0.3f : 0.04f;
    float *e = uniform(c, cells, -fastest, fastest, state);
    for (size_t i = 0; i < cells; i++)
        e[i] *= random_fraction(state) < 0.1f ? 0 : (float)(i % plane % 37) / 36;
    step->entrainment = e;
    step->dilution = uniform(c, cells, -0.004f, 0.004f, state);
    step->above = random_fields(c, plane * how.species, how.method == IMPLICIT, scale, state);
    c->sensitivities_above =
        random_fields(c, plane * how.species * how.sensitivities, false, scale, state);
}

static void add_mixing(column_case *c, column_recipe how, float scale, uint64_t *state) {
    hadvppm_step_file *step = &c->step;
    const size_t plane = plane_cells(step), cells = field_cells(step);
    step->pressure = uniform(c, cells, 800, 1000, state);
    for (size_t i = cells - plane; how.general_rules && i < cells; i++)
        writable(step->pressure)[i] -= 200;
    step->temperature = uniform(c, cells, 270, 300, state);
    step->kx = uniform(c, cells, 0, 2000, state);
    step->ky = uniform(c, cells, 0, 2000, state);
    float *kz = uniform(c, cells, 0, 25, state);
    for (size_t i = 0; i < cells; i++)
        kz[i] *= (float)(i % plane % 37) / 36;
    step->kz = kz;
    float *velocity = uniform(c, plane * how.species, 0, 0.05f, state);
    int32_t *planes = owned_by(c, how.species);
    for (int32_t s = 0; s < how.species; s++) {
        planes[s] = s % 5 == 2 ? -1 : how.species - 1 - s;
        if (s % 4 == 1 || s % 7 == 6)
            memset(velocity + s * plane, 0, plane * sizeof *velocity);
    }
    step->deposition_velocity = velocity;
    step->deposition_plane = planes;
    step->deposition_planes = how.species;
    step->deposited = uniform(c, plane * how.species, 0, scale, state);
}

column_case make_columns(column_recipe how) {
    uint64_t state = how.seed * 977 + (uint64_t)how.nx * 131 + (uint64_t)how.ny;
    column_case c = {
        .step = {.size = sizeof c.step,
                 .nx = how.nx,
                 .ny = how.ny,
                 .nz = how.nz,
                 .species = how.species,
                 .flush_to_zero = how.flush,
                 .dt = how.seed % 4 == 3 ? 250 : 1000,
                 .dy = 4100,
                 .stage = how.method == DIFFUSION ? HADVPPM_DIFFUSION : HADVPPM_VERTICAL_ADVECTION,
                 .ppm = how.method == PPM,
                 .wide_tallies = how.wide,
                 .camx_rules = !how.general_rules},
        .sensitivity_count = how.sensitivities};
    hadvppm_step_file *step = &c.step;
    memcpy(step->halo, how.halo, sizeof how.halo);
    const size_t plane = plane_cells(step), cells = conc_cells(step);
    const float scale = !how.tiny                             ? 1
                        : how.seed % 2                        ? 0x1p-62f
                        : how.flush && how.method == IMPLICIT ? 0x1p-108f
                                                              : 0x1p-124f;
    step->dx = uniform(&c, how.ny, 3600, 4400, &state);
    step->map_scale = uniform(&c, plane, 0.95f, 1.05f, &state);
    step->depth = uniform(&c, field_cells(step), 60, 140, &state);
    step->conc = random_fields(&c, cells, how.method == IMPLICIT, scale, &state);
    c.sensitivities = random_fields(&c, cells * how.sensitivities, false, scale, &state);
    int32_t *skip = owned_by(&c, plane);
    for (size_t i = 0; i < plane; i++) /* single columns, and runs longer than a block */
        skip[i] = random_fraction(&state) < 0.05f || i % 1000 > 700 ? -2 : 0;
    step->skip = how.seed % 3 ? skip : NULL;
    (how.method == DIFFUSION ? add_mixing : add_flow)(&c, how, scale, &state);
    return c;
}

void free_columns(column_case *c) {
    for (size_t n = 0; n < c->owned_count; n++)
        free(c->owned[n]);
}

hadvppm_solver *open_columns(const hadvppm_step_file *step, const char *backend, int32_t threads) {
    return open_with(step, options_of(step, backend, threads));
}

static size_t deposited_cells(const hadvppm_step_file *step) {
    return plane_cells(step) * step->deposition_planes;
}

static float *copy_if_any(const float *values, size_t count) {
    return count ? copy_of(values, count) : NULL;
}

outcome before_call(const column_case *c) {
    const hadvppm_step_file *step = &c->step;
    const outcome made = {HADVPPM_OK, copy_if_any(step->conc, conc_cells(step)),
                          copy_if_any(c->sensitivities, conc_cells(step) * c->sensitivity_count),
                          copy_if_any(step->deposited, deposited_cells(step)),
                          allocate(count_masses(step), sizeof(double))};
    memset(made.mass, 0x55, count_masses(step) * sizeof(double));
    return made;
}

void call_into(outcome *got, hadvppm_solver *solver, const column_case *c) {
    const hadvppm_sensitivities more = {sizeof more, c->sensitivity_count, got->sensitivities,
                                        c->sensitivities_above};
    flush_subnormals(c->step.flush_to_zero);
    got->status =
        replay(solver, &c->step,
               (outputs){got->conc, got->deposited, got->mass, more.count ? &more : NULL});
    flush_subnormals(false);
}

outcome outcome_on(const char *backend, int32_t threads, const column_case *c) {
    hadvppm_solver *solver = open_columns(&c->step, backend, threads);
    outcome got = before_call(c);
    call_into(&got, solver, c);
    hadvppm_finalize(solver);
    return got;
}

void free_outcome(outcome *got) {
    free(got->conc);
    free(got->sensitivities);
    free(got->deposited);
    free(got->mass);
}

void check_same(const column_case *c, const outcome *a, const outcome *b, double tolerance) {
    const size_t cells = conc_cells(&c->step);
    CHECK(count_differences(a->conc, b->conc, cells) == 0);
    CHECK(count_differences(a->sensitivities, b->sensitivities, cells * c->sensitivity_count) == 0);
    CHECK(count_differences(a->deposited, b->deposited, deposited_cells(&c->step)) == 0);
    for (size_t n = 0; n < count_masses(&c->step); n++)
        CHECK(fabs(a->mass[n] - b->mass[n]) <= tolerance * fabs(b->mass[n]));
}

void check_against_scalar(const column_case *c, int32_t threads) {
    outcome got = outcome_on(tested_backend, threads, c), expected = outcome_on("scalar", 1, c);
    CHECK(got.status == HADVPPM_OK && expected.status == HADVPPM_OK);
    check_same(c, &got, &expected, 1e-12);
    free_outcome(&got);
    free_outcome(&expected);
}
