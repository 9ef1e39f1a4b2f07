/* Which CPU kernels this build has and this processor can run. */
#ifndef HADVPPM_CPU_CHOICE_H
#define HADVPPM_CPU_CHOICE_H

#include "cpu/cpu_kernels.h"

bool hadvppm_is_cpu_name(const char *name);
/* NULL if they cannot run here. "cpu" gives the widest. */
const cpu_kernels *hadvppm_find_kernels(const char *name);
/* Those that $HADVPPM_BACKEND named at the first call, or else the widest. */
const cpu_kernels *hadvppm_line_kernels(void);

#endif
