/* Each refusal names its cause and changes nothing. */
#include "column_cases.h"

#include <stdio.h>
#include <string.h>

enum { NX = 21, NY = 9, NZ = 4, SPECIES = 3 };
static const float NETCDF_FILL = 9.96921e36f;

static column_case small_case(method m) {
    return make_columns((column_recipe){
        .nx = NX, .ny = NY, .nz = NZ, .species = SPECIES, .method = m, .sensitivities = 1});
}

static float *cell(const float *planes, size_t i, size_t j, size_t plane) {
    return writable(planes) + (plane * NY + j) * NX + i;
}

static void check_refused_on(hadvppm_solver *solver, const column_case *c, hadvppm_status status,
                             const char *words) {
    outcome before = before_call(c), after = before_call(c);
    call_into(&after, solver, c);
    CHECK_REFUSED(after.status, status, words);
    check_same(c, &after, &before, 0);
    free_outcome(&before);
    free_outcome(&after);
}

static void check_refused(const column_case *c, hadvppm_status status, const char *words) {
    hadvppm_solver *solver = open_columns(&c->step, tested_backend, 1);
    check_refused_on(solver, c, status, words);
    hadvppm_finalize(solver);
}

/* On a copy of the case. */
#define CHECK_CHANGE_REFUSED(change, status, words)                                                \
    do {                                                                                           \
        column_case changed = c;                                                                   \
        changed.change;                                                                            \
        check_refused(&changed, status, words);                                                    \
    } while (0)

TEST(a_bad_value_is_refused_by_name_and_cell) {
    column_case a = small_case(IMPLICIT), d = small_case(DIFFUSION);
    const struct {
        column_case *c;
        const float *array;
        const char *name, *plane_name;
        float also_bad;
    } inputs[] = {{&a, a.step.depth, "depth", "layer", 0},
                  {&a, a.step.entrainment, "entrainment", "layer", -9999},
                  {&a, a.step.dilution, "dilution", "layer", 1e20f},
                  {&a, a.step.above, "above", "species", 1e30f},
                  {&a, a.sensitivities_above, "sensitivities->above", "plane", -1e30f},
                  {&d, d.step.depth, "depth", "layer", 1e-30f},
                  {&d, d.step.pressure, "pressure", "layer", 0},
                  {&d, d.step.temperature, "temperature", "layer", -5},
                  {&d, d.step.kx, "kx", "layer", -9999},
                  {&d, d.step.ky, "ky", "layer", 1e20f},
                  {&d, d.step.kz, "kz", "layer", -0.1f},
                  {&d, d.step.deposition_velocity, "deposition velocity", "species", -9999}};
    for (size_t n = 0; n < COUNT(inputs); n++) {
        const float bad[] = {NAN, INFINITY, -INFINITY, NETCDF_FILL, inputs[n].also_bad};
        float *value = cell(inputs[n].array, NX - 2, NY - 2, 2);
        const float good = *value;
        for (size_t k = 0; k < COUNT(bad); k++) {
            char words[100];
            (void)snprintf(words, sizeof words,
                           "%s at column 19, row 7, %s 2 (from 0) is %g; it must", inputs[n].name,
                           inputs[n].plane_name, bad[k]);
            note_case("%s", words);
            *value = bad[k];
            check_refused(inputs[n].c, HADVPPM_BAD_FLOW, words);
        }
        *value = good;
    }
    free_columns(&a);
    free_columns(&d);
}

TEST(what_horizontal_diffusion_reads_of_the_ring_is_checked) {
    for (int n = 0; n < 5; n++) {
        column_case c = small_case(DIFFUSION);
        float *const values[] = {
            cell(c.step.kx, 0, 1, 0), cell(c.step.ky, 1, 0, 0), cell(c.step.pressure, 0, 1, 0),
            cell(c.step.temperature, 1, NY - 1, 3), cell(c.step.pressure, NX - 1, NY - 2, 3)};
        *values[n] = NAN;
        check_refused(&c, HADVPPM_BAD_FLOW, "is nan");
        free_columns(&c);
    }
}

TEST(the_first_fault_is_named_on_any_threads_from_the_subdomains_origin) {
    column_case c = make_columns(
        (column_recipe){.nx = 150, .ny = 160, .nz = 6, .species = 1, .method = PPM, .seed = 0});
    writable(c.step.depth)[159 * 150 - 2] = writable(c.step.depth)[70 * 150 + 3] = 0;
    hadvppm_grid grid = grid_of(&c.step);
    grid.origin[0] = 1000, grid.origin[1] = 2000;
    const hadvppm_options options = options_of(&c.step, tested_backend, 3);
    hadvppm_solver *solver;
    CHECK_OK(hadvppm_init(&solver, &grid, &options));
    check_refused_on(solver, &c, HADVPPM_BAD_FLOW, "column 1003, row 2070, layer 0");
    hadvppm_finalize(solver);
    free_columns(&c);
}

TEST(ppm_takes_1000_substeps_and_no_layer_that_vanishes) {
    column_case c = small_case(PPM);
    memset(writable(c.step.entrainment), 0, field_cells(&c.step) * sizeof(float));
    *cell(c.step.depth, 5, 3, 2) = 10;
    *cell(c.step.entrainment, 5, 3, 1) = 9; /* 0.999 * 1000 * 9 / (0.9 * 10) is 999 */
    check_against_scalar(&c, 1);
    *cell(c.step.entrainment, 5, 3, 1) = 9.02f;
    check_refused(
        &c, HADVPPM_BAD_FLOW,
        "entrainment at column 5, row 3, layer 1 (from 0) is 9.02 and needs more than 1000");
    *cell(c.step.entrainment, 5, 3, 1) = 0;
    *cell(c.step.dilution, 5, 3, 2) = -0.011f;
    check_refused(&c, HADVPPM_BAD_FLOW,
                  "dilution at column 5, row 3, layer 2 (from 0) is -0.011 and thins");
    free_columns(&c);
}

TEST(diffusion_refuses_too_many_substeps_and_too_stiff_a_system) {
    column_case c = small_case(DIFFUSION);
    memset(writable(c.step.kz), 0, field_cells(&c.step) * sizeof(float));
    *cell(c.step.kz, 5, 3, 1) = 100;
    CHECK_CHANGE_REFUSED(step.dt = 301000, HADVPPM_BAD_FLOW,
                         "kz at column 5, row 3, layer 1 (from 0) is 100 and needs more than 1000");
    *cell(c.step.kz, 5, 3, 1) = 1e8f;
    check_refused(&c, HADVPPM_BAD_FLOW, "layer 1 (from 0) is 1e+08 and mixes its two layers");
    *cell(c.step.kz, 5, 3, 1) = -0.0f;
    check_against_scalar(&c, 1);
    free_columns(&c);
}

TEST(a_written_array_that_overlaps_another_is_refused) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = small_case(m);
        hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
        outcome got = before_call(&c), shifted = got;
        shifted.sensitivities = got.conc + conc_cells(&c.step) - 1;
        call_into(&shifted, solver, &c);
        CHECK_REFUSED(shifted.status, HADVPPM_BAD_ARGUMENT, "conc overlaps sensitivities");
        c.step.depth = got.conc + field_cells(&c.step);
        call_into(&got, solver, &c);
        CHECK_REFUSED(got.status, HADVPPM_BAD_ARGUMENT, "conc overlaps depth");
        hadvppm_finalize(solver);
        free_outcome(&got);
        free_columns(&c);
    }
}

TEST(bad_arguments_of_both_calls_are_refused) {
    for (method m = 0; m < METHODS; m++) {
        column_case c = small_case(m);
        const float bad_times[] = {0, -1, NAN, INFINITY, NETCDF_FILL};
        for (size_t n = 0; n < COUNT(bad_times); n++)
            CHECK_CHANGE_REFUSED(step.dt = bad_times[n], HADVPPM_BAD_FLOW, "dt is");
        CHECK_CHANGE_REFUSED(step.nz = 1, HADVPPM_BAD_ARGUMENT, "1 layer");
        CHECK_CHANGE_REFUSED(step.halo[3] = 1, HADVPPM_BAD_ARGUMENT, "halo[3] is 1");
        CHECK_CHANGE_REFUSED(step.depth = NULL, HADVPPM_BAD_ARGUMENT, "depth is a null");
        check_refused_on(NULL, &c, HADVPPM_BAD_ARGUMENT, "solver is a null");
        free_columns(&c);
    }
}

TEST(bad_arguments_of_advection_are_refused) {
    column_case c = small_case(IMPLICIT);
    CHECK_CHANGE_REFUSED(step.ppm = 2, HADVPPM_BAD_ARGUMENT, "ppm is 2");
    CHECK_CHANGE_REFUSED(step.entrainment = NULL, HADVPPM_BAD_ARGUMENT, "entrainment is a null");
    CHECK_CHANGE_REFUSED(step.dilution = NULL, HADVPPM_BAD_ARGUMENT, "dilution is a null");
    CHECK_CHANGE_REFUSED(step.above = NULL, HADVPPM_BAD_ARGUMENT, "above is a null");
    CHECK_CHANGE_REFUSED(sensitivities_above = NULL, HADVPPM_BAD_ARGUMENT, "sensitivities->above");
    hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
    hadvppm_vertical_flow flow = vertical_flow_of(&c.step);
    float *conc = writable(c.step.conc);
    const float *above = c.step.above;
    CHECK_OK(hadvppm_advect_vertically(solver, &flow, NULL, 0, NULL, NULL));
    CHECK_REFUSED(hadvppm_advect_vertically(solver, NULL, conc, 1, above, NULL),
                  HADVPPM_BAD_ARGUMENT, "flow is a null");
    CHECK_REFUSED(hadvppm_advect_vertically(solver, &flow, NULL, 1, above, NULL),
                  HADVPPM_BAD_ARGUMENT, "conc is a null");
    CHECK_REFUSED(hadvppm_advect_vertically(solver, &flow, conc, -1, above, NULL),
                  HADVPPM_BAD_ARGUMENT, "species is -1");
    flow.size = 0;
    CHECK_REFUSED(hadvppm_advect_vertically(solver, &flow, conc, 1, above, NULL),
                  HADVPPM_BAD_ARGUMENT, "sizeof(hadvppm_vertical_flow)");
    hadvppm_finalize(solver);
    free_columns(&c);
}

TEST(bad_arguments_of_diffusion_are_refused) {
    column_case c = small_case(DIFFUSION);
    CHECK_CHANGE_REFUSED(step.pressure = NULL, HADVPPM_BAD_ARGUMENT, "pressure is a null");
    CHECK_CHANGE_REFUSED(step.temperature = NULL, HADVPPM_BAD_ARGUMENT, "temperature is a null");
    CHECK_CHANGE_REFUSED(step.kx = NULL, HADVPPM_BAD_ARGUMENT, "kx is a null");
    CHECK_CHANGE_REFUSED(step.ky = NULL, HADVPPM_BAD_ARGUMENT, "ky is a null");
    CHECK_CHANGE_REFUSED(step.kz = NULL, HADVPPM_BAD_ARGUMENT, "kz is a null");
    CHECK_CHANGE_REFUSED(step.deposition_velocity = NULL, HADVPPM_BAD_ARGUMENT,
                         "velocity is a null");
    CHECK_CHANGE_REFUSED(step.deposition_plane = NULL, HADVPPM_BAD_ARGUMENT, "plane is a null");
    static const int32_t PLANES[SPECIES] = {0, -2, 1};
    CHECK_CHANGE_REFUSED(step.deposition_plane = PLANES, HADVPPM_BAD_ARGUMENT,
                         "species 1 (from 0) is -2");
    hadvppm_solver *solver = open_columns(&c.step, tested_backend, 1);
    const hadvppm_mixing mixing = mixing_of(&c.step);
    float *conc = writable(c.step.conc);
    CHECK_OK(hadvppm_diffuse(solver, &mixing, NULL, 0, NULL));
    CHECK_REFUSED(hadvppm_diffuse(solver, NULL, conc, 1, NULL), HADVPPM_BAD_ARGUMENT,
                  "mixing is a null");
    CHECK_REFUSED(hadvppm_diffuse(solver, &mixing, conc, 1, &(hadvppm_deposition){0}),
                  HADVPPM_BAD_ARGUMENT, "sizeof(hadvppm_deposition)");
    hadvppm_sensitivities more = {sizeof more, .count = -1};
    CHECK_REFUSED(hadvppm_diffuse_with_sensitivities(solver, &mixing, conc, 1, NULL, &more),
                  HADVPPM_BAD_ARGUMENT, "count is -1");
    more.count = 1;
    CHECK_REFUSED(hadvppm_diffuse_with_sensitivities(solver, &mixing, conc, 1, NULL, &more),
                  HADVPPM_BAD_ARGUMENT, "values is a null");
    hadvppm_finalize(solver);
    free_columns(&c);
}
