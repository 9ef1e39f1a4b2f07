/* Orders of sweeps and periodic sides, where a GPU's tiles, batches and caches could upset them. */
#include "on_device.h"

enum { ORDERS = HADVPPM_ORDER_ALTERNATING + 1, PERIODIC_X = 1, PERIODIC_Y = 2, KINDS_OF_SIDES = 4 };

static test_case case_with(recipe how, int32_t order, int sides) {
    note_case("%d x %d, order %d, periodic %d", how.nx, how.ny, order, sides);
    how.order = order;
    how.periodic[0] = (sides & PERIODIC_X) != 0;
    how.periodic[1] = (sides & PERIODIC_Y) != 0;
    test_case c = make_case(how);
    c.step.u = order == HADVPPM_ORDER_Y ? NULL : c.u;
    c.step.v = order == HADVPPM_ORDER_X ? NULL : c.v;
    return c;
}

TEST(every_order_with_any_sides_equals_scalar_on_host_and_device_arrays) {
    for (int n = 0; n < ORDERS * KINDS_OF_SIDES; n++) {
        /* The layers take 5, 4, 3, 2, 1 and 5 sub-steps, and batches split the species. */
        const recipe how = {35, 18, 6, 2, .most_substeps = 5, .mass_map_power = 2, .seed = n};
        test_case c = case_with(how, n % ORDERS, n / ORDERS);
        hadvppm_solver *solver = open_with_room(&c.step, 40);
        check_step(solver, &c.step);
        CHECK(timings_of(solver).bytes_downloaded > 0); /* the CPU did not step in */
        const device_case d = upload_case(solver, &c.step);
        double mass[2 * MASSES];
        CHECK_OK(hadvppm_step_device(solver, &d.flow, d.conc, 2, mass, NULL));
        check_device_results(solver, d, &c, mass);
        hadvppm_finalize(solver);
        free_case(&c);
    }
}

TEST(the_periodic_wrap_may_fall_anywhere_in_a_tile_in_both_subnormal_modes) {
    for (int32_t cells = 4; cells < 68; cells++) {
        const recipe how = {cells, 71 - cells, 1, 1, .tiny = cells % 3 == 0, .flush = cells % 2};
        test_case c = case_with(how, HADVPPM_ORDER_XY, PERIODIC_X | PERIODIC_Y);
        check_alone(&c.step, 1);
        free_case(&c);
    }
}

TEST(one_direction_may_have_halos_while_the_other_is_periodic) {
    const recipe halos_in_y = {20, 40, 2, 2, .halo = {0, 0, 7, 0}};
    const recipe halos_in_x = {40, 20, 2, 2, .halo = {0, 7, 0, 0}};
    for (int sides = PERIODIC_X; sides <= PERIODIC_Y; sides++) {
        test_case c = case_with(sides == PERIODIC_X ? halos_in_y : halos_in_x,
                                HADVPPM_ORDER_ALTERNATING, sides);
        check_alone(&c.step, 1);
        free_case(&c);
    }
}

TEST(a_prepared_flow_keeps_its_order_among_steps_of_every_other) {
    test_case kept = case_with(SIX_PLANES, HADVPPM_ORDER_Y, PERIODIC_Y);
    const hadvppm_flow flow = flow_of(&kept.step);
    hadvppm_solver *solver = open_tested(&kept.step, 1);
    CHECK_OK(hadvppm_prepare(solver, &flow, NULL));
    for (int32_t order = 0; order < ORDERS; order++) {
        test_case other = case_with(SIX_PLANES, order, PERIODIC_Y);
        check_step(solver, &other.step);
        double mass[3 * MASSES];
        CHECK_OK(hadvppm_step(solver, NULL, other.conc, 3, mass));
        check_results(&kept.step, other.conc, mass);
        free_case(&other);
    }
    hadvppm_finalize(solver);
    free_case(&kept);
}

TEST(a_wind_that_is_not_swept_is_not_uploaded) {
    const recipe gathered = {40, 36, 1, 1, .seed = 1},
                 in_chunks = {300, 230, 1, 1, .most_substeps = 1};
    for (int large = 0; large < 2; large++) {
        test_case c = case_with(large ? in_chunks : gathered, HADVPPM_ORDER_Y, 0);
        c.step.u = c.u;
        hadvppm_solver *solver = open_tested(&c.step, 1);
        check_step(solver, &c.step);
        const size_t field = field_cells(&c.step) * sizeof(float);
        CHECK(timings_of(solver).bytes_uploaded / field == 3); /* conc, v and depth */
        hadvppm_finalize(solver);
        free_case(&c);
    }
}
