#include "refusal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* No struct is this large, so such a size was never set. */
enum { LARGEST_STRUCT = 65536 };

static _Thread_local char message[MESSAGE_BYTES];

const char *hadvppm_mpi_last_error(void) { return message; }

hadvppm_status hadvppm_mpi_refuse(hadvppm_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return status;
}

hadvppm_status hadvppm_mpi_adopt(hadvppm_status status) {
    return status == HADVPPM_OK ? status : hadvppm_mpi_refuse(status, "%s", hadvppm_last_error());
}

hadvppm_status hadvppm_mpi_read_sized(const char *type, void *ours, size_t our_size, size_t least,
                                      const void *theirs) {
    memset(ours, 0, our_size);
    if (!theirs)
        return BAD_ARGUMENT("the %s is a null pointer", type);
    const size_t size = *(const size_t *)theirs;
    if (size < least || size > LARGEST_STRUCT)
        return BAD_ARGUMENT("%s has size %zu; set its size to sizeof(%s)", type, size, type);
    for (size_t byte = our_size; byte < size; byte++)
        if (((const char *)theirs)[byte])
            return BAD_ARGUMENT("%s has size %zu, and sets fields that this library does not know",
                                type, size);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return HADVPPM_OK;
}
