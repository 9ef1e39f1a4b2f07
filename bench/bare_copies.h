/* Bare copies to and from a GPU. */
#ifndef BENCH_BARE_COPIES_H
#define BENCH_BARE_COPIES_H

#include "replay.h"

/* The least time for a step's bytes, between host and device, and within the device. */
typedef struct {
    double transfer, memory;
} step_limits;

/* Also reports the table of copies. */
step_limits measure_bare_copies(hadvppm_solver *solver, const hadvppm_step_file *step);

#endif
