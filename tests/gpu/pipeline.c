/* What only GPU back ends do. These run on real cards and on the fake one. */
#include "on_device.h"

#include <stdlib.h>
#include <string.h>

static const recipe MANY_PLANES = {
    .nx = 45, .ny = 38, .nz = 5, .species = 4, .most_substeps = 5, .mass_map_power = 2};

TEST(batches_of_any_size_give_the_same_bits_and_the_same_mass) {
    test_case c = make_case(MANY_PLANES);
    const hadvppm_flow flow = flow_of(&c.step);
    const size_t rooms[] = {1, 3, 9, 30, 1000};
    double mass[COUNT(rooms)][4 * MASSES];
    for (size_t n = 0; n < COUNT(rooms); n++) {
        hadvppm_solver *solver = open_with_room(&c.step, rooms[n]);
        float *conc = copy_of(c.conc, conc_cells(&c.step));
        CHECK_OK(hadvppm_step(solver, &flow, conc, 4, mass[n]));
        check_results(&c.step, conc, mass[n]);
        for (int m = 0; m < 4 * MASSES; m++)
            CHECK(mass[n][m] == mass[0][m]);
        free(conc);
        hadvppm_finalize(solver);
    }
    free_case(&c);
}

TEST(the_scan_of_a_flow_finds_a_bad_wind_in_any_column) {
    test_case c = make_case((recipe){.nx = 70, .ny = 4, .nz = 1, .species = 1, .seed = 1});
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    for (int i = 0; i < 69; i++) {
        c.u[70 + i] = 1e4f;
        CHECK_REFUSED(hadvppm_prepare(solver, &flow, NULL), HADVPPM_BAD_FLOW, "Courant");
        c.u[70 + i] = 0;
        CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    }
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(too_little_room_for_one_plane_is_a_refusal) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_options options = options_of(&c.step, tested_backend, 1);
    options.device_memory = 100;
    hadvppm_solver *solver = open_with(&c.step, options);
    const hadvppm_flow flow = flow_of(&c.step);
    CHECK_REFUSED(hadvppm_step(solver, &flow, c.conc, 1, NULL), HADVPPM_NO_MEMORY, "device_memory");
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(host_arrays_are_transferred_once_each_way) {
    test_case c = make_case(MANY_PLANES);
    const size_t field = field_cells(&c.step) * sizeof(float), small = field / 4;
    for (int no_overlap = 0; no_overlap < 2; no_overlap++) {
        hadvppm_options options = options_of(&c.step, tested_backend, 1);
        options.flags = no_overlap ? HADVPPM_NO_OVERLAP : 0;
        hadvppm_solver *solver = open_with(&c.step, options);
        check_step(solver, &c.step);
        const hadvppm_timings t = timings_of(solver);
        CHECK(t.bytes_uploaded >= 7 * field && t.bytes_uploaded < 7 * field + small);
        CHECK(t.bytes_downloaded >= 4 * field && t.bytes_downloaded < 4 * field + small);
        CHECK(t.staging > 0 && t.staging <= t.upload + t.download);
        CHECK(t.upload > 0 && t.kernels > 0 && t.download > 0 && t.wall > 0);
        hadvppm_finalize(solver);
    }
    free_case(&c);
}

TEST(a_prepared_flows_upload_counts_towards_the_next_step_only) {
    test_case c = make_case(SIX_PLANES);
    const size_t field = field_cells(&c.step) * sizeof(float);
    const hadvppm_flow flow = flow_of(&c.step);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    for (int step = 0; step < 2; step++) {
        CHECK_OK(hadvppm_step(solver, NULL, c.conc, 1, NULL));
        CHECK(timings_of(solver).bytes_uploaded / field == (step == 0 ? 4 : 1));
    }
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(pins_may_repeat_overlap_share_pages_and_belong_to_several_solvers) {
    test_case c = make_case(MANY_PLANES);
    const size_t cells = conc_cells(&c.step), third = cells / 3 * sizeof(float);
    hadvppm_solver *solver = open_with_room(&c.step, 9), *other = open_tested(&c.step, 1);
    float *conc = allocate(cells, sizeof *conc);
    const char *middle = (char *)conc + third;
    CHECK_OK(hadvppm_pin(solver, middle, third));
    CHECK_OK(hadvppm_pin(solver, middle + third, 8));
    check_step_in(conc, solver, &c.step);
    CHECK_OK(hadvppm_pin(solver, conc, cells * sizeof *conc));
    CHECK_OK(hadvppm_pin(solver, conc, cells * sizeof *conc));
    CHECK_OK(hadvppm_pin(other, conc, 2 * third));
    CHECK_OK(hadvppm_pin(solver, c.u, field_cells(&c.step) * sizeof(float)));
    CHECK_OK(hadvppm_unpin(solver, middle));
    check_step_in(conc, solver, &c.step);
    CHECK_OK(hadvppm_unpin(solver, conc));
    CHECK_REFUSED(hadvppm_unpin(solver, conc), HADVPPM_BAD_ARGUMENT, "has not pinned");
    hadvppm_finalize(solver);
    check_step_in(conc, other, &c.step);
    hadvppm_finalize(other);
    free(conc);
    free_case(&c);
}

TEST(any_part_of_a_pinned_array_can_be_copied) {
    test_case c = make_case(MANY_PLANES);
    const size_t cells = conc_cells(&c.step), firsts[] = {0, 1, 2000, cells - 1500};
    float *back = allocate(cells, sizeof *back);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    void *memory;
    CHECK_OK(hadvppm_device_alloc(solver, cells * sizeof *back, &memory));
    CHECK_OK(hadvppm_pin(solver, c.conc, cells * sizeof *back));
    CHECK_OK(hadvppm_pin(solver, back, cells / 2 * sizeof *back));
    for (size_t n = 0; n < COUNT(firsts); n++) {
        const size_t count = cells - firsts[n];
        copy_floats(solver, memory, c.conc + firsts[n], count);
        copy_floats(solver, back, memory, count);
        CHECK(count_differences(back, c.conc + firsts[n], count) == 0);
    }
    CHECK_OK(hadvppm_device_free(solver, memory));
    hadvppm_finalize(solver);
    free(back);
    free_case(&c);
}

TEST(a_flow_too_large_to_gather_goes_up_in_chunks) {
    test_case c =
        make_case((recipe){.nx = 230, .ny = 200, .nz = 1, .species = 1, .most_substeps = 1});
    hadvppm_solver *solver = open_tested(&c.step, 1);
    CHECK_OK(hadvppm_pin(solver, c.v, field_cells(&c.step) * sizeof(float)));
    check_step(solver, &c.step);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(device_arrays_are_stepped_where_they_are) {
    for (int prepared = 0; prepared < 2; prepared++) {
        test_case c = make_case(MANY_PLANES);
        hadvppm_solver *solver = open_with_room(&c.step, 1);
        const device_case d = upload_case(solver, &c.step);
        double mass[4 * MASSES];
        if (prepared)
            CHECK_OK(hadvppm_prepare_device(solver, &d.flow, NULL, NULL));
        CHECK_OK(hadvppm_step_device(solver, prepared ? NULL : &d.flow, d.conc, 4, mass, NULL));
        const hadvppm_timings t = timings_of(solver);
        CHECK(t.bytes_uploaded + t.bytes_downloaded < field_cells(&c.step) && t.staging == 0);
        check_device_results(solver, d, &c, mass);
        hadvppm_finalize(solver);
        free_case(&c);
    }
}

TEST(arrays_in_the_wrong_memory_and_bad_device_flows_are_refused) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const hadvppm_flow on_host = flow_of(&c.step);
    const device_case d = upload_case(solver, &c.step);
    CHECK_REFUSED(hadvppm_step(solver, &on_host, d.conc, 3, NULL), HADVPPM_BAD_ARGUMENT,
                  "conc is in device memory");
    float *conc = copy_of(c.conc, conc_cells(&c.step));
    const hadvppm_status status = hadvppm_step_device(solver, &d.flow, conc, 3, NULL, NULL);
    if (status == HADVPPM_OK) /* the card has unified memory */
        check_results(&c.step, conc, NULL);
    else
        CHECK_REFUSED(status, HADVPPM_BAD_ARGUMENT, "conc is in host memory");
    free(conc);
    copy_floats(solver, (float *)d.flow.v + 25, (float[]){NAN}, 1);
    CHECK_REFUSED(hadvppm_step_device(solver, &d.flow, d.conc, 3, NULL, NULL), HADVPPM_BAD_FLOW,
                  "v at column 4, row 1, layer 0");
    copy_floats(solver, (float *)d.flow.v + 25, c.v + 25, 1);
    CHECK_OK(hadvppm_step_device(solver, &d.flow, d.conc, 3, NULL, NULL));
    check_device_results(solver, d, &c, NULL);
    hadvppm_finalize(solver);
    free_case(&c);
}

/* Each array in turn is on the device. The values do not matter, as none may be read. */
static void check_device_arrays_are_refused(hadvppm_solver *solver, test_case *c, void *memory) {
#define CHECK_BY_NAME(array, name, call)                                                           \
    do {                                                                                           \
        const __typeof__(array) on_host = (array);                                                 \
        (array) = memory;                                                                          \
        CHECK_REFUSED(call, HADVPPM_BAD_ARGUMENT, name " is in device memory");                    \
        (array) = on_host;                                                                         \
    } while (0)
    const float *any = c->depth;
    hadvppm_flow flow = flow_of(&c->step);
    hadvppm_tracers one = {sizeof one, c->result, (int32_t[]){0, 1}, (float[]){1, 1, 1},
                           .classes = 1};
    hadvppm_vertical_flow up = {sizeof up, 1, .depth = any, .entrainment = any, .dilution = any};
    hadvppm_mixing mixing = {sizeof mixing, 1, NULL, any, any, any, any, any, any};
    hadvppm_deposition ground = {sizeof ground, c->u, .field = c->v, .plane = (int32_t[]){0}};
    int32_t *used = NULL;
    CHECK_BY_NAME(flow.v, "v", hadvppm_step(solver, &flow, c->conc, 3, NULL));
    CHECK_BY_NAME(flow.substeps, "substeps", hadvppm_step(solver, &flow, c->conc, 3, NULL));
    CHECK_BY_NAME(c->mass, "boundary_mass", hadvppm_step(solver, &flow, c->conc, 3, c->mass));
    CHECK_BY_NAME(used, "substeps_used", hadvppm_prepare(solver, &flow, used));
    CHECK_BY_NAME(c->conc, "conc", hadvppm_step_with_tracers(solver, &flow, c->conc, 3, 0, &one));
    CHECK_BY_NAME(one.values, "values",
                  hadvppm_step_with_tracers(solver, &flow, c->conc, 3, 0, &one));
    CHECK_BY_NAME(one.weight, "weight",
                  hadvppm_step_with_tracers(solver, &flow, c->conc, 3, 0, &one));
    CHECK_BY_NAME(c->conc, "conc", hadvppm_advect_vertically(solver, &up, c->conc, 1, any, NULL));
    CHECK_BY_NAME(up.skip, "skip", hadvppm_advect_vertically(solver, &up, c->conc, 1, any, NULL));
    CHECK_BY_NAME(mixing.kz, "kz", hadvppm_diffuse(solver, &mixing, c->conc, 1, NULL));
    CHECK_BY_NAME(ground.plane, "plane", hadvppm_diffuse(solver, &mixing, c->conc, 1, &ground));
    CHECK_BY_NAME(c->conc, "array", hadvppm_pin(solver, c->conc, 8));
}

TEST(what_the_host_would_touch_is_refused_by_name_if_it_is_on_the_device) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *gpu = open_tested(&c.step, 1);
    hadvppm_solver *cpu = open_with(&c.step, options_of(&c.step, "cpu", 1));
    const device_case d = upload_case(gpu, &c.step);
    CHECK(hadvppm_in_device_memory(d.conc + 1) && !hadvppm_in_device_memory(c.conc));
    check_device_arrays_are_refused(gpu, &c, d.conc);
    check_device_arrays_are_refused(cpu, &c, d.conc);
    CHECK_REFUSED(hadvppm_step_device(gpu, &d.flow, d.conc, 1, (double *)d.conc + 400, NULL),
                  HADVPPM_BAD_ARGUMENT, "boundary_mass is in device memory");
    CHECK_OK(hadvppm_device_free(gpu, d.conc));
    hadvppm_finalize(cpu);
    hadvppm_finalize(gpu);
    free_case(&c);
}

TEST(a_unit_that_would_overflow_is_refused_on_the_device_as_on_the_host) {
    test_case c =
        make_case((recipe){.nx = 70, .ny = 50, .nz = 3, .species = 3, .general_rules = true});
    const size_t field = field_cells(&c.step);
    for (size_t n = 2 * field + field / 2; n < 3 * field; n++)
        c.conc[n] = 1e33f;
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const hadvppm_flow flow = flow_of(&c.step);
    CHECK_REFUSED(hadvppm_step(solver, &flow, c.conc, 3, NULL), HADVPPM_BAD_ARGUMENT,
                  "layer 1, species 2");
    char *on_host = strdup(hadvppm_last_error());
    const device_case d = upload_case(solver, &c.step);
    CHECK_REFUSED(hadvppm_step_device(solver, &d.flow, d.conc, 3, NULL, NULL), HADVPPM_BAD_ARGUMENT,
                  on_host);
    CHECK_OK(hadvppm_step_device(solver, &d.flow, d.conc, 2, NULL, NULL));
    CHECK_OK(hadvppm_device_free(solver, d.conc));
    hadvppm_finalize(solver);
    free(on_host);
    free_case(&c);
}

TEST(tracers_cannot_use_a_flow_that_is_prepared_on_the_device) {
    test_case c = make_case(SMALL_CASE);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    const device_case d = upload_case(solver, &c.step);
    const hadvppm_tracers one = {sizeof one, c.result, (int32_t[]){0, 1}, (float[]){1, 1, 1},
                                 .classes = 1};
    CHECK_OK(hadvppm_prepare_device(solver, &d.flow, NULL, NULL));
    CHECK_REFUSED(hadvppm_step_with_tracers(solver, NULL, c.conc, 3, NULL, &one),
                  HADVPPM_BAD_ARGUMENT, "pass a flow on the host");
    CHECK_OK(hadvppm_device_free(solver, d.conc));
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(finalising_waits_for_a_started_step) {
    test_case c = make_case(MANY_PLANES);
    hadvppm_solver *solver = open_with_room(&c.step, 4);
    const hadvppm_flow flow = flow_of(&c.step);
    CHECK_OK(hadvppm_start(solver, &flow, c.conc, 4, NULL));
    hadvppm_finalize(solver);
    check_results(&c.step, c.conc, NULL);
    free_case(&c);
}
