#ifndef HADVPPM_CPU_BACKEND_H
#define HADVPPM_CPU_BACKEND_H

#include "common/backend.h"

/* It takes every job whose arrays are on the host. */
extern const backend hadvppm_cpu_backend;

#endif
