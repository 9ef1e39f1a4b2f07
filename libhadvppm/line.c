/* The line solver's entry points. */
#include "arrays.h"
#include "backend_choice.h"
#include "common/fp_state.h"

static inline int are_near(const float *a, const float *b, size_t bytes) {
    return (uintptr_t)a - (uintptr_t)b + (bytes - 1) < 2 * bytes - 1;
}

static inline hadvppm_status run_line(line_solver *line, int32_t n, float dt, float size,
                                      float *conc, const float *wind, const float *inv_area,
                                      const float *face_area, float *flux) {
    REQUIRE_POINTER(conc);
    REQUIRE_POINTER(wind);
    REQUIRE_POINTER(inv_area);
    REQUIRE_POINTER(face_area);
    REQUIRE_POINTER(flux);
    if (n < 4)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "n is %d; a line needs at least 4 cells", n);
    /* A line takes so little time that even the full check of overlaps would show. */
    const size_t bytes = (size_t)n * sizeof *conc;
    if (are_near(conc, flux, bytes) | are_near(conc, wind, bytes) | are_near(flux, wind, bytes) |
        are_near(conc, inv_area, bytes) | are_near(flux, inv_area, bytes) |
        are_near(conc, face_area, bytes) | are_near(flux, face_area, bytes)) {
        const named_array arrays[] = {
            NAMED_ARRAY("conc", conc, n, WRITTEN), NAMED_ARRAY("flux", flux, n - 1, WRITTEN),
            NAMED_ARRAY("wind", wind, n - 1, READ), NAMED_ARRAY("inv_area", inv_area, n, READ),
            NAMED_ARRAY("face_area", face_area, n - 1, READ)};
        RETURN_ON_FAILURE(refuse_overlap(arrays, sizeof arrays / sizeof *arrays));
    }
    const fp_state caller = fp_enter();
    line(n, dt, size, conc, wind, inv_area, face_area, flux);
    fp_set(caller);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_line(int32_t n, float dt, float size, float *conc, const float *wind,
                            const float *inv_area, const float *face_area, float *flux) {
    return run_line(hadvppm_default_line(), n, dt, size, conc, wind, inv_area, face_area, flux);
}

hadvppm_status hadvppm_line_on(const hadvppm_solver *solver, int32_t n, float dt, float size,
                               float *conc, const float *wind, const float *inv_area,
                               const float *face_area, float *flux) {
    REQUIRE_POINTER(solver);
    return run_line(solver->line, n, dt, size, conc, wind, inv_area, face_area, flux);
}
