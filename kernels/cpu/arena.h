/* Carves a thread's scratch memory into aligned arrays. */
#ifndef HADVPPM_CPU_ARENA_H
#define HADVPPM_CPU_ARENA_H

#include <stddef.h>

enum { CACHE_LINE_FLOATS = 16 };

typedef struct {
    float *memory; /* NULL when only counting */
    ptrdiff_t used;
} arena;

/* A vector may run off either end of the array. */
static inline float *take(arena *from, ptrdiff_t floats) {
    float *array = from->memory ? from->memory + from->used + CACHE_LINE_FLOATS : NULL;
    from->used += (floats / CACHE_LINE_FLOATS + 3) * CACHE_LINE_FLOATS;
    return array;
}

#endif
