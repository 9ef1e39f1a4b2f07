/* A bad value in each cell in turn is refused exactly where a step reads it (docs/scheme.md). */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

enum { NX = 7, NY = 6, NZ = 2, PLANE = NX * NY };
enum { U, V, DEPTH };

static const float NETCDF_FILL = 9.96921e36f;

static bool is_read(const hadvppm_step_file *step, int field, int32_t i, int32_t j) {
    const bool row_swept = (j > 0 || step->halo[2]) && (j < NY - 1 || step->halo[3]);
    const bool column_swept = (i > 0 || step->halo[0]) && (i < NX - 1 || step->halo[1]);
    if (field == U)
        return row_swept && i < NX - 1;
    if (field == V)
        return column_swept && j < NY - 1;
    return row_swept || column_swept;
}

/* Bits 0 to 3 of sides give west, east, south and north a halo. */
static test_case case_with_halos(int sides) {
    return make_case((recipe){.nx = NX,
                              .ny = NY,
                              .nz = NZ,
                              .species = 1,
                              .halo = {sides & 1, sides & 2, sides >> 2 & 1, sides >> 3},
                              .seed = 1});
}

static void check_each_cell(test_case *c, int field, float bad) {
    static const char *const NAMES[] = {"u", "v", "depth"};
    float *const values = field == U ? c->u : field == V ? c->v : c->depth;
    hadvppm_solver *solver = open_tested(&c->step, 1);
    const hadvppm_flow flow = flow_of(&c->step);
    for (int32_t at = 0; at < PLANE * NZ; at++) {
        const int32_t i = at % NX, j = at / NX % NY;
        const float good = values[at];
        char place[80];
        (void)snprintf(place, sizeof place, "%s at column %d, row %d, layer %d", NAMES[field], i, j,
                       at / PLANE);
        note_case("%g in %s", bad, place);
        values[at] = bad;
        if (is_read(&c->step, field, i, j))
            CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_FLOW, place);
        else
            check_step(solver, &c->step);
        values[at] = good;
    }
    hadvppm_finalize(solver);
}

TEST(a_bad_wind_or_depth_is_refused_exactly_where_it_is_read) {
    const float winds[] = {NAN, -INFINITY, 500, -NETCDF_FILL};
    const float depths[] = {INFINITY, NAN, 0, -9999, NETCDF_FILL, 1e20f, 1e-30f, -NAN};
    for (int sides = 0; sides < 16; sides++) {
        test_case c = case_with_halos(sides);
        check_each_cell(&c, U, winds[sides % COUNT(winds)]);
        check_each_cell(&c, V, winds[sides / COUNT(winds)]);
        check_each_cell(&c, DEPTH, depths[sides % COUNT(depths)]);
        free_case(&c);
    }
}

TEST(a_bad_map_scale_is_refused_exactly_where_it_is_read) {
    const float scales[] = {NETCDF_FILL, 1e20f, 9999, 1e-20f, 0, INFINITY, NAN, -1};
    for (int sides = 0; sides < 16; sides++) {
        test_case c = case_with_halos(sides);
        const hadvppm_grid grid = grid_of(&c.step);
        const hadvppm_options options = options_of(&c.step, tested_backend, 1);
        for (int32_t at = 0; at < PLANE; at++) {
            const float good = c.map_scale[at];
            c.map_scale[at] = scales[(sides + at) % COUNT(scales)];
            hadvppm_solver *solver;
            if (is_read(&c.step, DEPTH, at % NX, at / NX))
                CHECK_REFUSED(hadvppm_init(&solver, &grid, &options), HADVPPM_BAD_ARGUMENT,
                              "map_scale at");
            else
                check_alone(&c.step, 1);
            c.map_scale[at] = good;
        }
        free_case(&c);
    }
}

TEST(each_wind_is_checked_against_its_own_cell_size) {
    for (int wide_in_x = 0; wide_in_x < 2; wide_in_x++) {
        test_case c = case_with_halos(0);
        c.step.dy = wide_in_x ? 8000 : 80000;
        for (int32_t j = 0; j < NY; j++)
            c.dx[j] = wide_in_x ? 80000 : 8000;
        hadvppm_solver *solver = open_tested(&c.step, 1);
        const hadvppm_flow flow = flow_of(&c.step);
        /* In 70 s, 300 m/s crosses 2.625 narrow cells, and a quarter of a wide one. */
        (wide_in_x ? c.u : c.v)[PLANE + 2 * NX + 3] = 300;
        CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
        (wide_in_x ? c.v : c.u)[PLANE + 2 * NX + 3] = 300;
        CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_FLOW,
                      "2.625 with 1 sub-step; use 6");
        hadvppm_finalize(solver);
        free_case(&c);
    }
}

TEST(every_corner_of_the_accepted_ranges_gives_finite_results) {
    for (int corner = 0; corner < 16; corner++) {
        test_case c = case_with_halos(0);
        const float dx = corner & 1 ? 1e9f : 1e-9f;
        c.step.dy = corner & 2 ? 1e9f : 1e-9f;
        c.substeps[0] = 1;
        for (int32_t at = 0; at < PLANE * NZ; at++) {
            c.dx[at % NY] = dx;
            c.depth[at] = corner & 4 ? 1e9f : 1e-9f;
            c.map_scale[at % PLANE] = corner & 8 ? 1e3f : 1e-3f;
            c.u[at] = dx / 200;
            c.v[at] = c.step.dy / -200;
        }
        solve_case(&c);
        check_alone(&c.step, 1);
        for (int32_t at = 0; at < PLANE * NZ; at++)
            CHECK(isfinite(c.result[at]));
        free_case(&c);
    }
}
