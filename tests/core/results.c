/* Right answers. */
#include "cases.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static void check_recipe(recipe how, int32_t threads) {
    note_case("%d x %d x %d x %d, halos %d %d %d %d, flush %d, seed %d", how.nx, how.ny, how.nz,
              how.species, how.halo[0], how.halo[1], how.halo[2], how.halo[3], how.flush,
              (int)how.seed);
    test_case c = make_case(how);
    check_alone(&c.step, threads);
    free_case(&c);
}

TEST(reproduces_camx) {
    glob_t files;
    CHECK(glob("vectors/*.step", 0, NULL, &files) == 0 && files.gl_pathc >= 16);
    for (size_t n = 0; n < files.gl_pathc; n++) {
        note_case("%s", files.gl_pathv[n]);
        hadvppm_step_file *step;
        CHECK_OK(hadvppm_step_file_read(files.gl_pathv[n], &step));
        check_alone(step, 3);
        hadvppm_step_file_free(step);
    }
    globfree(&files);
}

TEST(equals_scalar_at_every_line_length_in_both_subnormal_modes) {
    for (int32_t n = 4; n <= 70; n++)
        for (int mode = 0; mode < 3; mode++)
            check_recipe((recipe){.nx = n,
                                  .ny = 74 - n,
                                  .nz = 2,
                                  .species = 1,
                                  .mass_map_power = n % 3,
                                  .tiny = mode > 0,
                                  .flush = mode == 2,
                                  .seed = mode},
                         1);
}

TEST(equals_scalar_on_fields_with_constant_runs) {
    for (int32_t n = 0; n < 24; n++)
        check_recipe((recipe){.nx = 14 + 3 * n,
                              .ny = 80 - 2 * n,
                              .nz = 2,
                              .species = 12,
                              .halo = {n % 2, 0, 0, n % 3},
                              .tiny = n % 3 > 0,
                              .flush = n % 3 == 2,
                              .seed = n,
                              .constant_runs = true},
                     1);
}

TEST(equals_scalar_on_the_smallest_planes) {
    for (int32_t nx = 4; nx <= 9; nx++)
        for (int32_t ny = 4; ny <= 9; ny++)
            check_recipe((recipe){.nx = nx, .ny = ny, .nz = 2, .species = 2, .most_substeps = 4},
                         1);
}

TEST(equals_scalar_on_planes_that_outgrow_the_cache) {
    check_recipe((recipe){.nx = 701, .ny = 90, .nz = 2, .species = 5, .halo = {0, 3, 0, 0}}, 1);
    check_recipe(
        (recipe){
            .nx = 130, .ny = 470, .nz = 2, .species = 3, .halo = {0, 0, 3, 3}, .most_substeps = 3},
        2);
}

TEST(equals_scalar_with_every_combination_of_halos) {
    for (int32_t sides = 0; sides < 16; sides++)
        for (int32_t width = 1; width <= 7; width += 3) {
            recipe how = {
                .nx = 30 + width + sides, .ny = 17 + sides, .nz = 2, .species = 2, .seed = width};
            for (int side = 0; side < 4; side++)
                how.halo[side] = sides >> side & 1 ? width + side % 2 : 0;
            check_recipe(how, 2);
        }
}

TEST(equals_scalar_at_every_substep_count) {
    check_recipe(
        (recipe){
            .nx = 41, .ny = 37, .nz = 9, .species = 2, .most_substeps = 9, .mass_map_power = 1},
        3);
    check_recipe((recipe){.nx = 6,
                          .ny = 5,
                          .nz = 1,
                          .species = 1,
                          .most_substeps = HADVPPM_MAX_SUBSTEPS,
                          .tiny = true},
                 1);
}

TEST(equals_scalar_with_hundreds_of_species) {
    check_recipe((recipe){.nx = 11, .ny = 10, .nz = 2, .species = 515, .seed = 1}, 3);
}

TEST(equals_scalar_at_every_alignment) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const size_t cells = field_cells(&c.step);
    float *room = allocate(conc_cells(&c.step) + 3 * cells + 16, sizeof *room);
    for (int offset = 0; offset < 16; offset++) {
        hadvppm_step_file moved = c.step;
        moved.u = memcpy(room + offset, c.u, cells * sizeof *room);
        moved.v = memcpy(room + offset + cells, c.v, cells * sizeof *room);
        moved.depth = memcpy(room + offset + 2 * cells, c.depth, cells * sizeof *room);
        check_step_in(room + offset + 3 * cells, solver, &moved);
    }
    free(room);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(the_subnormal_modes_give_different_results) {
    recipe how = {.nx = 20, .ny = 20, .nz = 4, .species = 4, .tiny = true};
    test_case kept = make_case(how);
    how.flush = true;
    test_case flushed = make_case(how);
    CHECK(count_differences(kept.result, flushed.result, conc_cells(&kept.step)) > 0);
    hadvppm_solver *solver = open_tested(&kept.step, 2);
    check_step(solver, &kept.step);
    check_step(solver, &flushed.step);
    check_step(solver, &kept.step);
    hadvppm_finalize(solver);
    free_case(&kept);
    free_case(&flushed);
}

TEST(results_do_not_depend_on_the_thread_count) {
    enum { SPECIES = 5 };
    test_case c = make_case(THREADED_CASE);
    const hadvppm_flow flow = flow_of(&c.step);
    double mass[5][SPECIES * MASSES];
    for (int32_t n = 0; n < 5; n++) {
        hadvppm_solver *solver = open_tested(&c.step, n + 1);
        float *conc = copy_of(c.conc, conc_cells(&c.step));
        CHECK_OK(hadvppm_step(solver, &flow, conc, SPECIES, mass[n]));
        for (int m = 0; m < SPECIES * MASSES; m++)
            CHECK(mass[n][m] == mass[0][m] && mass[n][m] > 0);
        check_results(&c.step, conc, mass[n]);
        free(conc);
        hadvppm_finalize(solver);
    }
    free_case(&c);
}

TEST(boundary_mass_closes_the_budget_with_map_power_zero) {
    test_case c =
        make_case((recipe){.nx = 12, .ny = 11, .nz = 3, .species = 1, .most_substeps = 3});
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const double before = true_mass(&c.step, c.conc);
    double mass[MASSES], gained = 0;
    CHECK_OK(hadvppm_step(solver, &flow, c.conc, 1, mass));
    for (int m = 0; m < MASSES; m += 2)
        gained += mass[m] - mass[m + 1];
    CHECK(fabs(gained) > 1e-4 * before);
    CHECK(fabs(true_mass(&c.step, c.conc) - before - gained) < 1e-7 * before);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(no_map_scale_means_one) {
    test_case c = make_case(SMALL_CASE);
    for (int32_t i = 0; i < c.step.nx * c.step.ny; i++)
        c.map_scale[i] = 1;
    solve_case(&c);
    c.step.map_scale = NULL;
    check_alone(&c.step, 1);
    free_case(&c);
}

TEST(automatic_substeps_are_the_fewest_that_keep_courant_at_a_half) {
    test_case c = make_case((recipe){.nx = 8, .ny = 6, .nz = 4, .species = 2, .seed = 1});
    const size_t plane = 48;
    c.step.dt = 64;
    c.step.dy = 1024;
    for (int32_t j = 0; j < c.step.ny; j++)
        c.dx[j] = j == 2 ? 512 : 1024;
    memset(c.u, 0, 4 * plane * sizeof(float));
    memset(c.v, 0, 4 * plane * sizeof(float));
    c.u[plane + 11] = -8;                  /* Courant 0.5 exactly */
    c.v[2 * plane + 3] = nextafterf(8, 9); /* just over */
    c.u[3 * plane + 16] = 14;              /* 1.75, in the narrow row */
    const int32_t expected[] = {1, 1, 2, 4};
    memcpy(c.substeps, expected, sizeof expected);
    solve_case(&c);
    c.step.substeps = NULL;
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const hadvppm_flow flow = flow_of(&c.step);
    int32_t used[4];
    CHECK_OK(hadvppm_prepare(solver, &flow, used));
    CHECK(memcmp(used, expected, sizeof used) == 0);
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(a_prepared_flow_outlasts_other_steps_and_refusals) {
    test_case c = make_case(SMALL_CASE), other = make_case(SMALL_CASE);
    other.step.dt /= 2;
    other.substeps[0] = 5;
    other.u[30] /= 2;
    solve_case(&other);
    hadvppm_solver *solver = open_tested(&c.step, 2);
    hadvppm_flow flow = flow_of(&c.step);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    flow.dt *= 10;
    for (int32_t s = 0; s < c.step.species; s++) {
        CHECK_OK(hadvppm_step(solver, NULL, c.conc + s * field_cells(&c.step), 1, NULL));
        check_step(solver, &other.step);
        CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_FLOW, "Courant");
    }
    check_results(&c.step, c.conc, NULL);
    hadvppm_finalize(solver);
    free_case(&c);
    free_case(&other);
}

TEST(a_started_step_is_done_after_the_wait) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 2);
    const hadvppm_flow flow = flow_of(&c.step);
    double mass[3 * MASSES];
    CHECK_OK(hadvppm_wait(solver));
    CHECK_OK(hadvppm_pin(solver, c.conc, conc_cells(&c.step) * sizeof(float)));
    CHECK_OK(hadvppm_start(solver, &flow, c.conc, 3, mass));
    if (!hadvppm_on_gpu(solver))
        check_results(&c.step, c.conc, mass);
    CHECK_REFUSED(hadvppm_step(solver, &flow, c.conc, 3, NULL), HADVPPM_BAD_ARGUMENT,
                  "hadvppm_wait");
    CHECK_OK(hadvppm_wait(solver));
    check_results(&c.step, c.conc, mass);
    hadvppm_timings timings = {.size = sizeof timings};
    CHECK_OK(hadvppm_last_timings(solver, &timings));
    CHECK(timings.kernels > 0 && timings.wall > 0);
    CHECK((timings.bytes_uploaded > 0) == hadvppm_on_gpu(solver));
    CHECK_OK(hadvppm_unpin(solver, c.conc));
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(zero_species_is_a_step_that_does_nothing) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 2);
    const hadvppm_flow flow = flow_of(&c.step);
    double mass = 7;
    CHECK_OK(hadvppm_step(solver, &flow, NULL, 0, &mass));
    CHECK(mass == 7);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(scratch_halos_leave_owned_cells_and_mass_as_they_were) {
    enum { NX = 23, NY = 31, NZ = 4, WIDE = 3 * NZ + 1 };
    for (int sides = 1; sides < 4; sides++) {
        const int32_t south = sides & 1 ? WIDE : 0, north = sides & 2 ? WIDE + 2 : 0;
        test_case c = make_case((recipe){.nx = NX,
                                         .ny = NY,
                                         .nz = NZ,
                                         .species = 1,
                                         .halo = {0, 0, south, north},
                                         .most_substeps = NZ,
                                         .seed = sides});
        hadvppm_options options = options_of(&c.step, tested_backend, 2);
        options.flags = HADVPPM_SCRATCH_HALOS;
        hadvppm_solver *solver = open_with(&c.step, options);
        const hadvppm_flow flow = flow_of(&c.step);
        double mass[MASSES];
        CHECK_OK(hadvppm_step(solver, &flow, c.conc, 1, mass));
        CHECK(hadvppm_on_gpu(solver) || count_differences(c.conc, c.result, conc_cells(&c.step)));
        for (int32_t cell = 0; cell < NX * NY * NZ; cell++)
            if (cell / NX % NY < south || cell / NX % NY >= NY - north)
                c.conc[cell] = c.result[cell];
        check_results(&c.step, c.conc, mass);
        hadvppm_finalize(solver);
        free_case(&c);
    }
}
