#include "arrays.h"

hadvppm_status hadvppm_require_on_host(const char *name, const void *array) {
    if (!hadvppm_in_device_memory(array))
        return HADVPPM_OK;
    return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                        "%s is in device memory, but this call needs it in host memory; only the "
                        "calls that end in _device take conc, u, v and depth there",
                        name);
}

/* The GPU's back end checks these itself. */
static bool belongs_on_device(const transport_job *job, const named_array *array) {
    if (job->where.on_device)
        return array->first != job->totals;
    return has_device_flow(job) && array->use == READ;
}

hadvppm_status hadvppm_check_arrays(const hadvppm_solver *solver, const transport_job *job,
                                    const named_array *arrays, size_t count) {
    (void)solver;
    for (const named_array *array = arrays; array < arrays + count; array++)
        if (array->bytes && !belongs_on_device(job, array))
            RETURN_ON_FAILURE(hadvppm_require_on_host(array->name, array->first));
    return refuse_overlap(arrays, count);
}
