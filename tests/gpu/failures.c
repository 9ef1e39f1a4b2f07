/* Shortages, failures and profiling on the fake GPU, under either vendor's names. */
#include "fake_gpu.h"
#include "on_device.h"

#include <stdlib.h>
#include <string.h>

static void check_nothing_is_left(void) {
    CHECK(fake_gpu.live_objects == 0 && fake_gpu.queued_work == 0);
    CHECK(cudaGetLastError() == cudaSuccess);
}

TEST(a_full_card_means_smaller_batches_and_then_a_clean_refusal) {
    test_case c = make_case(SIX_PLANES);
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    float *conc = copy_of(c.conc, conc_cells(&c.step));
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    fake_gpu.device_limit = fake_gpu.device_bytes + 1000;
    CHECK_REFUSED(hadvppm_step(solver, NULL, conc, 3, NULL), HADVPPM_NO_MEMORY, "device memory");
    CHECK(count_differences(conc, c.conc, conc_cells(&c.step)) == 0);
    fake_gpu.device_limit += 7000; /* one plane */
    check_step(solver, &c.step);
    fake_gpu.device_limit = 0;
    hadvppm_finalize(solver);
    check_nothing_is_left();
    free(conc);
    free_case(&c);
}

TEST(batch_buffers_stay_within_the_option) {
    test_case c = make_case((recipe){.nx = 40, .ny = 36, .nz = 1, .species = 30, .seed = 1});
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_options options = options_of(&c.step, tested_backend, 1);
    options.device_memory = 30000;
    hadvppm_solver *solver = open_with(&c.step, options);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    const size_t fixed = fake_gpu.most_device_bytes = fake_gpu.device_bytes;
    check_step(solver, &c.step);
    CHECK(fake_gpu.most_device_bytes - fixed <= options.device_memory);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(batches_grow_again_when_a_shortage_has_passed) {
    test_case c = make_case(SIX_PLANES);
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    const size_t fixed = fake_gpu.device_bytes, whole = conc_cells(&c.step) * sizeof(float);
    fake_gpu.device_limit = fixed + whole / 3;
    const long allocations = fake_gpu.allocations;
    for (int step = 0; step < 16; step++)
        check_step(solver, &c.step);
    CHECK(fake_gpu.allocations - allocations < 8); /* it does not try at every step */
    fake_gpu.device_limit = 0;
    for (int step = 0; step < 16; step++)
        check_step(solver, &c.step);
    CHECK(fake_gpu.device_bytes - fixed > whole);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(a_pin_that_fails_leaves_the_solver_working) {
    test_case c = make_case(SIX_PLANES);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    setenv("FAKE_GPU_PINS", "0", 1);
    CHECK_REFUSED(hadvppm_pin(solver, c.conc, conc_cells(&c.step) * sizeof(float)),
                  HADVPPM_NO_MEMORY, "unpinned");
    unsetenv("FAKE_GPU_PINS");
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    check_nothing_is_left();
    free_case(&c);
}

/* Says whether the solver's life got as far as the failing call. */
static bool live_with_a_failure(const test_case *c, long call, bool lasts) {
    const hadvppm_grid grid = grid_of(&c->step);
    const hadvppm_flow flow = flow_of(&c->step);
    hadvppm_options options = options_of(&c->step, tested_backend, 1);
    options.device_memory = 9000;
    const size_t cells = conc_cells(&c->step);
    float *conc = copy_of(c->conc, cells);
    fake_gpu.failing_call = fake_gpu.calls + call;
    fake_gpu.failure_lasts = lasts;
    hadvppm_solver *solver;
    hadvppm_status status = hadvppm_init(&solver, &grid, &options);
    if (status == HADVPPM_OK)
        status = hadvppm_pin(solver, conc, cells * sizeof *conc);
    if (status == HADVPPM_OK)
        status = hadvppm_start(solver, &flow, conc, c->step.species, NULL);
    if (status == HADVPPM_OK)
        status = hadvppm_wait(solver);
    CHECK(fake_gpu.queued_work == 0 && cudaGetLastError() == cudaSuccess);
    if (status == HADVPPM_OK)
        check_results(&c->step, conc, NULL);
    else
        CHECK(strstr(hadvppm_last_error(), " could not "));
    if (status == HADVPPM_DEVICE_ERROR)
        CHECK_REFUSED(hadvppm_step(solver, &flow, conc, 1, NULL), status, "finalise");
    else if (status != HADVPPM_OK)
        CHECK(count_differences(conc, c->conc, cells) == 0);
    hadvppm_finalize(solver);
    free(conc);
    check_nothing_is_left();
    return fake_gpu.calls >= fake_gpu.failing_call;
}

TEST(any_call_may_fail_once_or_for_good) {
    test_case c = make_case((recipe){.nx = 30, .ny = 30, .nz = 1, .species = 3, .seed = 1});
    for (int lasts = 0; lasts < 2; lasts++) {
        long call = 0;
        do
            note_case("call %ld, lasts %d", ++call, lasts);
        while (live_with_a_failure(&c, call, lasts));
        CHECK(call > 100);
    }
    fake_gpu.failing_call = 0;
    free_case(&c);
}

TEST(a_profiler_sees_each_stage_and_every_range_ends) {
    static const char *const STAGES[] = {
        "check flow", "step",     "staging", "upload",    "geometry",
        "sweeps",     "download", "wait",    "self-test", "vertical advection"};
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    check_step(solver, &c.step);
    float *calm = allocate(conc_cells(&c.step), sizeof *calm);
    const hadvppm_vertical_flow flow = {
        sizeof flow, .dt = 1, .ppm = 1, .depth = c.depth, .entrainment = calm, .dilution = calm};
    CHECK_OK(hadvppm_advect_vertically(solver, &flow, c.conc, 3, calm, NULL));
    for (size_t n = 0; n < COUNT(STAGES); n++) {
        note_case("%s, in %s", STAGES[n], fake_gpu.ranges);
        CHECK(strstr(fake_gpu.ranges, STAGES[n]));
    }
    CHECK(fake_gpu.open_ranges == 0); /* after the failures above, too */
    hadvppm_finalize(solver);
    free(calm);
    free_case(&c);
}
