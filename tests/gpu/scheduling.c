/* What the module does for speed, as far as the fake GPU can count it. */
#include "fake_gpu.h"
#include "on_device.h"

#include <stdio.h>
#include <stdlib.h>

TEST(a_ranks_share_takes_few_calls) {
    test_case c = make_case((recipe){40, 45, 14, 73, .most_substeps = 1});
    const size_t cells = conc_cells(&c.step);
    float *conc = allocate(cells + 1, sizeof *conc);
    hadvppm_solver *solver = open_tested(&c.step, 1);
    check_step_in(conc + 1, solver, &c.step);
    for (int pinned = 0; pinned < 2; pinned++) {
        if (pinned) {
            CHECK_OK(hadvppm_pin(solver, conc + 1, cells * sizeof *conc));
            CHECK_OK(hadvppm_pin(solver, c.u, field_cells(&c.step) * sizeof(float)));
        }
        fake_gpu.calls = fake_gpu.launches = fake_gpu.waits = 0;
        check_step_in(conc + 1, solver, &c.step);
        printf("%ld calls, %ld launches, %ld waits\n", fake_gpu.calls, fake_gpu.launches,
               fake_gpu.waits);
        CHECK(fake_gpu.calls <= (pinned ? 66 : 62));
    }
    hadvppm_finalize(solver);
    free(conc);
    free_case(&c);
}

TEST(eight_batches_are_in_flight) {
    test_case c = make_case((recipe){20, 20, 1, 16, .seed = 1});
    hadvppm_solver *solver = open_with_room(&c.step, 8);
    fake_gpu.most_queued_kernels = 0;
    check_step(solver, &c.step);
    CHECK(fake_gpu.most_queued_kernels >= 24 /* three for each */ && fake_gpu.streams == 8);
    hadvppm_finalize(solver);
    free_case(&c);
}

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
