/* How the module treats the runtime, as only the fake GPU can see. */
#include "fake_gpu.h"
#include "on_device.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static void *current_context(void) {
    void *context;
    cuCtxGetCurrent(&context);
    return context;
}

static void check_nothing_is_left(void) {
    CHECK(fake_gpu.live_objects == 0 && fake_gpu.queued_work == 0);
    CHECK(cudaGetLastError() == cudaSuccess && current_context() == NULL);
}

static void check_choice(const char *name, int32_t node_rank, const char *expected) {
    note_case("%s, expecting %s", name, expected);
    test_case c = make_case(SMALL_CASE);
    hadvppm_options options = options_of(&c.step, name, 1);
    options.node_rank = node_rank;
    fake_gpu.contexts = 0;
    hadvppm_solver *solver = open_with(&c.step, options);
    CHECK(strcmp(hadvppm_backend(solver), expected) == 0 && !*hadvppm_backend_reason(solver));
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    CHECK(fake_gpu.contexts == (expected[0] == 'c' ? 1U << (expected[5] - '0') : 0));
    check_nothing_is_left();
    free_case(&c);
}

TEST(the_node_rank_chooses_the_device_and_no_other_gets_a_context) {
    static const char *const VARIABLES[] = {
        "SLURM_LOCALID",   "FLUX_TASK_LOCAL_ID",        "PALS_LOCAL_RANKID",
        "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"};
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

static void check_only_auto_falls_back(const char *words, bool card_is_found) {
    hadvppm_solver *solver;
    CHECK_REFUSED(try_init("cuda", &solver), HADVPPM_NO_BACKEND, words);
    CHECK_OK(try_init("auto", &solver));
    CHECK(!hadvppm_on_gpu(solver));
    const char *reason = hadvppm_backend_reason(solver);
    if (card_is_found)
        CHECK(strstr(reason, "cuda was passed over") && strstr(reason, words));
    else if (access("/dev/nvidiactl", F_OK) && access("/dev/kfd", F_OK) && access("/dev/dxg", F_OK))
        CHECK(!*reason);
    hadvppm_finalize(solver);
    check_nothing_is_left();
}

TEST(a_missing_device_or_module_is_named_and_auto_passes_it_over) {
    hadvppm_solver *solver;
    CHECK_REFUSED(try_init("cuda:2", &solver), HADVPPM_NO_BACKEND, "sees 2 devices");
    setenv("FAKE_GPU_DEVICES", "0", 1);
    check_only_auto_falls_back("no device", false);
    unsetenv("FAKE_GPU_DEVICES");
    setenv("FAKE_GPU_NO_CODE", "1", 1);
    check_only_auto_falls_back("no kernel image", true);
    unsetenv("FAKE_GPU_NO_CODE");
    const char *folder = getenv("HADVPPM_MODULE_DIR"), *other = getenv("OTHER_VERSION_DIR");
    CHECK(folder && other);
    char *own = strdup(folder);
    setenv("HADVPPM_MODULE_DIR", other, 1);
    check_only_auto_falls_back("is from hadvppm 99.0.0", false);
    setenv("HADVPPM_MODULE_DIR", "vectors", 1);
    check_only_auto_falls_back("not in this build", false);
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
    const hadvppm_flow flow = {sizeof flow, 1, .u = elsewhere, .v = elsewhere, .depth = elsewhere};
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
    fake_gpu = (fake_gpu_state){.live_objects = fake_gpu.live_objects,
                                .device_bytes = fake_gpu.device_bytes};
    check_step_in(conc, solver, &c.step);
    hadvppm_timings timings = {.size = sizeof timings};
    CHECK_OK(hadvppm_last_timings(solver, &timings));
    /* Six planes' masses, and six extremes of each row of two layers. */
    const size_t written_by_kernels = sizeof(double[6][MASSES]) + sizeof(int32_t[2][36][6]);
    CHECK(fake_gpu.transferred_bytes + written_by_kernels ==
          timings.bytes_uploaded + timings.bytes_downloaded);
    CHECK(fake_gpu.registered_bytes == 0 && fake_gpu.most_queued_kernels >= 9);
    const long allocations = fake_gpu.allocations;
    CHECK_OK(hadvppm_pin(solver, conc, bytes));
    check_step_in(conc, solver, &c.step);
    CHECK(fake_gpu.registered_bytes >= 2 * (bytes - 8192) && fake_gpu.pageable_bytes == 0);
    CHECK(fake_gpu.allocations == allocations);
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
    fake_gpu.registered_bytes = 0;
    check_step_in((float *)conc, solver, &c.step);
    CHECK(fake_gpu.registered_bytes > bytes && fake_gpu.registrations == 2);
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
    fake_gpu_hold_work(true);
    CHECK_OK(hadvppm_start(solver, &flow, conc, 3, NULL));
    CHECK(count_differences(conc, c.conc, conc_cells(&c.step)) == 0);
    fake_gpu_hold_work(false);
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
    CHECK(fake_gpu.queued_work == 0 && cudaStreamDestroy(stream) == cudaSuccess);
    check_device_results(solver, arriving, &c, NULL);
    CHECK_OK(hadvppm_device_free(solver, d.conc));
    hadvppm_finalize(solver);
    cuCtxSetCurrent(NULL);
    free_case(&c);
}

TEST(a_bare_copy_follows_the_work_on_the_default_stream) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    void *memory;
    CHECK_OK(hadvppm_device_alloc(solver, 2 * sizeof(float), &memory));
    float *pair = memory;
    for (int round = 1; round < 20; round++) { /* queued work may also run by chance */
        float value = (float)round;
        copy_floats(solver, pair, &value, 1);
        CHECK(cudaMemcpyAsync(pair + 1, pair, sizeof value, 0, NULL) == cudaSuccess);
        copy_floats(solver, &value, pair + 1, 1);
        CHECK(value == (float)round);
    }
    CHECK_OK(hadvppm_device_free(solver, memory));
    hadvppm_finalize(solver);
    cuCtxSetCurrent(NULL);
    free_case(&c);
}

TEST(device_calls_take_host_arrays_only_on_a_card_that_reaches_them) {
    test_case c = make_case(SMALL_CASE);
    const hadvppm_flow flow = flow_of(&c.step);
    for (int unified = 0; unified < 2; unified++) {
        fake_gpu.unified = unified;
        hadvppm_solver *solver = open_tested(&c.step, 1);
        const hadvppm_status status = hadvppm_step_device(solver, &flow, c.conc, 3, NULL, NULL);
        CHECK(unified ? status == HADVPPM_OK
                      : is_refusal(status, HADVPPM_BAD_ARGUMENT, "u is in host memory"));
        hadvppm_finalize(solver);
    }
    check_results(&c.step, c.conc, NULL);
    fake_gpu.unified = false;
    free_case(&c);
}

TEST(a_solver_whose_device_was_reset_refuses_work_and_can_be_finalised) {
    test_case c = make_case(SIX_PLANES);
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *used = open_tested(&c.step, 1), *idle = open_tested(&c.step, 1);
    CHECK_OK(hadvppm_pin(idle, c.conc, conc_cells(&c.step) * sizeof(float)));
    check_step(used, &c.step);
    CHECK(cudaDeviceReset() == cudaSuccess);
    CHECK_REFUSED(hadvppm_step(used, &flow, c.conc, 3, NULL), HADVPPM_DEVICE_ERROR, "was reset");
    hadvppm_finalize(used);
    hadvppm_finalize(idle);
    check_alone(&c.step, 1);
    cuCtxSetCurrent(NULL);
    check_nothing_is_left();
    free_case(&c);
}

TEST(a_full_card_stops_no_kernel_from_loading) {
    void *fresh;
    CHECK(cuCtxCreate(&fresh, 0, 0) == 0);
    for (int flush = 0; flush < 2; flush++) {
        test_case c =
            make_case((recipe){.nx = 40, .ny = 36, .nz = 2, .species = 3, .flush = flush});
        hadvppm_solver *solver = open_tested(&c.step, 1);
        fake_gpu.device_limit = fake_gpu.device_bytes + 3 * field_cells(&c.step) * 4 + 40000;
        check_step(solver, &c.step);
        fake_gpu.device_limit = 0;
        hadvppm_finalize(solver);
        free_case(&c);
    }
    cuCtxSetCurrent(NULL);
}

TEST(a_solver_joins_a_context_that_gfortrans_offloading_has_made) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *too_early = open_with(&c.step, options_of(&c.step, "cuda:0", 1));
    void *libgomps;
    CHECK(cuCtxCreate(&libgomps, 0, 0) == 0);
    hadvppm_solver *solver = open_with(&c.step, options_of(&c.step, "cuda:0", 1));
    const device_case d = upload_case(solver, &c.step);
    CHECK_REFUSED(hadvppm_step_device(too_early, &d.flow, d.conc, 3, NULL, NULL),
                  HADVPPM_BAD_ARGUMENT, "another context");
    CHECK_OK(hadvppm_step_device(solver, &d.flow, d.conc, 3, NULL, NULL));
    check_device_results(solver, d, &c, NULL);
    CHECK(current_context() == libgomps);
    cuCtxSetCurrent(NULL);
    hadvppm_finalize(solver);
    hadvppm_finalize(too_early);
    check_nothing_is_left();
    free_case(&c);
}

TEST(a_bare_copy_may_cross_the_hosts_registrations_but_not_the_end_of_device_memory) {
    test_case c = make_case(SIX_PLANES);
    const size_t cells = conc_cells(&c.step);
    float *back = allocate(cells + 1, sizeof *back);
    CHECK(cudaHostRegister(c.conc + 100, 8000, 0) == cudaSuccess);
    CHECK(cudaHostRegister(back, 8000, 0) == cudaSuccess);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    void *memory;
    CHECK_OK(hadvppm_device_alloc(solver, cells * sizeof *back, &memory));
    const hadvppm_copy too_long = {sizeof too_long, back, memory, (cells + 1) * sizeof *back};
    CHECK_REFUSED(hadvppm_device_copy(solver, &too_long, NULL), HADVPPM_BAD_ARGUMENT,
                  "past the end");
    copy_floats(solver, memory, c.conc, cells);
    copy_floats(solver, back, memory, cells);
    CHECK(count_differences(back, c.conc, cells) == 0);
    CHECK_OK(hadvppm_device_free(solver, memory));
    hadvppm_finalize(solver);
    CHECK(cudaHostUnregister(c.conc + 100) == cudaSuccess &&
          cudaHostUnregister(back) == cudaSuccess);
    cuCtxSetCurrent(NULL);
    free(back);
    free_case(&c);
}

TEST(layers_with_more_substeps_start_first) {
    test_case c =
        make_case((recipe){.nx = 20, .ny = 20, .nz = 4, .species = 2, .most_substeps = 1});
    c.substeps[1] = 9;
    c.substeps[3] = 5;
    solve_case(&c);
    fake_gpu.late_long_blocks = 0;
    check_alone(&c.step, 1);
    CHECK(fake_gpu.late_long_blocks == 0);
    free_case(&c);
}

TEST(conc_sets_off_before_the_flow_is_checked_and_a_refusal_waits_for_it) {
    test_case c = make_case(SIX_PLANES);
    const size_t cells = conc_cells(&c.step);
    const hadvppm_flow flow = flow_of(&c.step);
    float *conc = copy_of(c.conc, cells);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    CHECK_OK(hadvppm_pin(solver, conc, cells * sizeof *conc));
    const float wind = c.u[100];
    c.u[100] = NAN;
    for (int attempt = 0; attempt < 4; attempt++) { /* queued work may also run by chance */
        fake_gpu.registered_bytes = 0;
        CHECK_REFUSED(hadvppm_step(solver, &flow, conc, 3, NULL), HADVPPM_BAD_FLOW, "finite");
        CHECK(fake_gpu.registered_bytes > 0 && fake_gpu.queued_work == 0);
    }
    CHECK(count_differences(conc, c.conc, cells) == 0);
    CHECK_OK(hadvppm_unpin(solver, conc));
    CHECK(fake_gpu.registrations == 0);
    free(conc);
    c.u[100] = wind;
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(a_refused_unit_leaves_no_upload_queued) {
    test_case c =
        make_case((recipe){.nx = 40, .ny = 36, .nz = 2, .species = 3, .general_rules = true});
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const size_t cells = conc_cells(&c.step);
    float *conc = allocate(cells, sizeof *conc);
    for (size_t n = 0; n < cells; n++)
        conc[n] = 1e33f;
    CHECK_OK(hadvppm_pin(solver, conc, cells * sizeof *conc));
    CHECK_REFUSED(hadvppm_step(solver, &flow, conc, 3, NULL), HADVPPM_BAD_ARGUMENT, "overflow");
    CHECK_OK(hadvppm_unpin(solver, conc));
    CHECK(fake_gpu.queued_work == 0 && fake_gpu.registrations == 0);
    free(conc);
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    free_case(&c);
}

static void *slow_pages;
static size_t slow_bytes;
static const double DELAY = 0.05; /* s */

/* The first touch of a protected array takes DELAY. */
static void open_slowly(int signal_number) {
    (void)signal_number;
    nanosleep(&(struct timespec){0, (long)(1e9 * DELAY)}, NULL);
    mprotect(slow_pages, slow_bytes, PROT_READ | PROT_WRITE); /* NOLINT(*-signal-handler,cert-*) */
}

TEST(staging_counts_as_upload_or_download_and_apart) {
    test_case c = make_case(SMALL_CASE);
    c.step.camx_rules = c.step.mass_map_power = 0; /* so that conc's unit is checked too */
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    slow_bytes = conc_cells(&c.step) * sizeof(float);
    slow_pages = mmap(NULL, slow_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction before;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = open_slowly}, &before);
    for (int reading_is_slow = 0; reading_is_slow < 2; reading_is_slow++) {
        CHECK(mprotect(slow_pages, slow_bytes, reading_is_slow ? PROT_NONE : PROT_READ) == 0);
        CHECK_OK(hadvppm_step(solver, &flow, slow_pages, 3, NULL));
        const hadvppm_timings t = timings_of(solver);
        CHECK((reading_is_slow ? t.upload : t.download) >= DELAY && t.staging >= DELAY);
    }
    sigaction(SIGSEGV, &before, NULL);
    munmap(slow_pages, slow_bytes);
    hadvppm_finalize(solver);
    free_case(&c);
}
