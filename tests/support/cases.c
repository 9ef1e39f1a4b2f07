#include "cases.h"

#include <stdlib.h>
#include <string.h>

static const float CELL = 4000, TIME_STEP = 70;

float random_fraction(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(*state >> 40) * 0x1p-24f;
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    CHECK(memory);
    return memory;
}

float *copy_of(const float *values, size_t count) {
    return memcpy(allocate(count, sizeof *values), values, count * sizeof *values);
}

static float *random_array(size_t count, float least, float most, uint64_t *state) {
    float *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = least + (most - least) * random_fraction(state);
    return values;
}

static float *random_wind(const test_case *made, uint64_t *state) {
    const size_t cells = field_cells(&made->step), plane = cells / made->step.nz;
    float *wind = random_array(cells, -0.85f, 0.85f, state);
    for (size_t i = 0; i < cells; i++) {
        const int32_t substeps = made->substeps[i / plane];
        const float fastest = CELL / TIME_STEP * (float)substeps;
        wind[i] *= random_fraction(state) < 0.1f ? 0 : fastest;
    }
    return wind;
}

/* Ramps, with noise, plateaus, zeros and spikes among them, so that every branch is taken. */
static float *random_conc(const hadvppm_step_file *step, bool tiny, uint64_t *state) {
    const size_t nx = (size_t)step->nx;
    float *conc = allocate(conc_cells(step), sizeof *conc), scale = 1;
    for (size_t i = 0; i < conc_cells(step); i++) {
        const size_t row = i / nx;
        if (tiny && i % nx == 0 && row % step->ny == 0)
            scale = ldexpf(1, -55 - (int)(80 * random_fraction(state)));
        const float kind = random_fraction(state), noise = random_fraction(state);
        const float ramp = (float)(i % nx % 9) + (float)(row % 7) * 1.5f - 2 + noise;
        conc[i] = scale * (kind < 0.03f ? 0 : kind < 0.06f ? 100 * noise : ramp);
        if (kind > 0.9f && i > nx)
            conc[i] = conc[kind > 0.95f ? i - 1 : i - nx];
    }
    return conc;
}

static size_t random_below(size_t end, uint64_t *state) {
    return (size_t)(random_fraction(state) * (float)end);
}

/* Leaves a few patches of each plane as they were. */
static void flatten(float *conc, const hadvppm_step_file *step, uint64_t *state) {
    enum { PATCHES = 3 };
    const size_t nx = (size_t)step->nx, ny = (size_t)step->ny;
    for (size_t plane = 0; plane < (size_t)step->nz * step->species; plane++, conc += nx * ny) {
        size_t x[PATCHES], y[PATCHES], size[PATCHES];
        for (int n = 0; n < PATCHES; n++) {
            x[n] = random_below(nx, state), y[n] = random_below(ny, state);
            size[n] = random_below(7, state);
        }
        const size_t kind = random_below(3, state);
        for (size_t at = 0; at < nx * ny; at++) {
            bool kept = false;
            for (int n = 0; n < PATCHES; n++)
                kept |= at % nx - x[n] < size[n] && at / nx - y[n] < size[n];
            if (!kept)
                conc[at] = kind == 0 ? 0 : conc[kind == 1 ? 0 : at - at % nx];
        }
    }
}

test_case make_case(recipe how) {
    uint64_t state = how.seed * 977 + (uint64_t)how.nx * 131 + (uint64_t)how.ny;
    test_case c = {.step = {.size = sizeof c.step,
                            .nx = how.nx,
                            .ny = how.ny,
                            .nz = how.nz,
                            .species = how.species,
                            .mass_map_power = how.mass_map_power,
                            .flush_to_zero = how.flush,
                            .dt = TIME_STEP,
                            .dy = CELL,
                            .order = how.order,
                            .camx_rules = !how.general_rules,
                            .periodic = {how.periodic[0], how.periodic[1]}}};
    memcpy(c.step.halo, how.halo, sizeof how.halo);
    const int32_t most = how.most_substeps ? how.most_substeps : 2;
    c.step.substeps = c.substeps = allocate(how.nz, sizeof(int32_t));
    for (int32_t k = 0; k < how.nz; k++)
        c.substeps[k] = most - k % most;
    c.step.dx = c.dx = random_array(how.ny, 0.9f * CELL, 1.1f * CELL, &state);
    c.step.map_scale = c.map_scale = random_array((size_t)how.nx * how.ny, 0.95f, 1.05f, &state);
    c.step.depth = c.depth = random_array(field_cells(&c.step), 80, 120, &state);
    c.step.u = c.u = random_wind(&c, &state);
    c.step.v = c.v = random_wind(&c, &state);
    c.step.conc = c.conc = random_conc(&c.step, how.tiny, &state);
    if (how.constant_runs)
        flatten(c.conc, &c.step, &state);
    c.step.result = c.result = allocate(conc_cells(&c.step), sizeof(float));
    c.step.boundary_mass = c.mass = allocate((size_t)how.species * MASSES, sizeof(double));
    solve_case(&c);
    return c;
}

void spoil_unread_values(test_case *c, float rubbish) {
    const size_t nx = (size_t)c->step.nx, ny = (size_t)c->step.ny;
    for (size_t at = 0; at < field_cells(&c->step); at++) {
        const size_t i = at % nx, j = at / nx % ny;
        const bool outer_row = j == 0 || j == ny - 1, outer_column = i == 0 || i == nx - 1;
        if (outer_row || i == nx - 1)
            c->u[at] = rubbish;
        if (outer_column || j == ny - 1)
            c->v[at] = rubbish;
        if (outer_row && outer_column)
            c->depth[at] = c->map_scale[j * nx + i] = rubbish;
    }
}

static void take_step(hadvppm_solver *solver, const hadvppm_step_file *step, float *conc,
                      double *mass) {
    const hadvppm_flow flow = flow_of(step);
    memcpy(conc, step->conc, conc_cells(step) * sizeof *conc);
    memset(mass, 0x55, (size_t)step->species * MASSES * sizeof *mass);
    flush_subnormals(step->flush_to_zero);
    CHECK_OK(hadvppm_step(solver, &flow, conc, step->species, mass));
    flush_subnormals(false);
}

void solve_case(test_case *made) {
    hadvppm_solver *scalar = open_with(&made->step, options_of(&made->step, "scalar", 1));
    take_step(scalar, &made->step, made->result, made->mass);
    hadvppm_finalize(scalar);
}

void free_case(test_case *made) {
    void *arrays[] = {made->substeps, made->dx,   made->map_scale, made->depth, made->u,
                      made->v,        made->conc, made->result,    made->mass};
    for (size_t n = 0; n < COUNT(arrays); n++)
        free(arrays[n]);
}

hadvppm_solver *open_with(const hadvppm_step_file *step, hadvppm_options options) {
    const hadvppm_grid grid = grid_of(step);
    hadvppm_solver *solver;
    CHECK_OK(hadvppm_init(&solver, &grid, &options));
    return solver;
}

hadvppm_solver *open_tested(const hadvppm_step_file *step, int32_t threads) {
    return open_with(step, options_of(step, tested_backend, threads));
}

double true_mass(const hadvppm_step_file *step, const float *conc) {
    const size_t plane = (size_t)step->nx * step->ny;
    double sum = 0;
    for (size_t i = 0; i < field_cells(step); i++) {
        const double map = step->map_scale[i % plane], dx = step->dx[i % plane / step->nx];
        sum += conc[i] * dx * step->dy * step->depth[i] / (map * map);
    }
    return sum;
}

void check_results(const hadvppm_step_file *step, const float *conc, const double *mass) {
    CHECK(count_differences(conc, step->result, conc_cells(step)) == 0);
    CHECK(!mass || masses_agree(mass, step->boundary_mass, step->species));
}

void check_step_in(float *conc, hadvppm_solver *solver, const hadvppm_step_file *step) {
    double *mass = allocate((size_t)step->species * MASSES, sizeof *mass);
    take_step(solver, step, conc, mass);
    check_results(step, conc, mass);
    free(mass);
}

void check_step(hadvppm_solver *solver, const hadvppm_step_file *step) {
    float *conc = allocate(conc_cells(step), sizeof *conc);
    check_step_in(conc, solver, step);
    free(conc);
}

void check_alone(const hadvppm_step_file *step, int32_t threads) {
    hadvppm_solver *solver = open_tested(step, threads);
    check_step(solver, step);
    hadvppm_finalize(solver);
}
