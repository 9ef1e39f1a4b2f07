/* What HIP is handed while the module loads, which happens once in a process. So each trial is in a
 * child, and this program is run with a CPU back end as its argument. */
#include "cases.h"
#include "fake_gpu.h"

#include <stdlib.h>

static void check_loading(void *visible_cards) {
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    const hadvppm_options options = options_of(&c.step, "hip", 1);
    const bool has_code = *(const char *)visible_cards == '0';
    setenv("FAKE_GPU_ROOT", "gpu/amd_machine", 1);
    setenv("ROCR_VISIBLE_DEVICES", visible_cards, 1);
    for (int attempt = 0; attempt < 2; attempt++) {
        hadvppm_solver *solver;
        const hadvppm_status status = hadvppm_init(&solver, &grid, &options);
        CHECK(has_code ? status == HADVPPM_OK : is_refusal(status, HADVPPM_NO_BACKEND, "gfx1030"));
        CHECK((fake_gpu.registered > 0) == has_code && (fake_gpu.calls > 0) == has_code);
        hadvppm_finalize(solver);
        setenv("ROCR_VISIBLE_DEVICES", "0", 1); /* which comes too late for withheld code */
    }
    free_case(&c);
}

TEST(hip_never_gets_code_that_would_abort_it) {
    check_in_child(check_loading, "0");
    check_in_child(check_loading, "1");
}
