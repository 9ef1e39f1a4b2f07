/* The line solver. */
#include "cases.h"
#include "fenced.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

static hadvppm_solver *solver_on(const char *backend) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_with(&c.step, options_of(&c.step, backend, 1));
    free_case(&c);
    return solver;
}

/* Signed values, and Courant numbers up to 2.5. A null solver means hadvppm_line. */
static void check_line(const hadvppm_solver *solver, int32_t n, bool tiny, bool fence_after) {
    note_case("%d cells", n);
    test_case c = make_case(
        (recipe){.nx = n, .ny = 4, .nz = 1, .species = 1, .most_substeps = 3, .tiny = tiny});
    const float *wind = fenced_copy(c.u, n - 1, fence_after);
    const float *inv_area = fenced_copy(c.map_scale, n, fence_after);
    const float *area = fenced_copy(c.map_scale + n, n - 1, fence_after);
    float *conc = fenced_copy(c.conc, n, fence_after), *flux = fenced_copy(c.v, n - 1, fence_after);
    hadvppm_solver *scalar = solver_on("scalar");
    const float dt = c.step.dt, size = c.step.dy;
    flush_subnormals(tiny && fence_after);
    CHECK_OK(hadvppm_line_on(scalar, n, dt, size, c.conc, wind, inv_area, area, c.v));
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    CHECK_OK(solver ? hadvppm_line_on(solver, n, dt, size, conc, wind, inv_area, area, flux)
                    : hadvppm_line(n, dt, size, conc, wind, inv_area, area, flux));
    CHECK(!fetestexcept(FE_ALL_EXCEPT));
    fedisableexcept(FE_ALL_EXCEPT);
    flush_subnormals(false);
    CHECK(count_differences(conc, c.conc, n) == 0 && count_differences(flux, c.v, n - 1) == 0);
    hadvppm_finalize(scalar);
    free_case(&c);
}

TEST(a_line_equals_scalar_at_every_length) {
    hadvppm_solver *solver = solver_on(tested_backend);
    for (int32_t n = 4; n <= 1300; n += n < 70 || n % 640 < 10 || n % 640 >= 630 ? 1 : 10)
        for (int variant = 0; variant < 4; variant++)
            check_line(solver, n, variant & 1, variant & 2);
    hadvppm_finalize(solver);
}

TEST(courant_one_moves_a_line_by_one_cell) {
    hadvppm_solver *solver = solver_on(tested_backend);
    float conc[] = {3, 1, 1, 9, 1, 1, 5}, flux[6];
    const float ones[] = {1, 1, 1, 1, 1, 1, 1}, moved[] = {3, 3, 1, 1, 9, 1, 5};
    const float upwind[] = {3, 1, 1, 9, 1, 1};
    CHECK_OK(hadvppm_line_on(solver, 7, 2, 2, conc, ones, ones, ones, flux));
    CHECK(count_differences(conc, moved, 7) == 0 && count_differences(flux, upwind, 6) == 0);
    hadvppm_finalize(solver);
}

TEST(lines_give_the_x_sweep_that_camx_gave) {
    hadvppm_step_file *step;
    CHECK_OK(hadvppm_step_file_read("vectors/halo_inner.step", &step));
    /* Only the x sweep changes a first row that lies in a halo. */
    enum { MOST = 100 };
    const int32_t n = step->nx;
    CHECK(n <= MOST && step->halo[2] > 0);
    const float *h = step->depth, *m = step->map_scale;
    float area[MOST], inv_area[MOST], flux[MOST], *conc = copy_of(step->conc, n);
    for (int32_t i = 0; i < n; i++) {
        area[i] = step->dy * (h[i] + h[i + 1]) / (m[i] + m[i + 1]);
        inv_area[i] = m[i] * m[i] / (step->dy * h[i]);
    }
    hadvppm_solver *solver = solver_on(tested_backend);
    for (int32_t k = 0; k < step->substeps[0]; k++)
        CHECK_OK(hadvppm_line_on(solver, n, step->dt / (float)step->substeps[0], step->dx[0], conc,
                                 step->u, inv_area, area, flux));
    CHECK(count_differences(conc, step->result, n) == 0);
    CHECK(count_differences(conc, step->conc, n) > 0);
    hadvppm_finalize(solver);
    free(conc);
    hadvppm_step_file_free(step);
}

static void *run_lines(void *solver) {
    for (int32_t n = 4; n < 40; n++)
        check_line(NULL, n, false, true);
    check_line(solver, 100000, false, true);
    return NULL;
}

TEST(long_lines_run_at_once_on_the_hosts_small_stacked_threads) {
    hadvppm_solver *solver = solver_on(tested_backend);
    pthread_attr_t small;
    pthread_t threads[3];
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 256 << 10) == 0);
    for (size_t n = 0; n < COUNT(threads); n++)
        CHECK(pthread_create(&threads[n], &small, run_lines, solver) == 0);
    for (size_t n = 0; n < COUNT(threads); n++)
        CHECK(pthread_join(threads[n], NULL) == 0);
    hadvppm_finalize(solver);
}

TEST(a_short_line_a_null_pointer_or_an_overlap_is_refused) {
    float a[4] = {1, 2, 3, 4}, b[7] = {0};
    CHECK_REFUSED(hadvppm_line(4, 1, 1, b, a, a, a, b + 3), HADVPPM_BAD_ARGUMENT,
                  "conc overlaps flux");
    CHECK_OK(hadvppm_line(4, 1, 1, b, a, a, a, b + 4));
    CHECK_REFUSED(hadvppm_line(3, 1, 1, a, a, a, a, a), HADVPPM_BAD_ARGUMENT, "at least 4");
    CHECK_REFUSED(hadvppm_line(4, 1, 1, NULL, a, a, a, a), HADVPPM_BAD_ARGUMENT, "conc");
    CHECK_REFUSED(hadvppm_line(4, 1, 1, a, NULL, a, a, a), HADVPPM_BAD_ARGUMENT, "wind");
    CHECK_REFUSED(hadvppm_line(4, 1, 1, a, a, NULL, a, a), HADVPPM_BAD_ARGUMENT, "inv_area");
    CHECK_REFUSED(hadvppm_line(4, 1, 1, a, a, a, NULL, a), HADVPPM_BAD_ARGUMENT, "face_area");
    CHECK_REFUSED(hadvppm_line(4, 1, 1, a, a, a, a, NULL), HADVPPM_BAD_ARGUMENT, "flux");
}
