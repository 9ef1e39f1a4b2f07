#include "arrays.h"

hadvppm_status hadvppm_check_arrays(const hadvppm_solver *solver, const transport_job *job,
                                    const named_array *arrays, size_t count) {
    (void)solver, (void)job;
    return refuse_overlap(arrays, count);
}
