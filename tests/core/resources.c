/* What the library takes from its process. The linker sends its calls through the wrappers here. */
#include "cases.h"

#include <stdlib.h>

static long allocations, failing_allocation = -1;
static size_t bytes_allocated;

static bool granted(size_t bytes) {
    bytes_allocated += bytes;
    return allocations++ != failing_allocation;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t bytes);

void *__wrap_malloc(size_t bytes) { return granted(bytes) ? __real_malloc(bytes) : NULL; }

void *__wrap_calloc(size_t count, size_t size) {
    return granted(count * size) ? __real_calloc(count, size) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return granted(bytes) ? __real_aligned_alloc(alignment, bytes) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(each_failed_allocation_is_a_clean_refusal) {
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    const hadvppm_options options = options_of(&c.step, tested_backend, 1);
    hadvppm_solver *solver = NULL;
    long refusals = 0;
    for (; !solver; refusals++) {
        failing_allocation = allocations + refusals;
        const hadvppm_status status = hadvppm_init(&solver, &grid, &options);
        if (!solver)
            CHECK_REFUSED(status, HADVPPM_NO_MEMORY, "out of memory");
    }
    CHECK(refusals > 5 && failing_allocation >= allocations);
    failing_allocation = allocations;
    hadvppm_step_file *step;
    CHECK_REFUSED(hadvppm_step_file_read("vectors/plumes.step", &step), HADVPPM_NO_MEMORY,
                  "memory");
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(steps_allocate_nothing_whatever_the_species_count) {
    test_case c = make_case((recipe){.nx = 9, .ny = 8, .nz = 2, .species = 600, .seed = 1});
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const long before = allocations;
    CHECK_OK(hadvppm_step(solver, &flow, c.conc, 1, c.mass));
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    CHECK_OK(hadvppm_step(solver, NULL, c.conc, 600, c.mass));
    CHECK(allocations == before);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(a_corrupt_step_file_is_refused_before_any_allocation) {
    hadvppm_step_file *step;
    const size_t before = bytes_allocated;
    CHECK(hadvppm_step_file_read("vectors/README.md", &step) == HADVPPM_BAD_ARGUMENT);
    CHECK(bytes_allocated == before);
}

#ifdef COUNT_GNU_REGIONS
static unsigned largest_team;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __real_GOMP_parallel(void (*run)(void *), void *data, unsigned threads, unsigned flags);

void __wrap_GOMP_parallel(void (*run)(void *), void *data, unsigned threads, unsigned flags) {
    largest_team = threads > largest_team ? threads : largest_team;
    __real_GOMP_parallel(run, data, threads, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static unsigned team_for(recipe how, int32_t threads) {
    test_case c = make_case(how);
    largest_team = 0;
    check_alone(&c.step, threads);
    free_case(&c);
    return largest_team;
}

TEST(one_thread_starts_no_openmp_region) { CHECK(team_for(THREADED_CASE, 1) == 0); }

TEST(no_more_threads_start_than_the_work_pays_for) {
    CHECK(team_for((recipe){.nx = 48, .ny = 48, .nz = 1, .species = 1, .seed = 1}, 64) == 0);
    CHECK(team_for(SMALL_CASE, 64) == 0);
    CHECK(team_for(THREADED_CASE, 3) == 3);
    CHECK(team_for(THREADED_CASE, 64) < 10);
    /* One large plane is one task. */
    CHECK(team_for((recipe){.nx = 300, .ny = 300, .nz = 1, .species = 1, .seed = 1}, 64) == 0);
}
#endif

TEST(the_static_library_says_why_it_has_no_gpu) {
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    const hadvppm_options options = options_of(&c.step, "cuda", 1);
    hadvppm_solver *solver;
    CHECK_REFUSED(hadvppm_init(&solver, &grid, &options), HADVPPM_NO_BACKEND, "-static");
    free_case(&c);
}
