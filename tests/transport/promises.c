/* What hadvppm_transport promises in any weather. */
#include "weather_cases.h"

#include <stdlib.h>
#include <string.h>

enum { SEEDS = 16 };

static weather_recipe rough(int seed) {
    note_case("seed %d", seed);
    return (weather_recipe){.nx = 4 + seed * 7 % 23,
                            .ny = 4 + seed * 5 % 13,
                            .nz = 2 + seed % 5,
                            .species = 2,
                            .periodic = {seed % 2, seed / 2 % 2},
                            .dt = 400,
                            .concentrations = seed / 4 % 2,
                            .seed = (uint64_t)seed};
}

static double density_factor(const weather_case *c, int time, size_t cell) {
    return c->how.concentrations ? c->at[time].density[cell] : 1;
}

static double mass_of(const weather_case *c, int32_t species, int time) {
    double mass = 0;
    for (size_t cell = 0; cell < c->cells; cell++) {
        const double map = c->map_scale[cell % c->plane], dx = c->dx[cell % c->plane / c->how.nx];
        const double air =
            dx * c->grid.dy / (map * map) * c->at[time].depth[cell] * c->at[time].density[cell];
        if (is_inner(c, cell))
            mass += air * c->field[species * c->cells + cell] / density_factor(c, time, cell);
    }
    return mass;
}

TEST(the_sides_the_top_and_the_ground_account_for_all_the_mass) {
    for (int seed = 1; seed <= SEEDS; seed++) {
        weather_case *c = make_weather_case(rough(seed));
        const double before = mass_of(c, 1, 0);
        CHECK_OK(transport_case(c, tested_backend, 1));
        double expected = before + c->top[2] - c->top[3] - c->deposited[1];
        for (int side = 0; side < 4; side++) {
            const double in = c->sides[8 + 2 * side], out = c->sides[9 + 2 * side];
            CHECK((in + out > 0) == !c->how.periodic[side / 2]);
            expected += in - out;
        }
        CHECK(c->budget.substeps > 4 && c->top[2] > 0 && c->top[3] > 0 && c->deposited[1] > 0);
        CHECK(fabs(mass_of(c, 1, 1) - expected) < 1e-6 * before);
        free_weather_case(c);
    }
}

/* The first species is uniform, and the second is a random pattern of that value and zero. */
TEST(a_uniform_field_stays_uniform_no_extremum_grows_and_the_ring_is_kept) {
    const double value = 0.37;
    for (int seed = 1; seed <= SEEDS; seed++) {
        weather_case *c = make_weather_case(rough(seed));
        c->step.above = c->step.deposition_velocity = NULL;
        if (seed > SEEDS / 2)
            c->step.kx = c->step.ky = c->step.kz = NULL;
        float *pattern = c->field + c->cells;
        for (size_t cell = 0; cell < c->cells; cell++) {
            c->field[cell] = (float)(value * density_factor(c, 0, cell));
            pattern[cell] = pattern[cell] > 1 ? c->field[cell] : 0;
        }
        float *before = copy_of(c->field, c->cells);
        CHECK_OK(transport_case(c, tested_backend, 1));
        for (size_t cell = 0; cell < c->cells; cell++) {
            const double uniform = value * density_factor(c, 1, cell);
            if (is_inner(c, cell))
                CHECK(fabs(c->field[cell] / uniform - 1) < 3e-6 && pattern[cell] >= 0 &&
                      pattern[cell] / uniform - 1 < 3e-6);
            else
                CHECK(count_differences(c->field + cell, before + cell, 1) == 0);
        }
        free(before);
        free_weather_case(c);
    }
}

static void check_equals_scalar(weather_recipe how, int32_t threads) {
    weather_case *c = make_weather_case(how), *expected = make_weather_case(how);
    CHECK_OK(transport_case(c, tested_backend, threads));
    CHECK_OK(transport_case(expected, "scalar", 1));
    CHECK(count_differences(c->field, expected->field, how.species * c->cells) == 0);
    CHECK(budgets_agree(c, expected));
    free_weather_case(c);
    free_weather_case(expected);
}

TEST(no_result_depends_on_the_instruction_set_or_the_threads) {
    for (int seed = 1; seed <= SEEDS / 2 && strcmp(tested_backend, "scalar") != 0; seed++)
        check_equals_scalar(rough(seed), 1);
    check_equals_scalar((weather_recipe){59, 50, 4, 11, .dt = 10, .seed = 1}, 3);
}

TEST(a_species_is_the_same_alone_as_in_a_later_batch) {
    enum { SPECIES = 70, LAST = SPECIES - 1 };
    const weather_recipe how = {9, 6, 3, SPECIES, .dt = 100, .concentrations = true, .seed = 3};
    weather_case *all = make_weather_case(how), *one = make_weather_case(how);
    CHECK_OK(transport_case(all, tested_backend, 1));
    float *field = one->field + LAST * one->cells;
    one->step.above += LAST * one->plane;
    one->step.deposition_velocity += LAST * one->plane;
    hadvppm_solver *solver = open_for_weather(one, tested_backend, 1);
    CHECK_OK(hadvppm_transport(solver, &one->step, field, 1, &one->budget));
    CHECK(count_differences(field, all->field + LAST * all->cells, all->cells) == 0);
    CHECK(sums_agree(one->sides, all->sides + (size_t)8 * LAST, 8));
    CHECK(sums_agree(one->top, all->top + (size_t)2 * LAST, 2));
    CHECK(one->deposited[0] == all->deposited[LAST]);
    hadvppm_finalize(solver);
    free_weather_case(all);
    free_weather_case(one);
}

static void multiply(float *values, size_t count, float factor) {
    for (size_t n = 0; n < count; n++)
        values[n] *= factor;
}

/* Unscaled, such values would underflow or overflow in PPM's limiter. */
TEST(the_units_of_the_field_and_of_density_do_not_matter) {
    const float field_units[] = {0x1p-80f, 0x1p90f}, density_unit = 0x1p64f;
    for (int n = 0; n < 4; n++) {
        const weather_recipe how = rough(3 * n + 1);
        weather_case *c = make_weather_case(how), *plain = make_weather_case(how);
        const float unit = field_units[n / 2];
        multiply(c->field, 2 * c->cells, unit);
        multiply(c->above, 2 * c->plane, unit);
        multiply(c->at[0].density, c->cells, density_unit);
        multiply(c->at[1].density, c->cells, density_unit);
        CHECK_OK(transport_case(c, tested_backend, 1));
        CHECK_OK(transport_case(plain, tested_backend, 1));
        for (size_t cell = 0; cell < c->cells; cell++)
            CHECK(!is_inner(c, cell) || fabsf(c->field[cell] / unit - plain->field[cell]) < 1e-6f);
        const double mass_unit = (double)unit * (how.concentrations ? 1 : density_unit);
        CHECK(fabs(c->deposited[0] / mass_unit / plain->deposited[0] - 1) < 1e-6);
        free_weather_case(c);
        free_weather_case(plain);
    }
}
