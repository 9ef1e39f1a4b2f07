/* The order of sweeps, and periodic sides. */
#include "cases.h"

#include <stdlib.h>
#include <string.h>

enum { ORDERS = HADVPPM_ORDER_XY + 1 };

/* Which direction a layer's nth single sweep takes, or 0 after the last. */
static char sweep_at(int32_t order, int32_t substeps, int32_t n) {
    static const char *const DIRECTIONS[] = {"xy", "yx", "x", "y", [HADVPPM_ORDER_XY] = "xy"};
    if (order == HADVPPM_ORDER_ALTERNATING)
        return "xyyx"[n < 2 * substeps ? n % 4 : 4];
    return DIRECTIONS[order][n / substeps];
}

TEST(each_order_equals_its_single_sweeps) {
    for (int32_t n = 0; n < ORDERS * 4; n++) {
        const int32_t order = n % ORDERS, substeps = 1 + n / ORDERS, one = 1;
        note_case("order %d, %d sub-steps", order, substeps);
        test_case c = make_case((recipe){.nx = 19,
                                         .ny = 22,
                                         .nz = 1,
                                         .species = 1,
                                         .halo = {0, n % 3, n % 2, 0},
                                         .most_substeps = substeps,
                                         .seed = n,
                                         .order = order});
        hadvppm_solver *solver = open_tested(&c.step, 1);
        check_step(solver, &c.step);
        double total[MASSES] = {0}, mass[MASSES];
        for (int32_t sweep = 0; sweep_at(order, substeps, sweep); sweep++) {
            const bool in_x = sweep_at(order, substeps, sweep) == 'x';
            const hadvppm_flow flow = {sizeof flow,
                                       c.step.dt / (float)substeps,
                                       &one,
                                       in_x ? c.u : NULL,
                                       in_x ? NULL : c.v,
                                       c.depth,
                                       .order = in_x ? HADVPPM_ORDER_X : HADVPPM_ORDER_Y};
            CHECK_OK(hadvppm_step(solver, &flow, c.conc, 1, mass));
            for (int m = 0; m < MASSES; m++)
                total[m] += mass[m];
        }
        check_results(&c.step, c.conc, total);
        hadvppm_finalize(solver);
        free_case(&c);
    }
}

TEST(a_direction_that_is_not_swept_may_have_any_wind) {
    for (int32_t order = HADVPPM_ORDER_X; order <= HADVPPM_ORDER_Y; order++) {
        test_case c =
            make_case((recipe){.nx = 12, .ny = 11, .nz = 2, .species = 2, .order = order});
        (order == HADVPPM_ORDER_X ? c.v : c.u)[40] = NAN;
        hadvppm_solver *solver = open_tested(&c.step, 1);
        check_step(solver, &c.step);
        hadvppm_flow flow = flow_of(&c.step);
        *(order == HADVPPM_ORDER_X ? &flow.u : &flow.v) = NULL;
        CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_ARGUMENT, "null pointer");
        hadvppm_finalize(solver);
        free_case(&c);
    }
}

TEST(a_prepared_flow_keeps_its_order) {
    test_case c = make_case(
        (recipe){.nx = 12, .ny = 11, .nz = 2, .species = 2, .order = HADVPPM_ORDER_ALTERNATING});
    test_case other =
        make_case((recipe){.nx = 12, .ny = 11, .nz = 2, .species = 2, .order = HADVPPM_ORDER_Y});
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const hadvppm_flow flow = flow_of(&c.step);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    check_step(solver, &other.step);
    CHECK_OK(hadvppm_step(solver, NULL, c.conc, 2, NULL));
    check_results(&c.step, c.conc, NULL);
    hadvppm_finalize(solver);
    free_case(&c);
    free_case(&other);
}

/* Goes between a small array and one that repeats it, with `before` cells before its own copy. */
typedef struct {
    int32_t small[2], large[2], before[2];
} tiling;

static int32_t repeated(const tiling *t, int axis, int32_t index) {
    return (index + t->before[axis] * (t->small[axis] - 1)) % t->small[axis];
}

static void tile(float *large, const float *small, const tiling *t, size_t planes) {
    for (size_t p = 0; p < planes; p++, small += (size_t)t->small[0] * t->small[1])
        for (int32_t j = 0; j < t->large[1]; j++)
            for (int32_t i = 0; i < t->large[0]; i++)
                *large++ = small[repeated(t, 1, j) * t->small[0] + repeated(t, 0, i)];
}

static void check_against_repeats(const test_case *c, recipe how) {
    tiling t = {.small = {how.nx, how.ny}};
    for (int axis = 0; axis < 2; axis++) {
        t.before[axis] = how.periodic[axis] ? 3 * how.most_substeps + 2 : 0;
        t.large[axis] = t.small[axis] + 2 * t.before[axis];
        how.periodic[axis] = 0;
    }
    how.nx = t.large[0], how.ny = t.large[1];
    test_case wide = make_case(how);
    const size_t planes = (size_t)how.nz * how.species;
    for (int32_t j = 0; j < how.ny; j++)
        wide.dx[j] = c->dx[repeated(&t, 1, j)];
    tile(wide.map_scale, c->map_scale, &t, 1);
    tile(wide.depth, c->depth, &t, how.nz);
    tile(wide.u, c->u, &t, how.nz);
    tile(wide.v, c->v, &t, how.nz);
    tile(wide.conc, c->conc, &t, planes);
    solve_case(&wide);
    for (size_t row = 0; row < planes * t.small[1]; row++) {
        const size_t wide_row = row / t.small[1] * how.ny + row % t.small[1] + t.before[1];
        CHECK(!count_differences(c->result + row * t.small[0],
                                 wide.result + wide_row * how.nx + t.before[0], t.small[0]));
    }
    free_case(&wide);
}

TEST(a_periodic_domain_equals_its_repeats) {
    for (int32_t n = 0; n < 3 * ORDERS * 4; n++) {
        const int32_t sides = 1 + n % 3;
        const recipe how = {.nx = 4 + n * 7 % 38,
                            .ny = 4 + n * 11 % 41,
                            .nz = 2,
                            .species = 2,
                            .halo = {sides == 2 ? n % 2 : 0, 0, 0, sides == 1 ? n % 2 : 0},
                            .most_substeps = 1 + n % 4,
                            .seed = n,
                            .order = n % ORDERS,
                            .periodic = {sides & 1, sides >> 1}};
        note_case("%d x %d, sides %d, order %d", how.nx, how.ny, sides, how.order);
        test_case c = make_case(how);
        check_against_repeats(&c, how);
        check_alone(&c.step, 1);
        free_case(&c);
    }
}

TEST(a_periodic_domain_keeps_its_mass_at_any_substep_count) {
    test_case c = make_case(
        (recipe){.nx = 9, .ny = 6, .nz = 1, .species = 1, .most_substeps = 30, .periodic = {1, 1}});
    check_alone(&c.step, 1);
    CHECK(count_differences(c.conc, c.result, conc_cells(&c.step)) > 50);
    CHECK(fabs(true_mass(&c.step, c.result) / true_mass(&c.step, c.conc) - 1) < 1e-5);
    for (int m = 0; m < MASSES; m++)
        CHECK(c.mass[m] == 0);
    free_case(&c);
}

TEST(the_faces_that_close_a_periodic_domain_are_checked) {
    test_case c = make_case((recipe){.nx = 7, .ny = 6, .nz = 1, .species = 1, .periodic = {1, 1}});
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const hadvppm_flow flow = flow_of(&c.step);
    float *const fields[] = {c.u, c.v, c.depth};
    for (size_t n = 0; n < COUNT(fields); n++) {
        fields[n][41] = NAN;
        CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_FLOW, "column 6, row 5");
        fields[n][41] = 10;
    }
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(unknown_orders_and_impossible_periodic_sides_are_refused) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    hadvppm_flow flow = flow_of(&c.step);
    flow.order = ORDERS;
    CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_ARGUMENT, "order is 6");
    flow.order = -1;
    CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_ARGUMENT, "order is -1");
    flow.size = offsetof(hadvppm_flow, order);
    CHECK_OK(hadvppm_step(solver, &flow, c.conc, c.step.species, NULL));
    check_results(&c.step, c.conc, NULL);
    hadvppm_finalize(solver);
    hadvppm_grid grid = grid_of(&c.step);
    grid.periodic[1] = 2;
    CHECK_REFUSED(hadvppm_init(&solver, &grid, NULL), HADVPPM_BAD_ARGUMENT, "periodic[1] is 2");
    grid.periodic[1] = grid.halo[3] = 1;
    CHECK_REFUSED(hadvppm_init(&solver, &grid, NULL), HADVPPM_BAD_ARGUMENT, "y is periodic");
    free_case(&c);
}
