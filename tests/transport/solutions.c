/* hadvppm_transport against exact solutions. */
#include "weather_cases.h"

static void fill(float *values, size_t count, float value) {
    for (size_t n = 0; n < count; n++)
        values[n] = value;
}

static bool near(double got, double expected, double tolerance) {
    note_case("got %.7g, expected %.7g", got, expected);
    return fabs(got - expected) <= tolerance * fabs(expected);
}

/* Of the field about a point, in cells, along x (0), y (1) or z (2). */
static double moment_along(const weather_case *c, int axis, double about, int power) {
    double sum = 0, total = 0;
    for (size_t cell = 0; cell < c->cells; cell++) {
        const size_t place[] = {cell % c->how.nx, cell % c->plane / c->how.nx, cell / c->plane};
        sum += c->field[cell] * pow((double)place[axis] - about, power);
        total += c->field[cell];
    }
    return sum / total;
}

static void release_at(weather_case *c, size_t i, size_t j, size_t k) {
    c->field[k * c->plane + j * c->how.nx + i] = 1;
}

TEST(a_puff_follows_a_wind_that_changes_in_time) {
    weather_case *c = make_weather_case((weather_recipe){40, 40, 2, 1, .dt = 1000});
    fill(c->map_scale, c->plane, 1.25f);
    fill(c->at[0].u, c->cells, 2);
    fill(c->at[1].u, c->cells, 14);
    fill(c->at[0].v, c->cells, -8);
    c->step.end = &c->weather[1];
    for (size_t n = 0; n < 36; n++)
        release_at(c, 8 + n % 6, 25 + n / 6, 0);
    CHECK_OK(transport_case(c, tested_backend, 1));
    CHECK(near(moment_along(c, 0, 10.5, 1), 8 * 1.25, 0.003));
    CHECK(near(moment_along(c, 1, 27.5, 1), -4 * 1.25, 0.003));
    free_weather_case(c);
}

/* The air below a puff keeps its mass, so thinning that air by a third lifts the puff by half. */
TEST(air_that_expands_lifts_a_puff_and_leaves_by_the_top) {
    weather_case *c = make_weather_case((weather_recipe){4, 4, 40, 1, {1, 1}, .dt = 600});
    fill(c->at[1].density, c->cells, 2.0f / 3);
    fill(c->field + 10 * c->plane, 8 * c->plane, 1);
    c->step.end = &c->weather[1];
    CHECK_OK(transport_case(c, tested_backend, 1));
    CHECK(near(moment_along(c, 2, -0.5, 1), 14 * 1.5, 0.003));
    fill(c->field, c->cells, 1);
    CHECK_OK(transport_case(c, tested_backend, 1));
    CHECK(c->top[0] == 0 && near(c->top[1], (double)c->cells * 1e8 / 3, 1e-6));
    free_weather_case(c);
}

TEST(the_ring_and_above_say_what_flows_in) {
    weather_case *c = make_weather_case((weather_recipe){30, 6, 4, 1, {0, 1}, .dt = 500});
    fill(c->at[0].u, c->cells, 5);
    for (size_t row = 0; row < c->cells; row += 30) {
        c->field[row] = 3;
        c->field[row + 29] = 7; /* air leaves here */
    }
    CHECK_OK(transport_case(c, tested_backend, 1));
    CHECK(near(c->sides[0], 3 * 5 * 500 * 6000.0 * 400, 1e-6));
    CHECK(c->sides[1] == 0 && c->sides[2] == 0 && c->sides[3] == 0);
    free_weather_case(c);

    c = make_weather_case((weather_recipe){4, 4, 4, 1, {1, 1}, .dt = 500, .concentrations = true});
    fill(c->at[0].density, c->cells, 0.5f);
    fill(c->above, c->plane, 3);
    c->step.end = &c->weather[1];
    c->step.above = c->above;
    CHECK_OK(transport_case(c, tested_backend, 1));
    CHECK(near(c->top[0], 3 * (double)c->cells * 1e8, 1e-6) && c->top[1] == 0);
    free_weather_case(c);
}

TEST(a_puff_spreads_with_variance_2kt) {
    weather_case *c = make_weather_case((weather_recipe){25, 25, 41, 1, .dt = 900});
    fill(c->map_scale, c->plane, 1.25f);
    fill(c->dx, 25, 2000);
    fill(c->kx, c->cells, 3000);
    fill(c->ky, c->cells, 500);
    fill(c->kz, c->cells, 40);
    c->step.kx = c->kx, c->step.ky = c->ky, c->step.kz = c->kz;
    release_at(c, 12, 12, 20);
    CHECK_OK(transport_case(c, tested_backend, 1));
    CHECK(near(moment_along(c, 0, 12, 2), 2 * 3000 * 900 / (1600.0 * 1600), 1e-4));
    CHECK(near(moment_along(c, 1, 12, 2), 2 * 500 * 900 / (800.0 * 800), 1e-4));
    CHECK(near(moment_along(c, 2, 20, 2), 2 * 40 * 900 / (100.0 * 100), 1e-4));
    free_weather_case(c);
}

TEST(deposition_drains_the_lowest_layer_or_a_mixed_column) {
    for (int layers = 1; layers <= 5; layers += 4) {
        weather_case *c = make_weather_case((weather_recipe){4, 4, 5, 1, {1, 1}, .dt = 3600});
        fill(c->field, c->cells, 1);
        fill(c->velocity, c->plane, 0.02f);
        fill(c->kz, c->cells, 1e9f);
        c->step.deposition_velocity = c->velocity;
        c->step.kz = layers > 1 ? c->kz : NULL;
        CHECK_OK(transport_case(c, tested_backend, 1));
        CHECK(near(c->field[0], exp(-0.02 * 3600 / (100 * layers)), 0.005));
        CHECK(near(c->deposited[0], 16e8 * layers * (1 - c->field[0]), 1e-5));
        free_weather_case(c);
    }
}

static weather_case *point_release_after(float duration, float dt, float shear) {
    weather_case *c = make_weather_case((weather_recipe){12, 8, 12, 1, {1, 1}, .dt = dt});
    fill(c->kx, c->cells, 20);
    fill(c->kz, c->cells, 50);
    for (size_t k = 0; k < 12; k++)
        fill(c->at[0].u + k * c->plane, c->plane, shear * (float)k);
    c->step.kx = c->step.ky = c->kx, c->step.kz = c->kz;
    release_at(c, 4, 4, 3);
    hadvppm_solver *solver = open_for_weather(c, tested_backend, 1);
    for (int n = 0; n < (int)(duration / dt); n++)
        CHECK_OK(hadvppm_transport(solver, &c->step, c->field, 1, NULL));
    hadvppm_finalize(solver);
    return c;
}

TEST(in_calm_air_and_in_light_winds_one_long_step_is_as_good_as_short_ones) {
    const float durations[] = {900, 10800, 10800}, shears[] = {0, 0, 0.005f};
    for (size_t n = 0; n < COUNT(durations); n++) {
        weather_case *c = point_release_after(durations[n], durations[n], shears[n]);
        weather_case *fine = point_release_after(durations[n], 15, shears[n]);
        double distance = 0;
        for (size_t cell = 0; cell < c->cells; cell++)
            distance += fabsf(c->field[cell] - fine->field[cell]);
        note_case("case %zu is %g off", n, distance);
        CHECK(distance < 0.015);
        free_weather_case(c);
        free_weather_case(fine);
    }
}
