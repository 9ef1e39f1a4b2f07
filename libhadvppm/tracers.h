#ifndef HADVPPM_TRACERS_H
#define HADVPPM_TRACERS_H

#include "common/job.h"

/* Checks the caller's tracers, and copies the struct. */
hadvppm_status hadvppm_accept_tracers(const checked_grid *grid, int32_t species,
                                      const hadvppm_tracers *given, hadvppm_tracers *tracers);

#endif
