/* Without CAMx's rules, the horizontal step is right for any model. */
#include "cases.h"

#include <stdlib.h>
#include <string.h>

static void scale(float *values, size_t count, float factor) {
    for (size_t i = 0; i < count; i++)
        values[i] *= factor;
}

/* Depths jump tenfold from cell to cell, and map scales threefold. */
static test_case rough_case(uint64_t seed) {
    test_case c = make_case((recipe){.nx = 9 + (int32_t)seed % 13,
                                     .ny = 20 - (int32_t)seed % 11,
                                     .nz = 2,
                                     .species = 1,
                                     .most_substeps = 1,
                                     .seed = seed,
                                     .periodic = {seed % 3 == 1, seed % 4 == 2},
                                     .general_rules = true});
    for (size_t i = 0; i < field_cells(&c.step); i++) {
        c.depth[i] = 20 * powf(10, random_fraction(&seed));
        c.map_scale[i % plane_cells(&c.step)] = 0.7f + 1.4f * random_fraction(&seed);
        c.conc[i] = random_fraction(&seed) < 0.5f ? 0 : fabsf(c.conc[i]);
    }
    return c;
}

/* This is the rule of docs/scheme.md, for one sub-step of the whole dt. */
static double weighted_courant(const test_case *c, size_t layer, size_t i, size_t j, bool in_y) {
    const hadvppm_step_file *s = &c->step;
    const size_t nx = (size_t)s->nx, next_j = (j + in_y) % s->ny;
    const size_t at[2] = {j * nx + i, next_j * nx + (i + !in_y) % nx};
    const float *h = c->depth + layer * plane_cells(s);
    const double wind = (in_y ? c->v : c->u)[layer * plane_cells(s) + at[0]];
    const double a[2] = {h[at[0]] * (in_y ? c->dx[j] : 1), h[at[1]] * (in_y ? c->dx[next_j] : 1)};
    const double m = c->map_scale[at[wind < 0]], other_m = c->map_scale[at[wind >= 0]];
    const double r = m * m / (m + other_m) * (a[0] + a[1]) / a[wind < 0];
    return fabs(wind) * s->dt / (in_y ? s->dy : c->dx[j]) * fmax(1, (7 * r - 4) / 3);
}

static int32_t expected_substeps(const test_case *c, size_t layer) {
    const size_t nx = (size_t)c->step.nx, ny = (size_t)c->step.ny;
    const bool wrap_x = c->step.periodic[0], wrap_y = c->step.periodic[1];
    double most = 0;
    for (size_t j = 0; j < ny; j++)
        for (size_t i = 0; i < nx; i++) {
            if ((wrap_x || i < nx - 1) && (wrap_y || (j > 0 && j < ny - 1)))
                most = fmax(most, weighted_courant(c, layer, i, j, false));
            if ((wrap_y || j < ny - 1) && (wrap_x || (i > 0 && i < nx - 1)))
                most = fmax(most, weighted_courant(c, layer, i, j, true));
        }
    return (int32_t)ceil(most / 0.5);
}

TEST(automatic_substeps_allow_for_depth_and_map_scale_and_keep_conc_from_going_negative) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        note_case("seed %d", (int)seed);
        test_case c = rough_case(seed);
        c.step.dt /= 4;
        if (seed % 6 == 1) /* so that the face which closes the domain decides */
            c.u[3 * c.step.nx - 1] = 300, c.depth[3 * c.step.nx - 1] = 20;
        hadvppm_solver *solver = open_tested(&c.step, 1);
        hadvppm_flow flow = flow_of(&c.step);
        flow.substeps = NULL;
        int32_t counts[2];
        CHECK_OK(hadvppm_prepare(solver, &flow, counts));
        CHECK(counts[0] == expected_substeps(&c, 0) && counts[1] == expected_substeps(&c, 1));
        CHECK_OK(hadvppm_step(solver, &flow, c.conc, 1, NULL));
        for (size_t i = 0; i < conc_cells(&c.step); i++)
            CHECK(c.conc[i] >= 0);
        hadvppm_finalize(solver);
        free_case(&c);
    }
}

TEST(by_default_only_automatic_substeps_alternate_and_not_under_camxs_rules) {
    for (int n = 0; n < 4; n++) {
        const bool automatic = n & 1, general = n & 2;
        test_case c =
            make_case((recipe){.nx = 12, .ny = 9, .nz = 1, .species = 1, .general_rules = general});
        hadvppm_solver *solver = open_tested(&c.step, 1);
        hadvppm_flow flow = flow_of(&c.step);
        flow.order = HADVPPM_ORDER_DEFAULT;
        flow.substeps = automatic ? NULL : c.substeps;
        float *conc = copy_of(c.conc, conc_cells(&c.step));
        CHECK_OK(hadvppm_prepare(solver, &flow, c.substeps));
        CHECK_OK(hadvppm_step(solver, NULL, conc, 1, NULL));
        c.step.order = automatic && general ? HADVPPM_ORDER_ALTERNATING : HADVPPM_ORDER_XY;
        solve_case(&c);
        CHECK(c.substeps[0] > 1);
        check_results(&c.step, conc, NULL);
        hadvppm_finalize(solver);
        free(conc);
        free_case(&c);
    }
}

/* Steps once with the flow, and once with the flow prepared. words is NULL if both must succeed. */
static void check_both_ways(const test_case *c, const char *words) {
    hadvppm_solver *solver = open_tested(&c->step, 1);
    const hadvppm_flow flow = flow_of(&c->step);
    float *conc = copy_of(c->conc, conc_cells(&c->step));
    for (int prepared = 0; prepared < 2; prepared++) {
        hadvppm_status status = prepared ? hadvppm_prepare(solver, &flow, NULL) : HADVPPM_OK;
        if (status == HADVPPM_OK)
            status = hadvppm_step(solver, prepared ? NULL : &flow, conc, c->step.species, NULL);
        CHECK(words ? status != HADVPPM_OK && is_refusal(status, status, words)
                    : status == HADVPPM_OK);
        CHECK(!words == (count_differences(conc, c->conc, conc_cells(&c->step)) > 0));
    }
    hadvppm_finalize(solver);
    free(conc);
}

TEST(a_halo_that_is_too_thin_is_refused_with_the_width_that_would_do) {
    for (int side = 0; side < 4; side++) {
        note_case("side %d", side);
        test_case c = make_case((recipe){
            .nx = 14, .ny = 13, .nz = 3, .species = 1, .most_substeps = 1, .general_rules = true});
        c.substeps[1] = 2;
        c.step.halo[side] = 7;
        check_both_ways(&c, NULL);
        c.step.halo[side] = 6;
        check_both_ways(&c,
                        "is 6, but layer 1 (from 0) takes 2 sub-steps; use a halo of at least 7");
        c.step.order = side < 2 ? HADVPPM_ORDER_Y : HADVPPM_ORDER_X;
        check_both_ways(&c, NULL);
        c.step.order = HADVPPM_ORDER_XY, c.step.camx_rules = 1;
        check_both_ways(&c, NULL);
        free_case(&c);
    }
}

TEST(given_substeps_must_keep_the_courant_number_within_one_on_the_ground) {
    test_case c = make_case((recipe){
        .nx = 9, .ny = 8, .nz = 1, .species = 1, .most_substeps = 1, .general_rules = true});
    for (size_t i = 0; i < field_cells(&c.step); i++)
        c.u[i] = 10, c.v[i] = 0, c.map_scale[i] = i / 9 == 5 ? 2 : 1, c.dx[i / 9] = 1000;
    c.step.dt = 50;
    check_both_ways(&c, NULL);
    c.step.dt = 60;
    check_both_ways(&c, "row 5, layer 0 (from 0) is 10 and gives Courant number 1.2");
    c.step.camx_rules = 1;
    check_both_ways(&c, NULL);
    free_case(&c);
}

TEST(a_wind_of_minus_999_and_a_unit_that_would_overflow_are_refused) {
    test_case c =
        make_case((recipe){.nx = 9, .ny = 8, .nz = 1, .species = 2, .general_rules = true});
    c.step.dt = 1;
    const float wind = c.v[21];
    c.v[21] = -999;
    check_both_ways(&c, "v at column 3, row 2, layer 0 (from 0) is -999; winds must be from");
    c.v[21] = wind;
    for (size_t i = field_cells(&c.step); i < conc_cells(&c.step); i++)
        c.conc[i] = 1e30f;
    check_both_ways(&c, "species 1 (from 0) is 1e+30, and its mass would overflow");
    free_case(&c);
}

/* Scaling by a power of two is exact, so the unit must not show in the result. */
TEST(molecules_per_cubic_metre_give_what_a_larger_unit_gives) {
    for (int power = 56; power <= 80; power += 6) {
        note_case("2^%d", power);
        test_case c = make_case((recipe){.nx = 21,
                                         .ny = 19,
                                         .nz = 1,
                                         .species = 2,
                                         .seed = power,
                                         .general_rules = true,
                                         .constant_runs = power % 4});
        const float unit = ldexpf(1, power);
        scale(c.conc, conc_cells(&c.step), unit);
        scale(c.result, conc_cells(&c.step), unit);
        for (int m = 0; m < 2 * MASSES; m++)
            c.mass[m] *= unit;
        check_alone(&c.step, 1);
        c.step.camx_rules = 1;
        solve_case(&c);
        check_alone(&c.step, 1);
        free_case(&c);
    }
}
