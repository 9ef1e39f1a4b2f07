/* The self-test, on a fake GPU with spoiled kernels. A process keeps its verdicts, so each trial
 * is in a child, and this program is run with a CPU back end as its argument. */
#include "fake_gpu.h"
#include "on_device.h"

#include <string.h>

enum { KERNELS = 18 }; /* in both subnormal modes */

static hadvppm_status try_init(const char *name, hadvppm_solver **solver) {
    static const float DX[] = {1, 1, 1, 1};
    const hadvppm_grid grid = {.size = sizeof grid, .nx = 4, .ny = 4, .nz = 1, .dy = 1, .dx = DX};
    return hadvppm_init(solver, &grid,
                        &(hadvppm_options){sizeof(hadvppm_options), .backend = name});
}

static void check_refusal(void *words) {
    hadvppm_solver *solver;
    CHECK_REFUSED(try_init("cuda", &solver), HADVPPM_NO_BACKEND, words);
    CHECK(fake_gpu.live_objects == 0 && fake_gpu.kernels == KERNELS);
}

TEST(a_fault_in_any_one_kernel_is_found) {
    for (int kernel = 1; kernel <= KERNELS; kernel++) {
        note_case("kernel %d", kernel);
        fake_gpu = (fake_gpu_state){.spoiled_kernel = kernel, .fault = SKIPS_A_BLOCK};
        check_in_child(check_refusal, kernel <= KERNELS / 2 ? "subnormals kept" : "flushed");
    }
}

TEST(faults_in_the_last_bit_and_in_subnormal_numbers_are_found) {
    enum { Y_SWEEP = 6 };
    for (int kernel = Y_SWEEP; kernel <= KERNELS; kernel += KERNELS / 2)
        for (fake_gpu_fault fault = ROUNDS_TO_ZERO; fault <= SWAPS_SUBNORMAL_MODE; fault++) {
            note_case("kernel %d, fault %d", kernel, fault);
            fake_gpu = (fake_gpu_state){.spoiled_kernel = kernel, .fault = fault};
            check_in_child(check_refusal, "conc differs from the CPU's");
        }
}

/* A compiler may make a copy of a loop for each set of rules. */
TEST(every_sweep_is_tried_under_both_sets_of_rules) {
    enum { FIRST_SWEEP = 4, SWEEPS = 4 };
    for (int kernel = FIRST_SWEEP; kernel < FIRST_SWEEP + SWEEPS; kernel++)
        for (fake_gpu_fault fault = WRONG_UNDER_GENERAL_RULES; fault <= WRONG_UNDER_CAMX_RULES;
             fault++) {
            note_case("kernel %d, fault %d", kernel, fault);
            fake_gpu = (fake_gpu_state){.spoiled_kernel = kernel, .fault = fault};
            check_in_child(check_refusal, "conc differs from the CPU's");
        }
}

static void check_fallbacks(void *words) {
    check_refusal(words);
    const long launches = fake_gpu.launches;
    test_case c = make_case(SMALL_CASE);
    for (int fastest = 0; fastest < 2; fastest++) {
        hadvppm_solver *solver =
            open_with(&c.step, options_of(&c.step, fastest ? "fastest" : "auto", 1));
        CHECK(!hadvppm_on_gpu(solver) && strstr(hadvppm_backend_reason(solver), words));
        check_step(solver, &c.step);
        hadvppm_finalize(solver);
    }
    CHECK(fake_gpu.launches == launches);
    free_case(&c);
}

TEST(auto_and_fastest_take_the_cpu_and_name_the_card_and_the_toolkit) {
    fake_gpu = (fake_gpu_state){.spoiled_kernel = -1, .fault = ROUNDS_TO_ZERO};
    check_in_child(check_fallbacks,
                   "cuda:0 (fake GPU 0, with kernels from CUDA 12.6) failed its self-test");
}

static long launches_of_init(const char *name) {
    const long before = fake_gpu.launches;
    hadvppm_solver *solver;
    CHECK_OK(try_init(name, &solver));
    hadvppm_finalize(solver);
    return fake_gpu.launches - before;
}

static void check_once_for_each_device(void *unused) {
    (void)unused;
    for (int flush = 0; flush < 2; flush++) {
        flush_subnormals(flush);
        CHECK(launches_of_init(flush ? "cuda:1" : "cuda:0") > 0);
        CHECK(hadvppm_flushes_subnormals() == flush);
    }
    CHECK(launches_of_init("cuda:1") == 0 && launches_of_init("auto") == 0);
}

TEST(it_runs_once_for_each_device_and_keeps_the_callers_subnormal_mode) {
    fake_gpu = (fake_gpu_state){0};
    check_in_child(check_once_for_each_device, NULL);
}

/* A spoiled device must not get through because an earlier attempt was cut short. */
static void fail_each_call_in_turn(void *words) {
    hadvppm_solver *solver;
    long call = 0;
    for (; call == 0 || fake_gpu.calls >= fake_gpu.failing_call; call += 7) {
        fake_gpu.failing_call = fake_gpu.calls + call + 1;
        const hadvppm_status status = try_init("cuda", &solver);
        CHECK(status == HADVPPM_NO_BACKEND || status == HADVPPM_NO_MEMORY);
        CHECK(fake_gpu.live_objects == 0);
    }
    CHECK(call > 200 && strstr(hadvppm_last_error(), words));
}

TEST(a_test_that_cannot_finish_gives_no_verdict) {
    fake_gpu = (fake_gpu_state){.spoiled_kernel = -1, .fault = ROUNDS_TO_ZERO};
    check_in_child(fail_each_call_in_turn, "differs");
}
