/* The line solver's entry points. */
#include "cpu_choice.h"
#include "error.h"
#include "fp_state.h"
#include "solver.h"

static inline hadvppm_status run_line(const cpu_kernels *kernels, int32_t n, float dt, float size,
                                      float *conc, const float *wind, const float *inv_area,
                                      const float *face_area, float *flux) {
    REQUIRE_POINTER(conc);
    REQUIRE_POINTER(wind);
    REQUIRE_POINTER(inv_area);
    REQUIRE_POINTER(face_area);
    REQUIRE_POINTER(flux);
    if (n < 4)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "n is %d; a line needs at least 4 cells", n);
    const fp_state caller = fp_enter();
    kernels->line(n, dt, size, conc, wind, inv_area, face_area, flux);
    fp_set(caller);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_line(int32_t n, float dt, float size, float *conc, const float *wind,
                            const float *inv_area, const float *face_area, float *flux) {
    return run_line(hadvppm_line_kernels(), n, dt, size, conc, wind, inv_area, face_area, flux);
}

hadvppm_status hadvppm_line_on(const hadvppm_solver *solver, int32_t n, float dt, float size,
                               float *conc, const float *wind, const float *inv_area,
                               const float *face_area, float *flux) {
    REQUIRE_POINTER(solver);
    const cpu_kernels *kernels = solver->kernels ? solver->kernels : hadvppm_line_kernels();
    return run_line(kernels, n, dt, size, conc, wind, inv_area, face_area, flux);
}
