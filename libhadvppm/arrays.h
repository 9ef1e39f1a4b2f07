/* The arrays of one call, which are checked together. */
#ifndef HADVPPM_ARRAYS_H
#define HADVPPM_ARRAYS_H

#include "common/overlap.h"
#include "solver.h"

/* Refuses device memory by name. It is for a small array that is read before the others' check. */
hadvppm_status hadvppm_require_on_host(const char *name, const void *array);
#define REQUIRE_ON_HOST(array) RETURN_ON_FAILURE(hadvppm_require_on_host(#array, array))

/* Refuses overlaps, and device memory that the host would touch. Call it before anything is read
 * from the arrays. */
hadvppm_status hadvppm_check_arrays(const hadvppm_solver *solver, const transport_job *job,
                                    const named_array *arrays, size_t count);

#endif
