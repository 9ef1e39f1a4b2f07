/* Vertical advection and diffusion as guests in a model's process. */
#include "column_cases.h"
#include "common/fp_state.h"
#include "fenced.h"

#include <fenv.h>
#include <stdlib.h>

static const int TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

static void spoil(const float *planes, size_t count, size_t plane, size_t at, float rubbish) {
    for (size_t n = 0; planes && n < count; n++)
        writable(planes)[n * plane + at] = rubbish;
}

/* The case has a halo of 3 in the west, and no other. */
static bool is_changed(const hadvppm_step_file *step, size_t at) {
    const int32_t i = (int32_t)(at % step->nx), j = (int32_t)(at / step->nx);
    return i >= (step->stage == HADVPPM_DIFFUSION ? 1 : 2) && i < step->nx - 1 && j > 0 &&
           j < step->ny - 1 && !step->skip[at];
}

static void spoil_unread_inputs(const column_case *c, float rubbish) {
    const hadvppm_step_file *s = &c->step;
    const size_t plane = plane_cells(s), nx = (size_t)s->nx, nz = (size_t)s->nz;
    for (size_t at = 0; at < plane; at++) {
        const bool last_row = at >= plane - nx, last_column = at % nx == nx - 1;
        const bool outer_row = at < nx || last_row, outer_column = at % nx == 0 || last_column;
        const size_t layers = is_changed(s, at) ? 0 : nz, species = layers ? s->species : 0;
        spoil(s->depth, layers, plane, at, rubbish);
        spoil(s->entrainment, layers, plane, at, rubbish);
        spoil(s->dilution, layers, plane, at, rubbish);
        spoil(s->kz, layers, plane, at, rubbish);
        spoil(s->kz, 1, plane, (nz - 1) * plane + at, rubbish);
        spoil(s->above, species, plane, at, rubbish);
        spoil(c->sensitivities_above, species * c->sensitivity_count, plane, at, rubbish);
        spoil(s->deposition_velocity, species, plane, at, rubbish);
        spoil(s->kx, outer_row || last_column ? nz : 0, plane, at, rubbish);
        spoil(s->ky, outer_column || last_row ? nz : 0, plane, at, rubbish);
        spoil(s->pressure, outer_row && outer_column ? nz : 0, plane, at, rubbish);
        spoil(s->temperature, outer_row && outer_column ? nz : 0, plane, at, rubbish);
    }
}

TEST(values_that_nothing_reads_may_hold_anything_even_with_traps_on) {
    const float rubbish[] = {NAN, 3e38f, -INFINITY, 0, __builtin_nansf("")};
    for (int32_t n = 0; n < METHODS * (int32_t)COUNT(rubbish); n++) {
        note_case("case %d", n);
        column_case c = make_columns((column_recipe){.nx = 6 + 2 * n,
                                                     .ny = 9,
                                                     .nz = 4,
                                                     .species = 3,
                                                     .method = n % METHODS,
                                                     .sensitivities = 1,
                                                     .halo = {3},
                                                     .wide = n % 2,
                                                     .seed = 1});
        outcome clean = outcome_on(tested_backend, 1, &c);
        spoil_unread_inputs(&c, rubbish[n / METHODS]);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(TRAPS);
        outcome spoilt = outcome_on(tested_backend, 1, &c);
        fedisableexcept(TRAPS);
        CHECK(!fetestexcept(TRAPS) && spoilt.status == HADVPPM_OK);
        check_same(&c, &spoilt, &clean, 0);
        free_outcome(&clean);
        free_outcome(&spoilt);
        free_columns(&c);
    }
}

TEST(a_column_that_is_not_changed_keeps_its_very_bits_when_subnormals_are_flushed) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = make_columns((column_recipe){.nx = 37,
                                                     .ny = 9,
                                                     .nz = 4,
                                                     .species = 2,
                                                     .method = m,
                                                     .sensitivities = 0,
                                                     .halo = {3},
                                                     .flush = true,
                                                     .seed = 1});
        const size_t plane = plane_cells(&c.step), cells = conc_cells(&c.step);
        for (size_t at = 0; at < cells; at++)
            if (!is_changed(&c.step, at % plane))
                writable(c.step.conc)[at] = -1e-41f;
        outcome got = outcome_on(tested_backend, 1, &c);
        CHECK_OK(got.status);
        for (size_t at = 0; at < cells; at++)
            CHECK((got.conc[at] == -1e-41f) == !is_changed(&c.step, at % plane));
        free_outcome(&got);
        free_columns(&c);
    }
}

TEST(each_call_leaves_the_control_bits_and_rounds_to_nearest) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = make_columns(
            (column_recipe){.nx = 19, .ny = 9, .nz = 3, .species = 2, .method = m, .seed = 1});
        outcome nearest = outcome_on(tested_backend, 1, &c);
        fesetround(FE_UPWARD);
        feclearexcept(FE_ALL_EXCEPT);
        const fp_state before = fp_get();
        outcome upward = outcome_on(tested_backend, 1, &c);
        const fp_state after = fp_get();
        fesetenv(FE_DFL_ENV);
        CHECK(memcmp(&before, &after, sizeof before) == 0);
        check_same(&c, &upward, &nearest, 0);
        free_outcome(&nearest);
        free_outcome(&upward);
        free_columns(&c);
    }
}

static void fence(const float **array, size_t count, bool after) {
    if (*array)
        *array = fenced_copy(*array, count, after);
}

TEST(arrays_may_touch_unmapped_pages) {
    for (int32_t n = 0; n < 2 * METHODS * 20; n++) {
        const bool after = n % 2;
        column_case c = make_columns((column_recipe){.nx = 4 + n / (2 * METHODS),
                                                     .ny = n / 6 % 3 == 0 ? 4 : 7,
                                                     .nz = 2,
                                                     .species = 2,
                                                     .method = n / 2 % METHODS,
                                                     .seed = 0});
        outcome expected = outcome_on("scalar", 1, &c), got = before_call(&c);
        hadvppm_step_file *s = &c.step;
        const float **fields[] = {&s->depth,       &s->entrainment, &s->dilution, &s->pressure,
                                  &s->temperature, &s->kx,          &s->ky,       &s->kz};
        for (size_t f = 0; f < COUNT(fields); f++)
            fence(fields[f], field_cells(s), after);
        fence(&s->above, 2 * plane_cells(s), after);
        fence(&s->deposition_velocity, 2 * plane_cells(s), after);
        fence(&s->deposited, 2 * plane_cells(s), after);
        fence(&s->conc, conc_cells(s), after);
        outcome fenced = {HADVPPM_OK, writable(s->conc), NULL, writable(s->deposited), got.mass};
        hadvppm_solver *solver = open_columns(s, tested_backend, 1);
        call_into(&fenced, solver, &c);
        CHECK_OK(fenced.status);
        check_same(&c, &fenced, &expected, 1e-12);
        hadvppm_finalize(solver);
        free_outcome(&expected);
        free_outcome(&got);
        free_columns(&c);
    }
}

/* They share their scratch with the horizontal step, and make it grow. */
TEST(one_solver_serves_every_stage_in_turn_and_none_during_a_started_step) {
    test_case horizontal =
        make_case((recipe){.nx = 40, .ny = 33, .nz = 3, .species = 2, .seed = 1});
    hadvppm_solver *solver = open_tested(&horizontal.step, 2);
    const hadvppm_flow flow = flow_of(&horizontal.step);
    for (int n = 0; n < 2 * METHODS; n++) {
        column_case c = make_columns((column_recipe){
            .nx = 40, .ny = 33, .nz = 3, .species = 2, .method = n % METHODS, .seed = n});
        c.step.dx = horizontal.dx, c.step.dy = horizontal.step.dy;
        c.step.map_scale = horizontal.map_scale;
        outcome expected = outcome_on("scalar", 1, &c), got = before_call(&c);
        float *conc = copy_of(horizontal.conc, conc_cells(&horizontal.step));
        CHECK_OK(hadvppm_start(solver, &flow, conc, 2, NULL));
        call_into(&got, solver, &c);
        CHECK_REFUSED(got.status, HADVPPM_BAD_ARGUMENT, "hadvppm_wait");
        CHECK_OK(hadvppm_wait(solver));
        check_results(&horizontal.step, conc, NULL);
        call_into(&got, solver, &c);
        check_same(&c, &got, &expected, 1e-12);
        free(conc);
        free_outcome(&expected);
        free_outcome(&got);
        free_columns(&c);
    }
    hadvppm_finalize(solver);
    free_case(&horizontal);
}
