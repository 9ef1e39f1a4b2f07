/* Vertical advection and diffusion give CAMx's bits, on any back end. */
#include "column_cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hadvppm_step_file *stored(const char *name, const char *stage) {
    char path[100];
    (void)snprintf(path, sizeof path, "vectors/columns/%s_%s.step", name, stage);
    note_case("%s", path);
    hadvppm_step_file *step;
    CHECK_OK(hadvppm_step_file_read(path, &step));
    return step;
}

TEST(stored_calls_give_the_results_of_camx) {
    static const char *const NAMES[] = {"cb05", "drained", "camx720", "ppm720",
#ifdef __x86_64__ /* other processors flush in their own way */
                                        "tiny_ftz"
#endif
    };
    for (size_t n = 0; n < 2 * COUNT(NAMES); n++) {
        hadvppm_step_file *step = stored(NAMES[n / 2], n % 2 ? "diffuse" : "advect");
        const column_case c = {.step = *step};
        const outcome camx = {HADVPPM_OK, writable(step->result), NULL,
                              writable(step->deposited_result),
                              (double *)(n % 2 ? step->deposited_mass : step->top_mass)};
        outcome got = outcome_on(tested_backend, 1, &c);
        CHECK_OK(got.status);
        check_same(&c, &got, &camx, 1e-12);
        free_outcome(&got);
        hadvppm_step_file_free(step);
    }
}

TEST(the_implicit_method_fails_in_the_cell_where_camx_stopped) {
    hadvppm_step_file *step = stored("not_positive", "advect");
    outcome got = outcome_on(tested_backend, 1, &(column_case){.step = *step});
    CHECK_REFUSED(got.status, HADVPPM_NOT_POSITIVE, "column 9, row 2, layer 3, species 0");
    free_outcome(&got);
    hadvppm_step_file_free(step);
}

TEST(every_random_call_equals_scalar) {
    uint64_t state = 1;
    for (int32_t n = 0; n < 540; n++) {
        column_recipe how = {.nx = 4 + n / METHODS % 37,
                             .ny = 4 + (int32_t)(9 * random_fraction(&state)),
                             .nz = 2 + (int32_t)(7 * random_fraction(&state)),
                             .species = 1 + n % 7,
                             .method = n % METHODS,
                             .sensitivities = n % 5 / 2,
                             .tiny = n % 11 > 6,
                             .flush = n % 11 > 8,
                             .wide = n / 3 % 2,
                             .seed = (uint64_t)(1000 * random_fraction(&state)),
                             .general_rules = n % 13 > 7};
        for (int side = 0; side < 4; side++)
            if ((side < 2 ? how.nx : how.ny) > 8 && random_fraction(&state) < 0.4f)
                how.halo[side] = 2 + (n + side) % 3;
        note_case("case %d", n);
        column_case c = make_columns(how);
        c.step.periodic[0] = n % 4 == 1 && !how.halo[0] && !how.halo[1];
        c.step.periodic[1] = n % 5 == 1 && !how.halo[2] && !how.halo[3];
        check_against_scalar(&c, 1);
        free_columns(&c);
    }
}

static void check_same_alone(const column_case *c, const outcome *all, size_t before) {
    const size_t plane = plane_cells(&c->step), cells = field_cells(&c->step);
    const bool diffusion = c->step.stage == HADVPPM_DIFFUSION;
    column_case one = *c;
    one.step.species = 1;
    one.step.conc += before * cells;
    one.sensitivities += before * cells;
    if (diffusion) {
        one.step.deposition_velocity += before * plane;
        one.step.deposition_planes = 0;
    } else {
        one.step.above += before * plane;
        one.sensitivities_above += before * plane;
    }
    outcome alone = outcome_on(tested_backend, 1, &one);
    const outcome among = {HADVPPM_OK, all->conc + before * cells,
                           all->sensitivities + before * cells, NULL,
                           all->mass + before * (diffusion ? 1 : 2)};
    check_same(&one, &alone, &among, 0);
    free_outcome(&alone);
}

/* Species do not affect one another, so each is the same alone. */
TEST(species_may_outnumber_a_round) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = make_columns((column_recipe){.nx = 13,
                                                     .ny = 11,
                                                     .nz = 3,
                                                     .species = 260,
                                                     .method = m,
                                                     .sensitivities = 1,
                                                     .seed = 1});
        outcome all = outcome_on(tested_backend, 1, &c);
        CHECK_OK(all.status);
        for (size_t species = 0; species < 260; species += 37)
            check_same_alone(&c, &all, species);
        free_outcome(&all);
        free_columns(&c);
    }
}

TEST(no_result_depends_on_the_thread_count) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = make_columns((column_recipe){.nx = 61,
                                                     .ny = 42,
                                                     .nz = 3,
                                                     .species = 14,
                                                     .method = m,
                                                     .sensitivities = 1,
                                                     .wide = true,
                                                     .seed = 2});
        outcome one = outcome_on(tested_backend, 1, &c);
        for (int32_t threads = 2; threads <= 5; threads += 3) {
            outcome several = outcome_on(tested_backend, threads, &c);
            CHECK_OK(several.status);
            check_same(&c, &one, &several, 0);
            free_outcome(&several);
        }
        check_against_scalar(&c, 3);
        free_outcome(&one);
        free_columns(&c);
    }
}

TEST(the_failure_named_is_the_first_by_row_column_species_and_layer) {
    enum { NX = 61, NY = 42, NZ = 4 };
    column_case c = make_columns((column_recipe){
        .nx = NX, .ny = NY, .nz = NZ, .species = 140, .method = IMPLICIT, .seed = 0});
    float(*conc)[NZ][NY][NX] = (void *)c.step.conc;
    memset(writable(c.step.entrainment), 0, field_cells(&c.step) * sizeof(float));
    conc[0][0][30][2] = conc[1][0][7][21] = conc[139][0][7][20] = -1;
    conc[135][3][7][20] = conc[135][2][7][20] = 0;
    conc[0][0][0][5] = -1; /* in the ring, which is not advected */
    for (int32_t threads = 1; threads <= 3; threads += 2) {
        outcome got = outcome_on(tested_backend, threads, &c);
        CHECK_REFUSED(got.status, HADVPPM_NOT_POSITIVE,
                      "0 at column 20, row 7, layer 2, species 135");
        free_outcome(&got);
    }
    free_columns(&c);
}

TEST(violent_flows_fail_or_not_as_in_the_reference) {
    int failures = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        note_case("seed %d", (int)seed);
        column_case c = make_columns((column_recipe){.nx = 19,
                                                     .ny = 6,
                                                     .nz = 9,
                                                     .species = 2,
                                                     .method = IMPLICIT,
                                                     .sensitivities = 1,
                                                     .seed = seed});
        for (size_t i = 0; i < field_cells(&c.step); i++)
            writable(c.step.entrainment)[i] *= 1 + (float)seed / 4;
        outcome expected = outcome_on("scalar", 1, &c);
        char message[300];
        (void)snprintf(message, sizeof message, "%s", hadvppm_last_error());
        outcome got = outcome_on(tested_backend, 1, &c);
        if (expected.status == HADVPPM_OK)
            check_against_scalar(&c, 1);
        else
            CHECK_REFUSED(got.status, HADVPPM_NOT_POSITIVE, message);
        failures += expected.status != HADVPPM_OK;
        free_outcome(&got);
        free_outcome(&expected);
        free_columns(&c);
    }
    CHECK(failures > 5 && failures < 55);
}

TEST(a_system_without_a_solution_fails_but_a_nan_in_conc_stays_in_its_column) {
    column_case c = make_columns(
        (column_recipe){.nx = 20, .ny = 5, .nz = 3, .species = 1, .method = IMPLICIT, .seed = 0});
    const size_t at = 2 * 20 + 7, plane = plane_cells(&c.step);
    writable(c.step.conc)[at + 1] = NAN;
    outcome got = outcome_on(tested_backend, 1, &c);
    CHECK_OK(got.status);
    for (size_t i = 0; i < field_cells(&c.step); i++)
        CHECK(!isnan(got.conc[i]) == (i % plane != at + 1));
    free_outcome(&got);
    /* The lowest layer shrinks to nothing. */
    writable(c.step.depth)[at] = c.step.dt;
    writable(c.step.dilution)[at] = -1;
    writable(c.step.entrainment)[at] = 0;
    got = outcome_on(tested_backend, 1, &c);
    CHECK_REFUSED(got.status, HADVPPM_NOT_POSITIVE, "nan at column 7, row 2, layer 0");
    free_outcome(&got);
    free_columns(&c);
}

/* Doubling is exact, so a sensitivity that is -2 times its species must stay so. A negative one
 * would fail, and would not be retried alike, if it did not follow its species' system. */
TEST(a_sensitivity_follows_its_species_and_changes_nothing_else) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = make_columns((column_recipe){
            .nx = 33, .ny = 9, .nz = 7, .species = 3, .method = m, .sensitivities = 2, .seed = 1});
        const size_t cells = field_cells(&c.step), plane = plane_cells(&c.step);
        for (size_t s = 0; s < 3; s++) {
            for (size_t i = 0; i < cells; i++)
                writable(c.sensitivities)[(2 * s + 1) * cells + i] =
                    -2 * c.step.conc[s * cells + i];
            for (size_t i = 0; m != DIFFUSION && i < plane; i++)
                writable(c.sensitivities_above)[(2 * s + 1) * plane + i] =
                    -2 * c.step.above[s * plane + i];
        }
        outcome with = outcome_on(tested_backend, 1, &c);
        CHECK_OK(with.status);
        for (size_t s = 0; s < 3; s++)
            for (size_t i = 0; i < cells; i++)
                CHECK(with.sensitivities[(2 * s + 1) * cells + i] == -2 * with.conc[s * cells + i]);
        c.sensitivity_count = 0;
        outcome without = outcome_on(tested_backend, 1, &c);
        check_same(&c, &with, &without, 0);
        free_outcome(&with);
        free_outcome(&without);
        free_columns(&c);
    }
}

TEST(the_tallies_are_optional_and_leave_conc_alone) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = make_columns(
            (column_recipe){.nx = 21, .ny = 9, .nz = 4, .species = 4, .method = m, .seed = 1});
        hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
        outcome all = outcome_on(tested_backend, 1, &c), some = before_call(&c);
        double *mass = some.mass;
        some.mass = NULL;
        call_into(&some, solver, &c);
        some.mass = all.mass;
        check_same(&c, &all, &some, 0);
        some.mass = mass;
        free_outcome(&all);
        free_outcome(&some);
        hadvppm_finalize(solver);
        free_columns(&c);
    }
}

TEST(no_deposition_is_a_velocity_of_zero) {
    column_case c = make_columns(
        (column_recipe){.nx = 21, .ny = 9, .nz = 4, .species = 4, .method = DIFFUSION, .seed = 1});
    memset(writable(c.step.deposition_velocity), 0, 4 * plane_cells(&c.step) * sizeof(float));
    outcome zero = outcome_on(tested_backend, 1, &c), none = before_call(&c);
    hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
    const hadvppm_mixing mixing = mixing_of(&c.step);
    CHECK_OK(hadvppm_diffuse(solver, &mixing, none.conc, 4, NULL));
    memset(none.mass, 0, 4 * sizeof(double));
    check_same(&c, &zero, &none, 0);
    hadvppm_finalize(solver);
    free_outcome(&zero);
    free_outcome(&none);
    free_columns(&c);
}
