/* A call's arrays by name, and the check that those which it writes stand apart. */
#ifndef HADVPPM_COMMON_OVERLAP_H
#define HADVPPM_COMMON_OVERLAP_H

#include "common/status.h"

typedef enum { READ, WRITTEN } array_use;

typedef struct {
    const char *name;
    const void *first; /* NULL if the call lacks it */
    size_t bytes;
    array_use use;
} named_array;

#define NAMED_ARRAY(name, first, count, use)                                                       \
    ((named_array){name, first, (size_t)(count) * sizeof *(first), use})

/* Refuses a written array that overlaps another. Nothing is read through the pointers. */
static inline hadvppm_status refuse_overlap(const named_array *arrays, size_t count) {
    for (const named_array *a = arrays; a < arrays + count; a++)
        for (const named_array *b = arrays; a->use == WRITTEN && b < arrays + count; b++) {
            const uintptr_t from_a = (uintptr_t)b->first - (uintptr_t)a->first;
            if ((from_a < a->bytes || -from_a < b->bytes) && a != b && a->first && b->first &&
                a->bytes && b->bytes)
                return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                    "%s overlaps %s, and this call writes it; give each memory of "
                                    "its own, and check the counts",
                                    a->name, b->name);
        }
    return HADVPPM_OK;
}

#endif
