#include "cpu/state.h"

#include <stdlib.h>

enum { PAGE = 4096 };

/* Keeps the old memory when there is no new. */
static void *grown(void *memory, size_t *held, size_t wanted, size_t copies) {
    if (wanted <= *held)
        return memory;
    const size_t bytes = (wanted + PAGE - 1) / PAGE * PAGE;
    void *larger = bytes <= PTRDIFF_MAX / copies ? aligned_alloc(PAGE, bytes * copies) : NULL;
    if (!larger)
        return memory;
    free(memory);
    *held = bytes;
    return larger;
}

hadvppm_status hadvppm_reserve_scratch(cpu_state *cpu, size_t thread_bytes, size_t tally_bytes) {
    cpu->scratch = grown(cpu->scratch, &cpu->scratch_bytes, thread_bytes, (size_t)cpu->threads);
    cpu->tallies = grown(cpu->tallies, &cpu->tally_bytes, tally_bytes, 1);
    if (cpu->scratch_bytes < thread_bytes || cpu->tally_bytes < tally_bytes)
        return hadvppm_fail(HADVPPM_NO_MEMORY,
                            "out of memory for %zu bytes of scratch, and %zu on each of %d threads",
                            tally_bytes, thread_bytes, cpu->threads);
    return HADVPPM_OK;
}
