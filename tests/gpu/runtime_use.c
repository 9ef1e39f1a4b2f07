/* How the module treats the runtime, as only the double can see. */
#include "double.h"
#include "on_device.h"

#include <stdlib.h>
#include <string.h>

static const recipe SIX_PLANES = {40, 36, 2, 3, .seed = 1};

static void *current_context(void) {
    void *context;
    cuCtxGetCurrent(&context);
    return context;
}

static void check_nothing_is_left(void) {
    CHECK(the_double.live_objects == 0 && the_double.queued_work == 0);
    CHECK(cudaGetLastError() == cudaSuccess && current_context() == NULL);
}

static void check_choice(const char *name, int32_t node_rank, const char *expected) {
    note_case("%s, expecting %s", name, expected);
    test_case c = make_case(SMALL_CASE);
    hadvppm_options options = options_of(&c.step, name, 1);
    options.node_rank = node_rank;
    the_double.contexts = 0;
    hadvppm_solver *solver = open_with(&c.step, options);
    CHECK(strcmp(hadvppm_backend(solver), expected) == 0);
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    CHECK(the_double.contexts == (expected[0] == 'c' ? 1U << (expected[5] - '0') : 0));
    check_nothing_is_left();
    free_case(&c);
}

TEST(the_node_rank_chooses_the_device_and_no_other_gets_a_context) {
    static const char *const VARIABLES[] = {"SLURM_LOCALID", "MPI_LOCALRANKID",
                                            "MV2_COMM_WORLD_LOCAL_RANK",
                                            "OMPI_COMM_WORLD_LOCAL_RANK"};
    for (size_t n = 0; n < COUNT(VARIABLES); n++)
        unsetenv(VARIABLES[n]);
    check_choice("scalar", 0, "scalar");
    check_choice("auto", 0, "cuda:0");
    check_choice("cuda", 1 + 3, "cuda:1");
    for (size_t n = 0; n < COUNT(VARIABLES); n++) {
        setenv(VARIABLES[n], "5", 1);
        check_choice("auto", 0, "cuda:1");
        check_choice("cuda:0", 0, "cuda:0");
        setenv(VARIABLES[n], "0", 1);
    }
}

static hadvppm_status try_init(const char *name, hadvppm_solver **solver) {
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    const hadvppm_options options = options_of(&c.step, name, 1);
    const hadvppm_status status = hadvppm_init(solver, &grid, &options);
    free_case(&c);
    return status;
}

static void check_only_auto_falls_back(const char *words) {
    hadvppm_solver *solver;
    CHECK_REFUSED(try_init("cuda", &solver), HADVPPM_NO_BACKEND, words);
    CHECK_OK(try_init("auto", &solver));
    CHECK(!hadvppm_on_gpu(solver));
    hadvppm_finalize(solver);
    check_nothing_is_left();
}

TEST(a_missing_device_or_module_is_named_and_auto_passes_it_over) {
    hadvppm_solver *solver;
    CHECK_REFUSED(try_init("cuda:2", &solver), HADVPPM_NO_BACKEND, "sees 2 devices");
    setenv("DOUBLE_DEVICES", "0", 1);
    check_only_auto_falls_back("no device");
    unsetenv("DOUBLE_DEVICES");
    const char *folder = getenv("HADVPPM_MODULE_DIR"), *other = getenv("OTHER_VERSION_DIR");
    CHECK(folder && other);
    char *own = strdup(folder);
    setenv("HADVPPM_MODULE_DIR", other, 1);
    check_only_auto_falls_back("is from hadvppm 99.0.0");
    setenv("HADVPPM_MODULE_DIR", "vectors", 1);
    check_only_auto_falls_back("not in this build");
    setenv("HADVPPM_MODULE_DIR", own, 1);
    free(own);
}

TEST(the_callers_device_stays_current_and_its_memory_is_not_the_solvers) {
    test_case c = make_case(SMALL_CASE);
    void *elsewhere;
    CHECK(cudaSetDevice(1) == cudaSuccess && cudaMalloc(&elsewhere, 64) == cudaSuccess);
    const void *callers = current_context();
    hadvppm_solver *solver = open_with(&c.step, options_of(&c.step, "cuda:0", 1));
    check_step(solver, &c.step);
    const hadvppm_flow flow = {sizeof flow, 1, NULL, elsewhere, elsewhere, elsewhere};
    CHECK_REFUSED(hadvppm_prepare_device(solver, &flow, NULL, NULL), HADVPPM_BAD_ARGUMENT,
                  "on device 1");
    hadvppm_finalize(solver);
    CHECK(current_context() == callers && cudaFree(elsewhere) == cudaSuccess);
    cuCtxSetCurrent(NULL);
    free_case(&c);
}

TEST(copies_use_pinned_memory_overlap_and_pin_nothing_unasked) {
    test_case c = make_case(SIX_PLANES);
    const size_t bytes = conc_cells(&c.step) * sizeof(float);
    hadvppm_solver *solver = open_with_room(&c.step, 4);
    float *conc = allocate(bytes, 1);
    the_double = (double_state){.live_objects = the_double.live_objects,
                                .device_bytes = the_double.device_bytes};
    check_step_in(conc, solver, &c.step);
    hadvppm_timings timings = {.size = sizeof timings};
    CHECK_OK(hadvppm_last_timings(solver, &timings));
    CHECK(the_double.link_bytes == timings.bytes_uploaded + timings.bytes_downloaded);
    CHECK(the_double.registered_bytes == 0 && the_double.most_queued_kernels >= 9);
    const long allocations = the_double.allocations;
    CHECK_OK(hadvppm_pin(solver, conc, bytes));
    check_step_in(conc, solver, &c.step);
    CHECK(the_double.registered_bytes >= 2 * (bytes - 8192) && the_double.pageable_bytes == 0);
    CHECK(the_double.allocations == allocations);
    hadvppm_finalize(solver);
    check_nothing_is_left();
    free(conc);
    free_case(&c);
}

TEST(memory_that_the_host_has_pinned_is_used_and_left_pinned) {
    test_case c = make_case(SIX_PLANES);
    const size_t bytes = conc_cells(&c.step) * sizeof(float), cut = 12000;
    char *conc = allocate(bytes, 1);
    CHECK(cudaHostRegister(conc, cut, 0) == cudaSuccess);
    CHECK(cudaHostRegister(conc + cut, bytes - cut, 0) == cudaSuccess);
    hadvppm_solver *solver = open_with_room(&c.step, 4);
    CHECK_OK(hadvppm_pin(solver, conc, bytes));
    the_double.registered_bytes = 0;
    check_step_in((float *)conc, solver, &c.step);
    CHECK(the_double.registered_bytes > bytes && the_double.registrations == 2);
    hadvppm_finalize(solver);
    CHECK(cudaHostUnregister(conc) == cudaSuccess && cudaHostUnregister(conc + cut) == cudaSuccess);
    cuCtxSetCurrent(NULL);
    check_nothing_is_left();
    free(conc);
    free_case(&c);
}

TEST(a_start_returns_while_the_device_is_still_busy) {
    test_case c = make_case(SIX_PLANES);
    hadvppm_solver *solver = open_with_room(&c.step, 2);
    const hadvppm_flow flow = flow_of(&c.step);
    float *conc = copy_of(c.conc, conc_cells(&c.step));
    double_hold_work(true);
    CHECK_OK(hadvppm_start(solver, &flow, conc, 3, NULL));
    CHECK(count_differences(conc, c.conc, conc_cells(&c.step)) == 0);
    double_hold_work(false);
    CHECK_OK(hadvppm_wait(solver));
    check_results(&c.step, conc, NULL);
    hadvppm_finalize(solver);
    free(conc);
    free_case(&c);
}

TEST(a_device_step_follows_the_work_on_the_callers_stream) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const device_case d = upload_case(solver, &c.step);
    const size_t cells = conc_cells(&c.step) + 3 * field_cells(&c.step);
    cudaStream_t stream;
    void *late;
    CHECK(cudaStreamCreateWithFlags(&stream, 0) == cudaSuccess);
    CHECK(cudaMalloc(&late, cells * sizeof(float)) == cudaSuccess);
    CHECK(cudaMemcpyAsync(late, d.conc, cells * sizeof(float), 0, stream) == cudaSuccess);
    device_case arriving = {d.flow, late};
    arriving.flow.u = arriving.conc + (d.flow.u - d.conc);
    CHECK_OK(hadvppm_step_device(solver, &arriving.flow, late, 3, NULL, stream));
    CHECK(the_double.queued_work == 0 && cudaStreamDestroy(stream) == cudaSuccess);
    check_device_results(solver, arriving, &c, NULL);
    CHECK_OK(hadvppm_device_free(solver, d.conc));
    hadvppm_finalize(solver);
    cuCtxSetCurrent(NULL);
    free_case(&c);
}

TEST(a_full_card_means_smaller_batches_and_then_a_clean_refusal) {
    test_case c = make_case(SIX_PLANES);
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    float *conc = copy_of(c.conc, conc_cells(&c.step));
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    the_double.device_limit = the_double.device_bytes + 1000;
    CHECK_REFUSED(hadvppm_step(solver, NULL, conc, 3, NULL), HADVPPM_NO_MEMORY, "device memory");
    CHECK(count_differences(conc, c.conc, conc_cells(&c.step)) == 0);
    the_double.device_limit += 7000; /* one plane */
    check_step(solver, &c.step);
    the_double.device_limit = 0;
    hadvppm_finalize(solver);
    check_nothing_is_left();
    free(conc);
    free_case(&c);
}

TEST(batch_buffers_stay_within_the_option) {
    test_case c = make_case((recipe){40, 36, 1, 30, .seed = 1});
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_options options = options_of(&c.step, tested_backend, 1);
    options.device_memory = 30000;
    hadvppm_solver *solver = open_with(&c.step, options);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    const size_t fixed = the_double.most_device_bytes = the_double.device_bytes;
    check_step(solver, &c.step);
    CHECK(the_double.most_device_bytes - fixed <= options.device_memory);
    hadvppm_finalize(solver);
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
    the_double.failing_call = the_double.calls + call;
    the_double.failure_lasts = lasts;
    hadvppm_solver *solver;
    hadvppm_status status = hadvppm_init(&solver, &grid, &options);
    if (status == HADVPPM_OK)
        status = hadvppm_pin(solver, conc, cells * sizeof *conc);
    if (status == HADVPPM_OK)
        status = hadvppm_start(solver, &flow, conc, c->step.species, NULL);
    if (status == HADVPPM_OK)
        status = hadvppm_wait(solver);
    CHECK(the_double.queued_work == 0 && cudaGetLastError() == cudaSuccess);
    if (status == HADVPPM_OK)
        check_results(&c->step, conc, NULL);
    else
        CHECK(strstr(hadvppm_last_error(), "cuda could not"));
    if (status == HADVPPM_DEVICE_ERROR)
        CHECK_REFUSED(hadvppm_step(solver, &flow, conc, 1, NULL), status, "finalise");
    else if (status != HADVPPM_OK)
        CHECK(count_differences(conc, c->conc, cells) == 0);
    hadvppm_finalize(solver);
    free(conc);
    check_nothing_is_left();
    return the_double.calls >= the_double.failing_call;
}

TEST(any_call_may_fail_once_or_for_good) {
    test_case c = make_case((recipe){30, 30, 1, 3, .seed = 1});
    for (int lasts = 0; lasts < 2; lasts++) {
        long call = 0;
        do
            note_case("call %ld, lasts %d", ++call, lasts);
        while (live_with_a_failure(&c, call, lasts));
        CHECK(call > 100);
    }
    the_double.failing_call = 0;
    free_case(&c);
}
