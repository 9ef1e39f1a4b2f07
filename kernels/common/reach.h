/* How far the horizontal stencil reaches. */
#ifndef HADVPPM_COMMON_REACH_H
#define HADVPPM_COMMON_REACH_H

#include <stdint.h>

/* A face depends on this many cells on each side, so a sub-step carries a value this far. */
enum { STENCIL_REACH = 3 };

/* The least halo that leaves owned cells as in the undivided domain. */
static inline int32_t halo_for(int32_t substeps) { return STENCIL_REACH * substeps + 1; }

#endif
