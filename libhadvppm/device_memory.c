/* Pinning, and memory on a solver's GPU. */
#include "arrays.h"
#include "common/sized.h"
#include "guarded.h"
#include "solver.h"

hadvppm_status hadvppm_pin(hadvppm_solver *solver, const void *array, size_t bytes) {
    RETURN_ON_FAILURE(hadvppm_check_ready(solver, NULL));
    REQUIRE_POINTER(array);
    REQUIRE_ON_HOST(array);
    if (bytes > PTRDIFF_MAX)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%zu bytes are too many to pin", bytes);
    RETURN_GUARDED(
        note_status(solver, solver->chosen.calls->pin(solver->chosen.state, array, bytes)));
}

hadvppm_status hadvppm_unpin(hadvppm_solver *solver, const void *array) {
    RETURN_ON_FAILURE(hadvppm_check_ready(solver, NULL));
    REQUIRE_POINTER(array);
    RETURN_GUARDED(note_status(solver, solver->chosen.calls->unpin(solver->chosen.state, array)));
}

hadvppm_status hadvppm_device_alloc(hadvppm_solver *solver, size_t bytes, void **memory) {
    REQUIRE_POINTER(memory);
    *memory = NULL;
    RETURN_ON_FAILURE(hadvppm_check_ready(solver, __func__));
    RETURN_GUARDED(
        note_status(solver, solver->chosen.calls->alloc(solver->chosen.state, bytes, memory)));
}

hadvppm_status hadvppm_device_free(hadvppm_solver *solver, void *memory) {
    RETURN_ON_FAILURE(hadvppm_check_ready(solver, __func__));
    RETURN_GUARDED(note_status(solver, solver->chosen.calls->free(solver->chosen.state, memory)));
}

static hadvppm_status read_copy(hadvppm_copy *copy, const hadvppm_copy *given) {
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_copy, bytes, copy, given));
    REQUIRE_POINTER(copy->to);
    REQUIRE_POINTER(copy->from);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_device_copy(hadvppm_solver *solver, const hadvppm_copy *first,
                                   const hadvppm_copy *second) {
    RETURN_ON_FAILURE(hadvppm_check_ready(solver, __func__));
    REQUIRE_POINTER(first);
    hadvppm_copy copies[2];
    RETURN_ON_FAILURE(read_copy(&copies[0], first));
    if (second)
        RETURN_ON_FAILURE(read_copy(&copies[1], second));
    RETURN_GUARDED(note_status(
        solver, solver->chosen.calls->copy(solver->chosen.state, copies, second ? 2 : 1)));
}
