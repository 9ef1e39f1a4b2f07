/* Each refusal has its status, names its cause, and changes nothing. */
#include "cases.h"

#include <stdlib.h>
#include <string.h>

#define CHECK_INIT_REFUSED(change, words)                                                          \
    do {                                                                                           \
        test_case c = make_case(SMALL_CASE);                                                       \
        hadvppm_grid grid = grid_of(&c.step);                                                      \
        hadvppm_options options = options_of(&c.step, tested_backend, 1);                          \
        hadvppm_solver *solver = (hadvppm_solver *)&c;                                             \
        change;                                                                                    \
        CHECK_REFUSED(hadvppm_init(&solver, &grid, &options), HADVPPM_BAD_ARGUMENT, words);        \
        CHECK(solver == NULL);                                                                     \
        free_case(&c);                                                                             \
    } while (0)

TEST(bad_grids_are_refused) {
    CHECK_INIT_REFUSED(grid.size = 0, "sizeof(hadvppm_grid)");
    CHECK_INIT_REFUSED(grid.size = offsetof(hadvppm_grid, map_scale), "size");
    CHECK_INIT_REFUSED(grid.nx = 3, "at least 4");
    CHECK_INIT_REFUSED(grid.ny = -1, "at least 4");
    CHECK_INIT_REFUSED(grid.nz = 0, "1 layer");
    CHECK_INIT_REFUSED(grid.nx = grid.ny = grid.nz = 1 << 30, "overflows");
    CHECK_INIT_REFUSED(grid.halo[1] = -1, "halo[1]");
    CHECK_INIT_REFUSED(grid.halo[0] = 20, "no owned cell");
    CHECK_INIT_REFUSED(grid.halo[2] = grid.halo[3] = INT32_MAX, "no owned cell");
    CHECK_INIT_REFUSED(grid.dx = NULL, "dx is a null");
    CHECK_INIT_REFUSED(grid.dy = NAN, "dy is");
    CHECK_INIT_REFUSED(grid.dy = 1e20f, "fill value");
    CHECK_INIT_REFUSED(c.dx[4] = 9.96921e36f, "dx at row 4");
    CHECK_INIT_REFUSED(c.dx[5] = 0, "dx at row 5");
    CHECK_INIT_REFUSED(c.map_scale[23] = -1, "map_scale at column 2, row 1");
}

TEST(bad_options_are_refused) {
    CHECK_INIT_REFUSED(options.size = 8, "sizeof(hadvppm_options)");
    CHECK_INIT_REFUSED(options.backend = "avx1024", "unknown back end \"avx1024\"");
    CHECK_INIT_REFUSED(options.backend = "cuda:", "unknown back end");
    CHECK_INIT_REFUSED(options.backend = "hip:-1", "unknown back end");
    CHECK_INIT_REFUSED(options.threads = -1, "threads");
    CHECK_INIT_REFUSED(options.threads = INT32_MAX, "threads");
    CHECK_INIT_REFUSED(options.mass_map_power = 3, "mass_map_power");
    CHECK_INIT_REFUSED(options.node_rank = -1, "node_rank");
    CHECK_INIT_REFUSED(options.flags = 64, "unknown flag");
}

static void check_unharmed(hadvppm_solver *solver, test_case *c, const double *mass) {
    test_case clean = make_case(SMALL_CASE);
    CHECK(count_differences(c->conc, clean.conc, conc_cells(&clean.step)) == 0 && mass[0] == 7);
    check_step(solver, &clean.step);
    hadvppm_finalize(solver);
    free_case(&clean);
    free_case(c);
}

#define CHECK_STEP_REFUSED(change, status, words)                                                  \
    do {                                                                                           \
        test_case c = make_case(SMALL_CASE);                                                       \
        hadvppm_solver *solver = open_tested(&c.step, 2);                                          \
        hadvppm_flow flow = flow_of(&c.step);                                                      \
        double mass[3 * MASSES] = {7};                                                             \
        change;                                                                                    \
        CHECK_REFUSED(hadvppm_step(solver, &flow, c.conc, c.step.species, mass), status, words);   \
        check_unharmed(solver, &c, mass);                                                          \
    } while (0)

#define AT(i, j, k) [((k)*13 + (j)) * 21 + (i)]

TEST(bad_flows_are_refused) {
    const hadvppm_status bad = HADVPPM_BAD_FLOW;
    CHECK_STEP_REFUSED(flow.dt = 0, bad, "dt is 0");
    CHECK_STEP_REFUSED(flow.dt = INFINITY, bad, "dt is inf");
    CHECK_STEP_REFUSED(c.substeps[1] = 0, bad, "substeps at layer 1");
    CHECK_STEP_REFUSED(c.substeps[0] = 1001, bad, "1 to 1000");
    CHECK_STEP_REFUSED(c.u AT(19, 11, 1) = NAN, bad, "u at column 19, row 11, layer 1");
    CHECK_STEP_REFUSED(c.v AT(1, 0, 0) = -INFINITY, bad, "v at column 1, row 0, layer 0");
    CHECK_STEP_REFUSED(c.depth AT(0, 4, 1) = 0, bad, "depth at column 0, row 4, layer 1");
    CHECK_STEP_REFUSED(c.depth AT(3, 12, 0) = NAN, bad, "depth at column 3, row 12");
    CHECK_STEP_REFUSED(c.depth AT(3, 2, 0) = -5, bad, "is -5; depths must be");
    /* 100 m/s for 70 s crosses 1.75 cells of 4 km. */
    CHECK_STEP_REFUSED(c.v AT(7, 3, 1) = -100, bad,
                       "is -100 and gives Courant number 1.75 with 1 sub-step; use 4 sub-steps");
    CHECK_STEP_REFUSED((c.u AT(2, 2, 0) = 1e9f, flow.substeps = NULL), bad, "at most 1000");
}

TEST(bad_step_arguments_are_refused) {
    const hadvppm_status bad = HADVPPM_BAD_ARGUMENT;
    CHECK_STEP_REFUSED(flow.size = 8, bad, "sizeof(hadvppm_flow)");
    CHECK_STEP_REFUSED(flow.u = NULL, bad, "u is a null");
    CHECK_STEP_REFUSED(flow.v = NULL, bad, "v is a null");
    CHECK_STEP_REFUSED(flow.depth = NULL, bad, "depth is a null");
    CHECK_STEP_REFUSED(c.step.species = -1, bad, "species is -1");
}

TEST(a_written_array_may_touch_another_but_not_overlap_it) {
    const hadvppm_status bad = HADVPPM_BAD_ARGUMENT;
    test_case c = make_case(SMALL_CASE);
    const size_t cells = field_cells(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    hadvppm_flow flow = flow_of(&c.step);
    float *all = copy_of(c.conc, conc_cells(&c.step));
    hadvppm_tracers tracers = {sizeof tracers, all + 2 * cells - 1, (int32_t[]){0, 1},
                               (float[]){1, 0}, .classes = 1};
    CHECK_REFUSED(hadvppm_step_with_tracers(solver, &flow, all, 2, NULL, &tracers), bad,
                  "conc overlaps the tracers' values");
    CHECK_REFUSED(hadvppm_step(solver, &flow, all, 1, (double *)all + 1), bad,
                  "conc overlaps boundary_mass");
    CHECK_REFUSED(hadvppm_step(solver, &flow, c.depth, 1, NULL), bad, "conc overlaps depth");
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    CHECK_REFUSED(hadvppm_step(solver, NULL, c.v, 1, NULL), bad, "conc overlaps v");
    CHECK(count_differences(all, c.conc, conc_cells(&c.step)) == 0);
    flow.v = flow.u;
    tracers.values++;
    CHECK_OK(hadvppm_step_with_tracers(solver, &flow, all, 2, NULL, &tracers));
    hadvppm_finalize(solver);
    free(all);
    free_case(&c);
}

TEST(null_pointers_are_refused) {
    const hadvppm_status bad = HADVPPM_BAD_ARGUMENT;
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver;
    CHECK_REFUSED(hadvppm_init(NULL, &grid, NULL), bad, "solver");
    CHECK_REFUSED(hadvppm_init(&solver, NULL, NULL), bad, "grid");
    CHECK_REFUSED(hadvppm_step(NULL, &flow, c.conc, 1, NULL), bad, "solver");
    CHECK_REFUSED(hadvppm_wait(NULL), bad, "solver");
    hadvppm_finalize(NULL);
    solver = open_tested(&c.step, 1);
    CHECK_REFUSED(hadvppm_step(solver, &flow, NULL, 1, NULL), bad, "conc");
    CHECK_REFUSED(hadvppm_step(solver, NULL, c.conc, 1, NULL), bad, "hadvppm_prepare");
    CHECK_REFUSED(hadvppm_prepare(solver, NULL, NULL), bad, "flow");
    CHECK_REFUSED(hadvppm_pin(solver, NULL, 4), bad, "array");
    CHECK_REFUSED(hadvppm_last_timings(solver, NULL), bad, "timings");
    CHECK_REFUSED(hadvppm_step_device(solver, &flow, c.conc, 1, NULL, NULL), bad,
                  hadvppm_on_gpu(solver) ? "host memory" : "needs a GPU");
    check_unharmed(solver, &c, (double[]){7});
}

TEST(courant_exactly_one_is_accepted_and_no_more) {
    test_case c = make_case(SMALL_CASE);
    c.step.dt = 62.5f;
    c.v AT(7, 3, 1) = 64;
    solve_case(&c);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    check_step(solver, &c.step);
    c.v AT(7, 3, 1) = 64.00001f;
    const hadvppm_flow flow = flow_of(&c.step);
    CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_FLOW, "Courant");
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(older_and_newer_programs_structs_are_read_by_their_size) {
    test_case c = make_case(SMALL_CASE);
    struct {
        hadvppm_grid known;
        int64_t later;
    } grid = {grid_of(&c.step), 0};
    grid.known.size = sizeof grid;
    hadvppm_options options = options_of(&c.step, tested_backend, 1);
    options.size = offsetof(hadvppm_options, device_memory);
    options.node_rank = -1;
    hadvppm_solver *solver;
    CHECK_OK(hadvppm_init(&solver, &grid.known, &options));
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    grid.later = 1;
    CHECK_REFUSED(hadvppm_init(&solver, &grid.known, &options), HADVPPM_BAD_ARGUMENT, "newer");
    free_case(&c);
}

TEST(the_environment_names_the_back_end_unless_the_options_do) {
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    CHECK(setenv("HADVPPM_BACKEND", "scalar", 1) == 0);
    hadvppm_solver *solver = open_with(&c.step, options_of(&c.step, "", 1));
    CHECK(strcmp(hadvppm_backend(solver), "scalar") == 0);
    hadvppm_finalize(solver);
    CHECK(setenv("HADVPPM_BACKEND", "abacus", 1) == 0);
    CHECK_REFUSED(hadvppm_init(&solver, &grid, NULL), HADVPPM_BAD_ARGUMENT, "HADVPPM_BACKEND");
    check_alone(&c.step, 1);
#ifdef __x86_64__
    CHECK(setenv("HADVPPM_BACKEND", "neon", 1) == 0);
#else
    CHECK(setenv("HADVPPM_BACKEND", "avx2", 1) == 0);
#endif
    CHECK_REFUSED(hadvppm_init(&solver, &grid, NULL), HADVPPM_NO_BACKEND, "this processor");
    CHECK(setenv("HADVPPM_BACKEND", "", 1) == 0);
    CHECK_OK(hadvppm_init(&solver, &grid, NULL));
    hadvppm_finalize(solver);
    free_case(&c);
}
