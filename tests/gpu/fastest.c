/* The back end `fastest`, on a fake GPU that is as slow or as fast as this program's clock says. */
#include "fake_gpu.h"
#include "on_device.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRIALS = 6 };
static const long SECOND = 1000000000, CPU_STEP = 1000000; /* ns */

static long gpu_step, launches_at_start, readings;

/* The library's clock too. A step begins with a reading, and lasts gpu_step if it has launched a
 * kernel since, and CPU_STEP if not. */
int clock_gettime(clockid_t clock, struct timespec *time) { /* NOLINT(readability-inconsistent-*) */
    (void)clock;
    const long step = fake_gpu.launches > launches_at_start ? gpu_step : CPU_STEP;
    const long elapsed = readings++ == 0 ? 0 : step;
    *time = (struct timespec){1 + elapsed / SECOND, elapsed % SECOND};
    return 0;
}

static void restart_clock(void) {
    readings = 0;
    launches_at_start = fake_gpu.launches;
}

static bool steps_on_gpu(hadvppm_solver *solver, const test_case *c) {
    restart_clock();
    check_step(solver, &c->step);
    const bool launched = fake_gpu.launches > launches_at_start;
    CHECK(launched == (strcmp(hadvppm_backend(solver), "cuda:0") == 0));
    CHECK(strcmp(timings_of(solver).backend, hadvppm_backend(solver)) == 0);
    return launched;
}

static hadvppm_solver *open_fastest(const test_case *c) {
    return open_with(&c->step, options_of(&c->step, "fastest", 1));
}

static bool reason_has(const hadvppm_solver *solver, const char *words) {
    return strstr(hadvppm_backend_reason(solver), words);
}

static hadvppm_solver *after_trials(const test_case *c, long gpu_takes) {
    hadvppm_solver *solver = open_fastest(c);
    int on_gpu = 0;
    for (int step = 0; step < TRIALS; step++) {
        CHECK(reason_has(solver, "being timed"));
        gpu_step = step == 0 ? SECOND : gpu_takes; /* a first step loads and allocates */
        on_gpu += steps_on_gpu(solver, c);
    }
    CHECK(on_gpu == TRIALS / 2);
    return solver;
}

TEST(a_fast_device_takes_the_rest) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = after_trials(&c, CPU_STEP / 2);
    CHECK(reason_has(solver, "cuda:0 is the fastest: a step took 0.5 ms, against 1 ms on "));
    for (int step = 0; step < TRIALS; step++)
        CHECK(steps_on_gpu(solver, &c));
    hadvppm_finalize(solver);
    CHECK(fake_gpu.live_objects == 0);
    free_case(&c);
}

TEST(a_slow_device_is_left_alone_but_for_arrays_that_are_on_it) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = after_trials(&c, 2 * CPU_STEP);
    CHECK(reason_has(solver, "a step took 1 ms, against 2 ms on cuda:0"));
    const size_t transferred = fake_gpu.transferred_bytes;
    for (int step = 0; step < TRIALS; step++)
        CHECK(!steps_on_gpu(solver, &c));
    CHECK(fake_gpu.transferred_bytes == transferred);

    const device_case d = upload_case(solver, &c.step);
    CHECK_OK(hadvppm_prepare_device(solver, &d.flow, NULL, NULL));
    float *conc = copy_of(c.conc, conc_cells(&c.step));
    CHECK_OK(hadvppm_step(solver, NULL, conc, 3, NULL));
    check_results(&c.step, conc, NULL);
    CHECK_OK(hadvppm_step_device(solver, NULL, d.conc, 3, NULL, NULL));
    check_device_results(solver, d, &c, NULL);
    hadvppm_finalize(solver);
    free(conc);
    free_case(&c);
}

/* The GPU gets the small steps, each in 0.6 of the time for half the work. */
TEST(trials_of_different_sizes_are_compared_by_their_work) {
    for (int kind = 0; kind < 3; kind++) {
        note_case("kind %d", kind);
        test_case large =
            make_case((recipe){.nx = 21, .ny = 13, .nz = 1, .species = 2, .most_substeps = 2});
        test_case small = make_case((recipe){.nx = 21,
                                             .ny = 13,
                                             .nz = 1,
                                             .species = kind == 0 ? 1 : 2,
                                             .most_substeps = kind == 1 ? 1 : 2});
        small.step.order = kind == 2 ? HADVPPM_ORDER_X : HADVPPM_ORDER_XY;
        solve_case(&small);
        hadvppm_solver *solver = open_fastest(&large);
        gpu_step = CPU_STEP * 6 / 10;
        for (const char *turn = "GGCCGC"; *turn; turn++)
            CHECK(steps_on_gpu(solver, *turn == 'G' ? &small : &large) == (*turn == 'G'));
        CHECK(reason_has(solver, "a step took 1 ms, against 1.2 ms on cuda:0"));
        hadvppm_finalize(solver);
        free_case(&small);
        free_case(&large);
    }
}

TEST(a_prepared_flow_serves_both_and_a_refused_one_is_no_trial) {
    test_case c = make_case(SMALL_CASE);
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_flow too_long = flow;
    too_long.dt *= 100;
    hadvppm_solver *solver = open_fastest(&c);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    for (int step = 0; step < TRIALS; step++) {
        CHECK(reason_has(solver, "being timed"));
        float *conc = copy_of(c.conc, conc_cells(&c.step));
        CHECK_REFUSED(hadvppm_step(solver, &too_long, conc, 3, NULL), HADVPPM_BAD_FLOW, "Courant");
        CHECK(fake_gpu.queued_work == 0);
        CHECK_OK(hadvppm_step(solver, NULL, conc, 3, NULL));
        check_results(&c.step, conc, NULL);
        free(conc);
    }
    CHECK(reason_has(solver, "is the fastest"));
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(a_full_card_leaves_the_work_to_the_cpu) {
    test_case c = make_case(SMALL_CASE);
    for (int prepared = 0; prepared < 2; prepared++) { /* no room for the flow, or for conc */
        const hadvppm_flow flow = flow_of(&c.step);
        hadvppm_solver *solver = open_fastest(&c);
        if (prepared)
            CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
        fake_gpu.device_limit = fake_gpu.device_bytes + 1;
        float *conc = copy_of(c.conc, conc_cells(&c.step));
        CHECK_OK(hadvppm_step(solver, prepared ? NULL : &flow, conc, 3, NULL));
        check_results(&c.step, conc, NULL);
        fake_gpu.device_limit = 0;
        CHECK(!steps_on_gpu(solver, &c) && reason_has(solver, "cuda:0 was passed over"));
        hadvppm_finalize(solver);
        free(conc);
    }
    free_case(&c);
}

TEST(without_a_device_it_is_the_cpu) {
    test_case c = make_case(SMALL_CASE);
    setenv("FAKE_GPU_DEVICES", "0", 1);
    hadvppm_solver *solver = open_fastest(&c);
    unsetenv("FAKE_GPU_DEVICES");
    hadvppm_solver *cpu = open_with(&c.step, options_of(&c.step, "cpu", 1));
    CHECK(strcmp(hadvppm_backend(solver), hadvppm_backend(cpu)) == 0 && !hadvppm_on_gpu(solver));
    CHECK(!steps_on_gpu(solver, &c) && !reason_has(solver, "timed"));
    hadvppm_finalize(cpu);
    hadvppm_finalize(solver);
    free_case(&c);
}
