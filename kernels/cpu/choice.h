/* Which CPU kernels this build has and this processor can run. */
#ifndef HADVPPM_CPU_CHOICE_H
#define HADVPPM_CPU_CHOICE_H

#include "common/kernel_table.h"

/* horizontal/kernels_tmpl.c defines one of these each time that it is compiled. */
typedef void vector_kernels(kernel_table *table);
vector_kernels hadvppm_use_sse2, hadvppm_use_avx2, hadvppm_use_avx512, hadvppm_use_neon;

bool hadvppm_is_cpu_name(const char *name);
/* Fills the table and returns its name, or NULL if it cannot run here. "cpu" gives the widest. */
const char *hadvppm_find_kernels(const char *name, kernel_table *table);

#endif
