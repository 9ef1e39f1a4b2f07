/* How much the calls allocate, and offsets past 2^31 elements. */
#include "column_cases.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t bytes_asked;
static long granted_before_failure = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_malloc(size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);

void *__wrap_malloc(size_t bytes) {
    bytes_asked += bytes;
    return granted_before_failure-- ? __real_malloc(bytes) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    bytes_asked += bytes;
    return granted_before_failure-- ? __real_aligned_alloc(alignment, bytes) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(only_the_first_call_makes_an_allocation_whatever_the_stage_and_the_species) {
    column_case first = make_columns(
        (column_recipe){.nx = 9, .ny = 8, .nz = 3, .species = 1, .method = IMPLICIT, .seed = 1});
    hadvppm_solver *solver = open_columns(&first.step, tested_backend, 1);
    for (int n = 0; n <= METHODS; n++) {
        column_case c = make_columns((column_recipe){.nx = 9,
                                                     .ny = 8,
                                                     .nz = 3,
                                                     .species = n ? 300 : 1,
                                                     .method = n % METHODS,
                                                     .sensitivities = n,
                                                     .seed = 1});
        outcome got = before_call(&c);
        bytes_asked = 0;
        call_into(&got, solver, &c);
        CHECK(got.status == HADVPPM_OK && (bytes_asked > 0) == (n == 0));
        free_outcome(&got);
        free_columns(&c);
    }
    hadvppm_finalize(solver);
    free_columns(&first);
}

TEST(each_failed_allocation_is_a_clean_refusal) {
    column_case c = make_columns((column_recipe){
        .nx = 200, .ny = 150, .nz = 2, .species = 1, .method = DIFFUSION, .seed = 1});
    outcome expected = outcome_on(tested_backend, 1, &c);
    for (long granted = 0; granted < 4; granted++) {
        hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
        outcome got = before_call(&c);
        granted_before_failure = granted;
        call_into(&got, solver, &c);
        granted_before_failure = -1;
        CHECK(got.status == HADVPPM_NO_MEMORY || granted == 3);
        if (got.status != HADVPPM_OK)
            call_into(&got, solver, &c);
        check_same(&c, &got, &expected, 0);
        free_outcome(&got);
        hadvppm_finalize(solver);
    }
    free_outcome(&expected);
    free_columns(&c);
}

/* All but the last of count arrays are the same pages of zeros, which stay zero. */
static float *zeros_and_then(const float *last, size_t floats, size_t count) {
    const size_t bytes = floats * sizeof *last;
    float *all = mmap(NULL, bytes * count, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    const int zeros = memfd_create("zeros", 0);
    CHECK(all != MAP_FAILED && ftruncate(zeros, (off_t)bytes) == 0);
    for (size_t n = 0; n < count - 1; n++)
        CHECK(mmap(all + n * floats, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, zeros,
                   0) != MAP_FAILED);
    memcpy(all + (count - 1) * floats, last, bytes);
    return all;
}

TEST(huge_arrays_of_species_and_of_sensitivities) {
    enum { FIELDS = 2050 };
    for (method m = PPM; m < METHODS; m++) {
        column_case c = make_columns((column_recipe){.nx = 128,
                                                     .ny = 128,
                                                     .nz = 64,
                                                     .species = 1,
                                                     .method = m,
                                                     .sensitivities = m == DIFFUSION,
                                                     .seed = 7});
        const size_t plane = plane_cells(&c.step), cells = field_cells(&c.step);
        const size_t last = cells * (FIELDS - 1);
        CHECK(last > (size_t)1 << 31);
        memset((int32_t *)c.step.skip, 1, (plane - 200) * sizeof(int32_t)); /* to save time */
        outcome alone = outcome_on(tested_backend, 1, &c), got = before_call(&c), many = got;
        if (m == PPM) {
            many = (outcome){.conc = zeros_and_then(c.step.conc, cells, FIELDS)};
            c.step.above = zeros_and_then(c.step.above, plane, FIELDS);
            c.step.species = FIELDS;
        } else {
            many.sensitivities = zeros_and_then(c.sensitivities, cells, FIELDS);
            c.sensitivity_count = FIELDS;
        }
        hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
        call_into(&many, solver, &c);
        CHECK_OK(many.status);
        CHECK(m == PPM
                  ? count_differences(many.conc + last, alone.conc, cells) == 0
                  : count_differences(many.sensitivities + last, alone.sensitivities, cells) == 0);
        hadvppm_finalize(solver);
        free_outcome(&alone);
        free_outcome(&got);
        free_columns(&c);
    }
}
