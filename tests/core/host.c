/* The library as a guest in a model's process. */
#include "cases.h"
#include "common/fp_state.h"
#include "fenced.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

static const int TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

static bool same_fp_state(fp_state a, fp_state b) { return memcmp(&a, &b, sizeof a) == 0; }

TEST(values_that_nothing_reads_may_hold_anything_even_with_traps_on) {
    const float rubbish[] = {NAN, 3e38f, -INFINITY, 0, __builtin_nansf("")};
    for (size_t n = 0; n < COUNT(rubbish); n++) {
        test_case c = make_case(
            (recipe){.nx = 5 + 7 * (int32_t)n, .ny = 9, .nz = 2, .species = 2, .seed = n});
        spoil_unread_values(&c, rubbish[n]);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(TRAPS);
        check_alone(&c.step, 1 + (int32_t)n % 2);
        fedisableexcept(TRAPS);
        CHECK(!fetestexcept(TRAPS));
        free_case(&c);
    }
}

TEST(loading_the_library_leaves_subnormals_alone) {
    volatile float smallest_normal = 0x1p-126f;
    CHECK(smallest_normal / 2 > 0 && !hadvppm_flushes_subnormals());
}

TEST(each_call_leaves_the_control_bits_and_rounds_to_nearest) {
    for (int flush = 0; flush < 2; flush++) {
        test_case c = make_case((recipe){.nx = 19, .ny = 9, .nz = 2, .species = 2, .flush = flush});
        hadvppm_flow flow = flow_of(&c.step);
        flush_subnormals(flush);
        fesetround(FE_UPWARD);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(TRAPS);
        const fp_state before = fp_get();
        hadvppm_solver *solver = open_tested(&c.step, 2);
        CHECK(same_fp_state(fp_get(), before) && hadvppm_flushes_subnormals() == flush);
        CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
        CHECK(same_fp_state(fp_get(), before));
        CHECK_OK(hadvppm_step(solver, NULL, c.conc, 2, NULL));
        CHECK(same_fp_state(fp_get(), before));
        flow.dt = 3e38f;
        CHECK(hadvppm_step(solver, &flow, c.conc, 2, NULL) == HADVPPM_BAD_FLOW);
        CHECK(same_fp_state(fp_get(), before));
        hadvppm_finalize(solver);
        CHECK(same_fp_state(fp_get(), before));
        fesetenv(FE_DFL_ENV);
        flush_subnormals(false);
        check_results(&c.step, c.conc, NULL);
        free_case(&c);
    }
}

static int workers_that_flush(void) {
    int count = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(3) reduction(+ : count)
#endif
    count += hadvppm_flushes_subnormals();
    return count;
}

TEST(workers_older_than_the_hosts_flush_mode_follow_it_and_are_put_back) {
    CHECK(workers_that_flush() == 0);
    test_case c = make_case(
        (recipe){.nx = 60, .ny = 50, .nz = 4, .species = 12, .tiny = true, .flush = true});
    check_alone(&c.step, 3);
    CHECK(workers_that_flush() == 0);
    free_case(&c);
}

TEST(arrays_may_touch_unmapped_pages) {
    for (int32_t nx = 4; nx <= 36; nx++)
        for (int after = 0; after < 2; after++) {
            const int32_t halo = nx % 2;
            test_case c = make_case((recipe){.nx = nx,
                                             .ny = 4 + nx % 3,
                                             .nz = 1,
                                             .species = 2,
                                             .halo = {halo, halo, halo, halo}});
            hadvppm_step_file step = c.step;
            step.dx = fenced_copy(c.dx, step.ny, after);
            const float **fields[] = {&step.map_scale, &step.depth, &step.u, &step.v};
            for (size_t n = 0; n < COUNT(fields); n++)
                *fields[n] = fenced_copy(*fields[n], field_cells(&step), after);
            hadvppm_solver *solver = open_tested(&step, 1);
            check_step_in(fenced_copy(c.conc, conc_cells(&step), after), solver, &step);
            hadvppm_finalize(solver);
            free_case(&c);
        }
}

TEST(skipping_halo_rows_reads_nothing_past_the_array) {
    enum { NX = 100, NY = 30, SOUTH_HALO = 20, FIRST_OWNED = NX * SOUTH_HALO };
    test_case c = make_case((recipe){.nx = NX,
                                     .ny = NY,
                                     .nz = 1,
                                     .species = 1,
                                     .halo = {0, 0, SOUTH_HALO, 0},
                                     .most_substeps = 1});
    hadvppm_options options = options_of(&c.step, tested_backend, 1);
    options.flags = HADVPPM_SCRATCH_HALOS;
    hadvppm_solver *solver = open_with(&c.step, options);
    const hadvppm_flow flow = flow_of(&c.step);
    float *conc = fenced_copy(c.conc, conc_cells(&c.step), true);
    CHECK_OK(hadvppm_step(solver, &flow, conc, 1, NULL));
    CHECK(count_differences(conc + FIRST_OWNED, c.result + FIRST_OWNED,
                            conc_cells(&c.step) - FIRST_OWNED) == 0);
    hadvppm_finalize(solver);
    free_case(&c);
}

static void *step_repeatedly(void *step) {
    hadvppm_solver *solver = open_tested(step, 2);
    for (int n = 0; n < 10; n++)
        check_step(solver, step);
    hadvppm_finalize(solver);
    return NULL;
}

static void *step_long_lines(void *unused) {
    for (int in_y = 0; in_y < 2; in_y++) {
        test_case c = make_case((recipe){
            .nx = in_y ? 4 : 100000, .ny = in_y ? 100000 : 4, .nz = 1, .species = 1, .seed = 1});
        check_alone(&c.step, 1);
        free_case(&c);
    }
    return unused;
}

TEST(lines_of_100000_cells_need_only_a_small_stack) {
    pthread_attr_t small;
    pthread_t thread;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 256 << 10) == 0);
    CHECK(pthread_create(&thread, &small, step_long_lines, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

TEST(two_solvers_alternate_and_run_at_once) {
    test_case cases[] = {
        make_case(SMALL_CASE),
        make_case(
            (recipe){.nx = 40, .ny = 29, .nz = 3, .species = 8, .tiny = true, .flush = true})};
    hadvppm_solver *solvers[] = {open_tested(&cases[0].step, 1), open_tested(&cases[1].step, 2)};
    for (int n = 0; n < 4; n++)
        check_step(solvers[n % 2], &cases[n % 2].step);
    pthread_t threads[2];
    for (int n = 0; n < 2; n++)
        CHECK(pthread_create(&threads[n], NULL, step_repeatedly, &cases[n].step) == 0);
    for (int n = 0; n < 2; n++) {
        CHECK(pthread_join(threads[n], NULL) == 0);
        hadvppm_finalize(solvers[n]);
        free_case(&cases[n]);
    }
}

TEST(the_grid_is_copied) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    memset(c.dx, 0, c.step.ny * sizeof(float));
    memset(c.map_scale, 0, (size_t)c.step.nx * c.step.ny * sizeof(float));
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    free_case(&c);
}

typedef struct {
    hadvppm_solver *solver;
    test_case c;
} inheritance;

static void step_in_child(void *argument) {
    inheritance *parents = argument;
    const hadvppm_flow flow = flow_of(&parents->c.step);
    if (hadvppm_on_gpu(parents->solver)) {
        CHECK_REFUSED(hadvppm_step(parents->solver, &flow, parents->c.conc, 1, NULL),
                      HADVPPM_DEVICE_ERROR, "fork");
        const hadvppm_grid grid = grid_of(&parents->c.step);
        const hadvppm_options options = options_of(&parents->c.step, tested_backend, 1);
        hadvppm_solver *own;
        CHECK_REFUSED(hadvppm_init(&own, &grid, &options), HADVPPM_NO_BACKEND, "fork");
    } else {
        check_step(parents->solver, &parents->c.step);
    }
    hadvppm_finalize(parents->solver);
}

TEST(a_forked_child_steps_on_the_cpu_and_is_refused_the_gpu) {
    inheritance parents = {.c = make_case(THREADED_CASE)};
    parents.solver = open_tested(&parents.c.step, 2);
    check_step(parents.solver, &parents.c.step);
    check_in_child(step_in_child, &parents);
    check_step(parents.solver, &parents.c.step);
    hadvppm_finalize(parents.solver);
    free_case(&parents.c);
}
