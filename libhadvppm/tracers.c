/* Checks a step's tracers. */
#include "tracers.h"

#include "arrays.h"
#include "common/sized.h"
#include "job.h"
#include "ranges.h"

static hadvppm_status check_class(const hadvppm_tracers *tracers, int32_t group, int32_t species) {
    const int32_t first = tracers->class_start[group], end = tracers->class_start[group + 1];
    if (end < first)
        return hadvppm_fail(
            HADVPPM_BAD_ARGUMENT,
            "class_start falls from %d to %d at class %d (from 0); it must not fall", first, end,
            group);
    bool has_species = false;
    for (int32_t s = 0; s < species; s++) {
        const float weight = tracers->weight[(size_t)group * species + s];
        if (!usable_weight(weight))
            return hadvppm_fail(
                HADVPPM_BAD_ARGUMENT,
                "weight at class %d, species %d (from 0) is %g; it must be " WEIGHT_RULE, group, s,
                weight);
        has_species |= weight != 0;
    }
    if (first < end && !has_species)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "class %d (from 0) has tracers, but no species to carry them; give one "
                            "a weight that is not 0",
                            group);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_accept_tracers(const checked_grid *grid, int32_t species,
                                      const hadvppm_tracers *given, hadvppm_tracers *tracers) {
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_tracers, reserved, tracers, given));
    if (tracers->reserved)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "the tracers' reserved field must be 0");
    if (tracers->classes < 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "classes is %d; it cannot be negative",
                            tracers->classes);
    if (tracers->classes == 0)
        return HADVPPM_OK;
    REQUIRE_POINTER(tracers->class_start);
    REQUIRE_POINTER(tracers->weight);
    REQUIRE_ON_HOST(tracers->class_start);
    REQUIRE_ON_HOST(tracers->weight);
    if (tracers->class_start[0] != 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "class_start begins with %d; it must begin with 0",
                            tracers->class_start[0]);
    for (int32_t group = 0; group < tracers->classes; group++)
        RETURN_ON_FAILURE(check_class(tracers, group, species));
    return hadvppm_check_fields(grid, "the tracers' values", tracers->values, "tracers",
                                tracers->class_start[tracers->classes]);
}
