/* What the CPU back end lends to each operator. */
#ifndef HADVPPM_CPU_STATE_H
#define HADVPPM_CPU_STATE_H

#include "common/kernel_table.h"
#include "common/status.h"

typedef struct {
    kernel_table kernels;
    const checked_grid *grid;
    int32_t threads;
    bool scratch_halos;

    /* The operators take turns with these, so nothing in them outlasts a job. */
    char *scratch; /* [threads][scratch_bytes] */
    void *tallies; /* partial sums, which are added in a fixed order; all threads share them */
    size_t scratch_bytes, tally_bytes;

    double began, ended;
} cpu_state;

/* Grows the scratch and the tallies, if need be. */
hadvppm_status hadvppm_reserve_scratch(cpu_state *cpu, size_t thread_bytes, size_t tally_bytes);

static inline void *scratch_of(const cpu_state *cpu, int32_t thread) {
    return cpu->scratch + (size_t)thread * cpu->scratch_bytes;
}

#endif
