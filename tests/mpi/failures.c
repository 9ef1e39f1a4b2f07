/* Run on 4 ranks, in 2 x 2 blocks. One of them goes wrong. */
#include "ranks.h"

#include <dirent.h>
#ifdef WITH_FAKE_GPU
#include "fake_gpu.h"
#endif

enum { CULPRIT = 2, SPECIES = 5 };

TEST(init_before_mpi_has_started_is_refused) {
    hadvppm_mpi_solver *solver;
    CHECK(hadvppm_mpi_init(&solver, MPI_COMM_WORLD, NULL, NULL) == HADVPPM_BAD_ARGUMENT);
    CHECK(!solver && strstr(hadvppm_mpi_last_error(), "MPI_Init"));
}

static size_t count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    size_t count = 0;
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

TEST(a_rank_starts_no_threads_unasked) {
    subdomain s = make_subdomain(1, 0);
    unsetenv("OMP_NUM_THREADS");
    s.options.backend = "cpu";
    const size_t before = count_threads();
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
    CHECK(count_threads() == before);
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}

#define INIT_REFUSED(change, status, words)                                                        \
    do {                                                                                           \
        subdomain bad = s;                                                                         \
        if (rank == CULPRIT)                                                                       \
            (change);                                                                              \
        hadvppm_mpi_solver *solver;                                                                \
        check_all_refuse(hadvppm_mpi_init(&solver, MPI_COMM_WORLD, &bad.block, &bad.options),      \
                         status, words);                                                           \
        CHECK(!solver);                                                                            \
    } while (0)

TEST(one_ranks_bad_block_is_refused_by_all) {
    subdomain s = make_subdomain(2, 0);
    static const float OTHER_DX[20] = {[0 ... 19] = 1};
    const hadvppm_status bad_argument = HADVPPM_BAD_ARGUMENT;
    INIT_REFUSED(bad.block.size = 8, bad_argument, "rank 2: hadvppm_mpi_block has size 8");
    INIT_REFUSED(bad.block.dx = NULL, bad_argument, "null pointer");
    INIT_REFUSED(bad.block.ny = 6, bad_argument,
                 "has 6 rows; with max_substeps = 2 it needs at least 7");
    INIT_REFUSED(bad.block.nx++, bad_argument, "does not lie in");
    INIT_REFUSED(bad.block.nx--, bad_argument, "line up");
    INIT_REFUSED((bad.block.origin[0] = 0, bad.block.nx = 7), bad_argument, "the same as rank");
    INIT_REFUSED(bad.block.nz = 1, bad_argument, "nz must be the same");
    INIT_REFUSED(bad.block.max_substeps = 1, bad_argument, "max_substeps must be the same");
    INIT_REFUSED(bad.block.periodic[0] = 1, bad_argument, "periodic in x must be the same");
    INIT_REFUSED(bad.block.periodic[1] = 1, bad_argument, "periodic in y must be the same");
    INIT_REFUSED(bad.block.periodic[1] = -1, bad_argument, "rank 2: periodic[1] is -1");
    s.options.mass_map_power = s.options.flags = 0;
    INIT_REFUSED(bad.options.flags = HADVPPM_CAMX_RULES, bad_argument, "rules must be the same");
    INIT_REFUSED(bad.block.dy = NAN, bad_argument, "dy must be the same");
    INIT_REFUSED(bad.block.dx = OTHER_DX, bad_argument, "dx at row");
    INIT_REFUSED(bad.options.backend = "mmx", bad_argument, "rank 2: ");
    INIT_REFUSED(bad.options.backend = "cuda:99", HADVPPM_NO_BACKEND, "rank 2: ");
    s.block.periodic[0] = 1; /* both halos of a row now come from one rank */
    INIT_REFUSED(bad.block.dx = OTHER_DX, bad_argument, "dx at row");
    s.block.domain_nx++;
    INIT_REFUSED((void)0, bad_argument, "cover only");
    free_subdomain(&s);
}

#define STEP_REFUSED(change, status, words)                                                        \
    do {                                                                                           \
        subdomain bad = s;                                                                         \
        int32_t species = SPECIES;                                                                 \
        if (rank == CULPRIT)                                                                       \
            (change);                                                                              \
        check_all_refuse(hadvppm_mpi_step(solver, &bad.flow, bad.conc, species, NULL), status,     \
                         words);                                                                   \
        flush_subnormals(false);                                                                   \
        check_block_is(&s, s.whole.conc);                                                          \
    } while (0)

TEST(one_ranks_bad_step_changes_nothing_and_leaves_the_solver_usable) {
    subdomain s = make_subdomain(2, 2);
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    float *spoilt = copy_of(s.u, s.cells / SPECIES);
    spoilt[3 * s.block.nx + 2] = NAN;
    static const int32_t MORE[] = {2, 2};
    STEP_REFUSED(bad.conc = NULL, HADVPPM_BAD_ARGUMENT, "rank 2: conc is a null pointer");
    STEP_REFUSED(bad.flow.v = bad.conc + 1, HADVPPM_BAD_ARGUMENT, "rank 2: conc overlaps v");
    STEP_REFUSED(bad.flow.size = 0, HADVPPM_BAD_ARGUMENT, "size");
    STEP_REFUSED(species = 4, HADVPPM_BAD_ARGUMENT, "species must be the same");
    STEP_REFUSED(bad.flow.dt = 1, HADVPPM_BAD_ARGUMENT, "dt must be the same");
    STEP_REFUSED(bad.flow.order = HADVPPM_ORDER_X, HADVPPM_BAD_ARGUMENT, "order must be the same");
    STEP_REFUSED(bad.flow.v = NULL, HADVPPM_BAD_ARGUMENT, "v is a null pointer");
    STEP_REFUSED(bad.flow.substeps = NULL, HADVPPM_BAD_ARGUMENT, "automatic");
    STEP_REFUSED(flush_subnormals(true), HADVPPM_BAD_ARGUMENT, "subnormal");
    STEP_REFUSED(bad.flow.substeps = MORE, HADVPPM_BAD_FLOW, "layer 1");
    STEP_REFUSED(bad.flow.u = spoilt, HADVPPM_BAD_FLOW, "u at column 12, row 3, layer 0");
    s.flow.order = 6;
    STEP_REFUSED((void)0, HADVPPM_BAD_ARGUMENT, "order is 6");
    s.flow.order = HADVPPM_ORDER_XY;
    s.flow.substeps = NULL;
    STEP_REFUSED((void)0, HADVPPM_BAD_FLOW, "takes 4 sub-steps, but max_substeps is 2");
    s.flow.substeps = s.whole.substeps;
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
    check_block_is(&s, s.whole.result);
    hadvppm_mpi_finalize(solver);
    free(spoilt);
    free_subdomain(&s);
}

TEST(a_wrong_unit_in_the_last_batch_changes_nothing) {
    subdomain s = make_subdomain(2, 2);
    s.block.batch_species = 1;
    s.options.mass_map_power = s.options.flags = 0;
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    for (size_t n = s.cells - s.cells / SPECIES; rank == CULPRIT && n < s.cells; n++)
        s.conc[n] = 1e33f;
    float *before = copy_of(s.conc, s.cells);
    check_all_refuse(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL), HADVPPM_BAD_ARGUMENT,
                     "species 4 (from 0) is 1e+33");
    CHECK(count_differences(s.conc, before, s.cells) == 0);
    hadvppm_mpi_finalize(solver);
    free(before);
    free_subdomain(&s);
}

#ifdef WITH_FAKE_GPU
TEST(a_card_that_pins_nothing_still_steps) {
    subdomain s = make_subdomain(1, 1);
    s.options.backend = "cuda";
    setenv("FAKE_GPU_PINS", "0", 1);
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    unsetenv("FAKE_GPU_PINS");
    CHECK(fake_gpu.registrations == 0);
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
    check_block_is(&s, s.whole.result);
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}

TEST(one_ranks_device_array_is_refused_by_name) {
    subdomain s = make_subdomain(1, 1);
    s.options.backend = "cuda";
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    hadvppm_solver *owner = open_with(&s.whole.step, s.options);
    void *memory;
    CHECK_OK(hadvppm_device_alloc(owner, s.cells * sizeof(float), &memory));
    STEP_REFUSED(bad.conc = memory, HADVPPM_BAD_ARGUMENT, "rank 2: conc is in device memory");
    STEP_REFUSED(bad.flow.v = memory, HADVPPM_BAD_ARGUMENT, "rank 2: v is in device memory");
    const hadvppm_weather weather = {sizeof weather, s.u, s.v, s.depth,
                                     rank == CULPRIT ? memory : s.depth};
    const hadvppm_transport_step step = {sizeof step, .dt = 1, .start = &weather};
    check_all_refuse(hadvppm_mpi_transport(solver, &step, s.conc, SPECIES, NULL),
                     HADVPPM_BAD_ARGUMENT, "rank 2: start->density is in device memory");
    CHECK_OK(hadvppm_device_free(owner, memory));
    hadvppm_finalize(owner);
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}

TEST(a_full_card_changes_nothing_and_a_late_device_error_reaches_every_rank) {
    subdomain s = make_subdomain(1, 1);
    s.options.backend = rank == CULPRIT ? "cuda" : "cpu";
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, NULL, 0, NULL));
    STEP_REFUSED(fake_gpu.device_limit = fake_gpu.device_bytes + 1, HADVPPM_NO_MEMORY, "rank 2");
    fake_gpu.device_limit = 0;
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL)); /* it allocates */
    const long before = fake_gpu.calls;
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
    fake_gpu.failing_call = fake_gpu.calls + (fake_gpu.calls - before) - 1; /* in the last batch */
    check_all_refuse(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL), HADVPPM_DEVICE_ERROR,
                     "rank 2: cuda could not");
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}
#endif
