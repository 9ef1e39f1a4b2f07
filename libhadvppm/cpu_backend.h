#ifndef HADVPPM_CPU_BACKEND_H
#define HADVPPM_CPU_BACKEND_H

#include "cpu/cpu_kernels.h"

/* Its state comes from hadvppm_create_cpu_backend. */
extern const backend hadvppm_cpu_backend;

hadvppm_status hadvppm_create_cpu_backend(void **state, const cpu_kernels *kernels,
                                          const checked_grid *grid,
                                          const backend_settings *settings, backend_names *names);

#endif
