/* Structs that begin with their size, and may come from an older or a newer program. */
#ifndef HADVPPM_COMMON_SIZED_H
#define HADVPPM_COMMON_SIZED_H

#include "build_facts.h"
#include "common/status.h"

#include <string.h>

/* No struct is this large, so such a size was never set. */
enum { LARGEST_STRUCT = 65536 };

static inline hadvppm_status check_struct_size(const char *type, size_t size, size_t least) {
    if (size < least || size > LARGEST_STRUCT)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s has size %zu; set its size to sizeof(%s)",
                            type, size, type);
    return HADVPPM_OK;
}

/* Copies the caller's struct into ours, with zero in the fields that the caller's lacks. */
static inline hadvppm_status read_sized(const char *type, void *ours, size_t our_size, size_t least,
                                        const void *theirs) {
    const size_t size = *(const size_t *)theirs;
    memset(ours, 0, our_size);
    RETURN_ON_FAILURE(check_struct_size(type, size, least));
    for (size_t byte = our_size; byte < size; byte++)
        if (((const unsigned char *)theirs)[byte])
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "%s has size %zu, and sets fields that hadvppm " HADVPPM_VERSION
                                " does not know; use a newer library, or set its size to %zu",
                                type, size, our_size);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return HADVPPM_OK;
}

/* Fills the caller's struct from ours, but for its size. */
static inline hadvppm_status write_sized(const char *type, const void *ours, size_t our_size,
                                         size_t least, void *theirs) {
    const size_t size = *(const size_t *)theirs;
    RETURN_ON_FAILURE(check_struct_size(type, size, least));
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    *(size_t *)theirs = size;
    return HADVPPM_OK;
}

/* last_required is the last field of the shortest struct that is accepted. */
#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)))
#define READ_SIZED(type, last_required, ours, theirs)                                              \
    read_sized(#type, ours, sizeof(type), SIZE_THROUGH(type, last_required), theirs)
#define WRITE_SIZED(type, last_required, ours, theirs)                                             \
    write_sized(#type, ours, sizeof(type), SIZE_THROUGH(type, last_required), theirs)

#endif
