/* Tracers in classes. stored_tracers.c compares them with CAMx's own results. */
#include "cases.h"

#include <stdlib.h>
#include <string.h>

enum { SPECIES = 4, CLASSES = 4, TRACERS = 6 };

/* The second class is empty, and no class uses the last species. */
static const int32_t CLASS_START[CLASSES + 1] = {0, 2, 2, 3, TRACERS};
static const float WEIGHT[CLASSES][SPECIES] = {{1}, {0}, {0.3f, 2, 7}, {0, 1, 1}};

static hadvppm_tracers tracers_in(float *values) {
    return (hadvppm_tracers){sizeof(hadvppm_tracers), values, CLASS_START, WEIGHT[0],
                             .classes = CLASSES};
}

/* Some are below the floor. */
static float *random_tracers(const test_case *c) {
    uint64_t state = 5;
    float *values = allocate(TRACERS * field_cells(&c->step), sizeof *values);
    for (size_t i = 0; i < TRACERS * field_cells(&c->step); i++)
        values[i] = random_fraction(&state) - 0.1f;
    return values;
}

/* Checks conc and the boundary mass against the plain step's. */
static void carry(const test_case *c, hadvppm_options options, float *values) {
    hadvppm_solver *solver = open_with(&c->step, options);
    const hadvppm_flow flow = flow_of(&c->step);
    const hadvppm_tracers tracers = tracers_in(values);
    float *conc = copy_of(c->conc, conc_cells(&c->step));
    double mass[SPECIES * MASSES];
    CHECK_OK(hadvppm_step_with_tracers(solver, &flow, conc, SPECIES, mass, &tracers));
    check_results(&c->step, conc, mass);
    hadvppm_finalize(solver);
    free(conc);
}

static void check_against_scalar(recipe how, int32_t threads) {
    note_case("%d x %d, seed %d", how.nx, how.ny, (int)how.seed);
    test_case c = make_case(how);
    float *expected = random_tracers(&c), *values = random_tracers(&c);
    const size_t count = TRACERS * field_cells(&c.step);
    carry(&c, options_of(&c.step, "scalar", 1), expected);
    CHECK(count_differences(values, expected, count) > count / 20);
    carry(&c, options_of(&c.step, tested_backend, threads), values);
    CHECK(count_differences(values, expected, count) == 0);
    for (size_t i = 0; i < count; i++)
        CHECK(isfinite(values[i]));
    free(expected);
    free(values);
    free_case(&c);
}

TEST(a_tracer_equals_scalar_in_every_shape_and_order) {
    for (int32_t n = 0; n < 60; n++) {
        const int32_t periodic = n % 4 ? 0 : n / 4 % 4;
        check_against_scalar(
            (recipe){.nx = 4 + n,
                     .ny = 63 - n,
                     .nz = 2,
                     .species = SPECIES,
                     .halo = {periodic ? 0 : n % 2, 0, 0, periodic ? 0 : n % 3 / 2},
                     .most_substeps = 1 + n % 3,
                     .seed = n,
                     .order = n % 5,
                     .periodic = {periodic & 1, periodic >> 1},
                     .constant_runs = n % 7 < 3},
            1);
    }
}

TEST(tracers_do_not_depend_on_the_thread_count) {
    for (int32_t threads = 2; threads <= 5; threads += 3)
        check_against_scalar(
            (recipe){.nx = 45, .ny = 37, .nz = 7, .species = SPECIES, .most_substeps = 3}, threads);
}

TEST(a_classs_tracers_go_on_adding_up_to_its_species) {
    test_case c =
        make_case((recipe){.nx = 23, .ny = 20, .nz = 1, .species = SPECIES, .most_substeps = 1});
    const size_t cells = field_cells(&c.step);
    float *values = random_tracers(&c);
    for (size_t i = 0; i < cells; i++) {
        c.u[i] /= 4, c.v[i] /= 4;
        c.conc[i] = 10 + (float)(i % 5);
        values[i] = i % 3 ? c.conc[i] : 0;
        values[cells + i] = c.conc[i] - values[i];
    }
    solve_case(&c);
    carry(&c, options_of(&c.step, tested_backend, 1), values);
    for (size_t i = 0; i < cells; i++)
        CHECK(fabsf(values[i] + values[cells + i] - c.result[i]) < 1e-5f);
    free(values);
    free_case(&c);
}

/* The last two blocks of lines overlap, and the first of them empties the lines that they share. */
TEST(a_tracer_leaves_with_its_species_at_courant_one) {
    enum { NX = 8, NY = 37 };
    test_case c =
        make_case((recipe){.nx = NX, .ny = NY, .nz = 1, .species = SPECIES, .most_substeps = 1});
    c.step.map_scale = NULL, c.step.dt = 100;
    for (size_t i = 0; i < field_cells(&c.step); i++)
        c.dx[i / NX] = 1000, c.depth[i] = 64, c.u[i] = 10, c.v[i] = 0;
    for (size_t row = 1; row < NY - 1; row++) {
        note_case("row %zu", row);
        float values[TRACERS][NY][NX] = {0};
        memset(c.conc, 0, conc_cells(&c.step) * sizeof *c.conc);
        values[0][row][NX - 2] = c.conc[row * NX + NX - 2] = 1;
        solve_case(&c);
        carry(&c, options_of(&c.step, tested_backend, 1), values[0][0]);
        CHECK(values[0][row][NX - 2] < 1e-6f);
    }
    free_case(&c);
}

TEST(tracers_in_molecules_per_cubic_metre_give_what_a_larger_unit_gives) {
    test_case c = make_case((recipe){.nx = 23,
                                     .ny = 20,
                                     .nz = 1,
                                     .species = SPECIES,
                                     .most_substeps = 1,
                                     .general_rules = true});
    const size_t count = TRACERS * field_cells(&c.step);
    float *small = random_tracers(&c), *large = random_tracers(&c);
    for (size_t i = 0; i < count; i++) {
        c.u[i % field_cells(&c.step)] *= 0.8f, c.v[i % field_cells(&c.step)] *= 0.8f;
        c.conc[i % conc_cells(&c.step)] = 2 + small[i];
        large[i] = 0x1p80f * (small[i] += 1);
    }
    solve_case(&c);
    carry(&c, options_of(&c.step, tested_backend, 1), small);
    for (size_t i = 0; i < conc_cells(&c.step); i++)
        c.conc[i] *= 0x1p80f;
    solve_case(&c);
    carry(&c, options_of(&c.step, tested_backend, 1), large);
    for (size_t i = 0; i < count; i++)
        CHECK(large[i] == 0x1p80f * small[i]);
    free(small);
    free(large);
    free_case(&c);
}

TEST(a_step_without_tracers_is_a_plain_one) {
    test_case c = make_case((recipe){.nx = 9, .ny = 8, .nz = 2, .species = SPECIES});
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const hadvppm_flow flow = flow_of(&c.step);
    const hadvppm_tracers none = {.size = sizeof none};
    for (int n = 0; n < 2; n++) {
        float *conc = copy_of(c.conc, conc_cells(&c.step));
        CHECK_OK(hadvppm_step_with_tracers(solver, &flow, conc, SPECIES, NULL, n ? &none : NULL));
        check_results(&c.step, conc, NULL);
        free(conc);
    }
    hadvppm_finalize(solver);
    free_case(&c);
}

static void check_refused(const hadvppm_tracers *tracers, int32_t species, const char *words) {
    test_case c = make_case((recipe){.nx = 9, .ny = 8, .nz = 2, .species = SPECIES});
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const hadvppm_flow flow = flow_of(&c.step);
    float *conc = copy_of(c.conc, conc_cells(&c.step));
    CHECK_REFUSED(hadvppm_step_with_tracers(solver, &flow, conc, species, NULL, tracers),
                  HADVPPM_BAD_ARGUMENT, words);
    CHECK(count_differences(conc, c.conc, conc_cells(&c.step)) == 0);
    free(conc);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(bad_tracers_are_refused) {
    float value = 0, weight[CLASSES][SPECIES];
    hadvppm_tracers t = tracers_in(NULL);
    check_refused(&t, SPECIES, "values is a null pointer");
    t = tracers_in(&value);
    check_refused(&t, 0, "no species to carry");
    t.size = 8;
    check_refused(&t, SPECIES, "sizeof(hadvppm_tracers)");
    t.size = sizeof t, t.classes = -1;
    check_refused(&t, SPECIES, "classes is -1");
    t.classes = CLASSES, t.class_start = (const int32_t[]){1, 2, 2, 3, 6};
    check_refused(&t, SPECIES, "must begin with 0");
    t.class_start = (const int32_t[]){0, 2, 2, 7, 6};
    check_refused(&t, SPECIES, "falls from 7 to 6 at class 3");
    t.class_start = (const int32_t[]){0, 1, 2, 3, 6};
    check_refused(&t, SPECIES, "class 1 (from 0) has tracers, but no species");
    t.class_start = CLASS_START, t.weight = NULL;
    check_refused(&t, SPECIES, "weight is a null pointer");
    t.weight = memcpy(weight, WEIGHT, sizeof weight);
    const float bad[] = {NAN, -INFINITY, 9.96921e36f};
    for (size_t n = 0; n < COUNT(bad); n++) {
        weight[3][2] = bad[n];
        check_refused(&t, SPECIES, "weight at class 3, species 2");
    }
}
