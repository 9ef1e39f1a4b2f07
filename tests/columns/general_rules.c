/* Without CAMx's rules, vertical advection and diffusion are right for any model. */
#include "column_cases.h"

#include <string.h>

/* The sides are periodic, so mass leaves only through the top and the ground. */
static column_case closed_case(method m, uint64_t seed) {
    column_case c = make_columns((column_recipe){.nx = 5 + (int32_t)seed % 17,
                                                 .ny = 6,
                                                 .nz = 2 + (int32_t)seed % 7,
                                                 .species = 1,
                                                 .method = m,
                                                 .sensitivities = 1,
                                                 .seed = seed,
                                                 .general_rules = true});
    c.step.periodic[0] = c.step.periodic[1] = 1;
    c.step.skip = NULL;
    for (size_t i = 0; i < field_cells(&c.step); i++)
        writable(c.step.conc)[i] = random_fraction(&seed) < 0.6f ? 0 : fabsf(c.step.conc[i]);
    for (size_t i = 0; i < plane_cells(&c.step); i++) {
        writable(c.step.map_scale)[i] = 0.8f + random_fraction(&seed);
        if (m != DIFFUSION)
            writable(c.step.above)[i] = fabsf(c.step.above[i]);
    }
    return c;
}

static void scale(const float *values, size_t count, float factor) {
    for (size_t i = 0; i < count; i++)
        writable(values)[i] *= factor;
}

static void fill(const float *values, size_t count, float value) {
    for (size_t i = 0; i < count; i++)
        writable(values)[i] = value;
}

static void check_budget(column_case *c, const outcome *got) {
    const double before = true_mass(&c->step, c->step.conc);
    const bool diffusion = c->step.stage == HADVPPM_DIFFUSION;
    const double gained = diffusion ? -got->mass[0] : got->mass[0] - got->mass[1];
    for (size_t i = 0; i < field_cells(&c->step); i++) {
        CHECK(got->conc[i] >= 0);
        writable(c->step.depth)[i] += diffusion ? 0 : c->step.dilution[i] * c->step.dt;
    }
    CHECK(fabs(true_mass(&c->step, got->conc) - before - gained) < 1e-6 * (before + fabs(gained)));
}

TEST(advection_of_a_clean_background_succeeds_at_any_dt_and_its_budget_closes) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        note_case("seed %d", (int)seed);
        column_case c = closed_case(seed % 2 ? PPM : IMPLICIT, seed);
        scale(c.step.entrainment, field_cells(&c.step), seed % 2 ? 2 : 1 + (float)seed / 2);
        scale(c.step.dilution, field_cells(&c.step), 13);
        check_against_scalar(&c, 1);
        outcome got = outcome_on(tested_backend, 1, &c);
        check_budget(&c, &got);
        free_outcome(&got);
        free_columns(&c);
    }
}

TEST(the_implicit_method_keeps_camxs_result_where_camx_succeeds) {
    column_case c =
        make_columns((column_recipe){.nx = 19, .ny = 7, .nz = 8, .species = 3, .method = IMPLICIT});
    outcome camx = outcome_on(tested_backend, 1, &c);
    c.step.camx_rules = 0;
    outcome got = outcome_on(tested_backend, 1, &c);
    CHECK(camx.status == HADVPPM_OK && got.status == HADVPPM_OK);
    CHECK(count_differences(got.conc, camx.conc, conc_cells(&c.step)) == 0);
    free_outcome(&camx);
    free_outcome(&got);
    free_columns(&c);
}

TEST(diffusion_is_stable_at_any_dt_and_keeps_mass_on_an_uneven_grid) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        note_case("seed %d", (int)seed);
        column_case c = closed_case(DIFFUSION, seed);
        scale(c.step.kx, field_cells(&c.step), 1 + 4 * (float)seed);
        scale(c.step.ky, field_cells(&c.step), 1 + 40 * (float)(seed % 3));
        check_against_scalar(&c, 1);
        outcome got = outcome_on(tested_backend, 1, &c);
        check_budget(&c, &got);
        free_outcome(&got);
        free_columns(&c);
    }
}

/* A sub-step of t multiplies this wave by 1 - 2 k t / dx^2, and 2 k dt / dx^2 is 2.4 here. */
TEST(horizontal_diffusion_takes_the_fewest_stable_substeps) {
    column_case c = make_columns((column_recipe){
        .nx = 12, .ny = 4, .nz = 2, .species = 1, .method = DIFFUSION, .general_rules = true});
    hadvppm_step_file *s = &c.step;
    const size_t cells = field_cells(s);
    s->periodic[0] = s->periodic[1] = 1, s->map_scale = NULL, s->dt = 60;
    fill(s->dx, 4, 100), fill(s->depth, cells, 50), fill(s->kx, cells, 200), fill(s->ky, cells, 0);
    fill(s->pressure, cells, 1000), fill(s->temperature, cells, 290), fill(s->kz, cells, 0);
    fill(s->deposition_velocity, plane_cells(s), 0);
    for (size_t i = 0; i < cells; i++)
        writable(s->conc)[i] = (float[]){1, 0, -1, 0}[i % 4];
    outcome got = outcome_on(tested_backend, 1, &c);
    for (size_t i = 0; i < cells; i++)
        CHECK(fabs(got.conc[i] - s->conc[i] * pow(1 - 2.4 / 3, 3)) < 1e-6);
    free_outcome(&got);
    free_columns(&c);
}

TEST(a_day_of_strong_mixing_in_thin_layers_keeps_its_mass) {
    column_case c = closed_case(DIFFUSION, 6);
    c.step.dt = 300;
    scale(c.step.depth, field_cells(&c.step), 0.05f);
    fill(c.step.kz, field_cells(&c.step), 1000);
    fill(c.step.deposition_velocity, plane_cells(&c.step), 0);
    hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
    outcome got = before_call(&c);
    for (int step = 0; step < 288; step++)
        call_into(&got, solver, &c);
    CHECK_OK(got.status);
    CHECK(fabs(true_mass(&c.step, got.conc) / true_mass(&c.step, c.step.conc) - 1) < 2e-5);
    hadvppm_finalize(solver);
    free_outcome(&got);
    free_columns(&c);
}

TEST(molecules_per_cubic_metre_give_what_a_larger_unit_gives) {
    for (int n = 0; n < 3 * METHODS; n++) {
        note_case("case %d", n);
        column_case c = make_columns((column_recipe){.nx = 19,
                                                     .ny = 6,
                                                     .nz = 7,
                                                     .species = 1,
                                                     .method = n % METHODS,
                                                     .seed = n,
                                                     .general_rules = true});
        outcome small = outcome_on(tested_backend, 1, &c);
        const float unit = ldexpf(1, 62 + 2 * n);
        scale(small.conc, conc_cells(&c.step), unit);
        scale(c.step.conc, conc_cells(&c.step), unit);
        scale(c.step.above, c.step.above ? plane_cells(&c.step) : 0, unit);
        outcome large = outcome_on(tested_backend, 1, &c);
        CHECK_OK(large.status);
        CHECK(count_differences(large.conc, small.conc, conc_cells(&c.step)) == 0);
        c.step.camx_rules = 1;
        check_against_scalar(&c, 1);
        free_outcome(&small);
        free_outcome(&large);
        free_columns(&c);
    }
}

static void check_refused_but_for_camx(column_case *c, const char *words) {
    outcome before = before_call(c), got = outcome_on(tested_backend, 1, c);
    CHECK_REFUSED(got.status, HADVPPM_BAD_FLOW, words);
    check_same(c, &got, &before, 0);
    free_outcome(&got);
    c->step.camx_rules = 1;
    got = outcome_on(tested_backend, 1, c);
    CHECK(got.status != HADVPPM_BAD_FLOW);
    free_outcome(&before);
    free_outcome(&got);
    free_columns(c);
}

#define CHECK_CHANGE_REFUSED(how, change, words)                                                   \
    do {                                                                                           \
        column_case c = make_columns((column_recipe){                                              \
            .nx = 10, .ny = 9, .nz = 3, .species = 1, .method = (how), .general_rules = true});    \
        change;                                                                                    \
        check_refused_but_for_camx(&c, words);                                                     \
    } while (0)

TEST(what_only_camxs_rules_accept_is_refused_by_name_and_changes_nothing) {
    CHECK_CHANGE_REFUSED(
        DIFFUSION, writable(c.step.temperature)[32] = 15,
        "temperature at column 2, row 3, layer 0 (from 0) is 15; it must be in kelvin");
    CHECK_CHANGE_REFUSED(DIFFUSION, writable(c.step.pressure)[32] = 300, "upside down");
    CHECK_CHANGE_REFUSED(DIFFUSION, writable(c.step.pressure)[32] = 999999, "pressure at column 2");
    CHECK_CHANGE_REFUSED(DIFFUSION, writable(c.step.deposition_velocity)[32] = 999, "velocity at");
    CHECK_CHANGE_REFUSED(DIFFUSION, writable(c.step.depth)[30] = NAN, "depth at column 0, row 3");
    CHECK_CHANGE_REFUSED(DIFFUSION, writable(c.step.kx)[122] = 1e9f,
                         "kx and ky in layer 1 (from 0) need more than 1000 sub-steps");
    CHECK_CHANGE_REFUSED(DIFFUSION, (c.step.halo[3] = 4, writable(c.step.ky)[122] = 1e5f),
                         "sub-steps to be stable, and a halo allows only 1");
    CHECK_CHANGE_REFUSED(IMPLICIT, writable(c.step.entrainment)[32] = -999,
                         "entrainment at column 2, row 3, layer 0 (from 0) is -999");
    CHECK_CHANGE_REFUSED(IMPLICIT, writable(c.step.dilution)[32] = 99, "dilution at column 2");
    CHECK_CHANGE_REFUSED(IMPLICIT, writable(c.step.dilution)[32] = -0.2f, "thins the layer");
    CHECK_CHANGE_REFUSED(
        PPM, (writable(c.step.dilution)[32] = -0.2f, writable(c.step.entrainment)[32] = 1),
        "thins the layer");
}
