/* Where HIP's runtime differs from CUDA's, on the fake GPU. Its module has code for gfx90a only. */
#include "fake_gpu.h"
#include "on_device.h"

#include <stdlib.h>

TEST(host_arrays_are_taken_and_pinned_when_xnack_makes_hip_call_them_device_memory) {
    test_case c = make_case(SIX_PLANES);
    fake_gpu.xnack = true;
    hadvppm_solver *solver = open_with(&c.step, options_of(&c.step, "hip:1", 1));
    CHECK_OK(hadvppm_pin(solver, c.conc, conc_cells(&c.step) * sizeof(float)));
    CHECK(fake_gpu.registrations == 1);
    check_step(solver, &c.step);
    const device_case d = upload_case(solver, &c.step);
    CHECK_REFUSED(hadvppm_step(solver, &d.flow, d.conc, 3, NULL), HADVPPM_BAD_ARGUMENT,
                  "in device memory");
    CHECK_OK(hadvppm_device_free(solver, d.conc));
    hadvppm_finalize(solver);
    fake_gpu.xnack = false;
    free_case(&c);
}

TEST(openmp_targets_memory_is_taken_on_any_device_though_hip_says_device_0) {
    test_case c = make_case(SMALL_CASE);
    const size_t cells = conc_cells(&c.step);
    hadvppm_solver *solver = open_with(&c.step, options_of(&c.step, "hip:1", 1));
    const device_case d = upload_case(solver, &c.step);
    void *hips_own, *openmps;
    int callers = -1;
    CHECK(cudaMalloc(&hips_own, cells * sizeof(float)) == cudaSuccess);
    CHECK_REFUSED(hadvppm_step_device(solver, &d.flow, hips_own, 3, NULL, NULL),
                  HADVPPM_BAD_ARGUMENT, "on device 0");
    CHECK(cudaGetDevice(&callers) == cudaSuccess && callers == 0);
    CHECK(cudaSetDevice(1) == cudaSuccess);
    CHECK(fake_gpu_allocate_behind_hip(&openmps, cells * sizeof(float)) == cudaSuccess);
    copy_floats(solver, openmps, d.conc, cells);
    const hadvppm_flow on_host = flow_of(&c.step);
    CHECK_REFUSED(hadvppm_step(solver, &on_host, openmps, 3, NULL), HADVPPM_BAD_ARGUMENT,
                  "in device memory");
    CHECK_OK(hadvppm_step_device(solver, &d.flow, openmps, 3, NULL, NULL));
    copy_floats(solver, d.conc, openmps, cells);
    check_device_results(solver, d, &c, NULL);
    CHECK(cudaFree(openmps) == cudaSuccess && cudaFree(hips_own) == cudaSuccess);
    hadvppm_finalize(solver);
    free_case(&c);
}

/* The made-up machine has a CPU, a card that is shut off, a gfx90a, a gfx1030 and a gfx906. */
TEST(a_card_that_hip_would_see_and_has_no_code_for_is_refused) {
    static const char *const VARIABLES[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                            "CUDA_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"};
    static const struct {
        const char *refused, *values[COUNT(VARIABLES)];
    } CASES[] = {
        {"gfx1030", {NULL}},
        {NULL, {"0"}},
        {"gfx906", {"0,2"}},
        {NULL, {"0,7,1"}},
        {"gfx1030", {"GPU-00000000000000AB"}},
        {NULL, {"GPU-0000000000000011"}},
        {NULL, {"2,0", "1"}},
        {"gfx906", {"2,0", "0"}},
        {NULL, {NULL, "", "0"}},
        {"gfx1030", {NULL, "1", "0"}},
        {NULL, {"1", NULL, NULL, "9.0.10"}},
        {"gfx1100", {"0", NULL, NULL, "11.0.0"}},
    };
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    const hadvppm_options options = options_of(&c.step, "hip", 1);
    setenv("FAKE_GPU_ROOT", "gpu/amd_machine", 1);
    for (size_t n = 0; n < COUNT(CASES); n++) {
        note_case("case %zu", n);
        for (size_t v = 0; v < COUNT(VARIABLES); v++)
            if (CASES[n].values[v])
                setenv(VARIABLES[v], CASES[n].values[v], 1);
            else
                unsetenv(VARIABLES[v]);
        hadvppm_solver *solver;
        const hadvppm_status status = hadvppm_init(&solver, &grid, &options);
        if (CASES[n].refused)
            CHECK_REFUSED(status, HADVPPM_NO_BACKEND, CASES[n].refused);
        else
            CHECK_OK(status);
        hadvppm_finalize(solver);
    }
    unsetenv("FAKE_GPU_ROOT");
    free_case(&c);
}
