/* Arrays that touch an unmapped page. */
#ifndef TESTS_FENCED_H
#define TESTS_FENCED_H

#include "check.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The copy lasts as long as the program. */
static inline float *fenced_copy(const float *values, size_t count, bool fence_after) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = count * sizeof *values;
    const size_t room = (bytes + page - 1) / page * page;
    char *block = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(block != MAP_FAILED && mprotect(block + page, room, PROT_READ | PROT_WRITE) == 0);
    return memcpy(block + page + (fence_after ? room - bytes : 0), values, bytes);
}

#endif
