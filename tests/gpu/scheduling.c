/* What the module does for speed, as far as the fake GPU can count it. */
#include "fake_gpu.h"
#include "on_device.h"

#include <stdlib.h>

TEST(layers_with_more_substeps_start_first) {
    test_case c = make_case((recipe){20, 20, 4, 2, .most_substeps = 1});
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
