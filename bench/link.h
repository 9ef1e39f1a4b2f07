/* Bare copies to and from a GPU. */
#ifndef BENCH_LINK_H
#define BENCH_LINK_H

#include "replay.h"

/* The least time for a step's bytes, over the link and within the device's memory. */
typedef struct {
    double link, memory;
} step_limits;

/* Also reports the link's table. */
step_limits measure_link(hadvppm_solver *solver, const hadvppm_step_file *step);

#endif
