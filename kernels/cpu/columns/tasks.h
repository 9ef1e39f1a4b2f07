#ifndef HADVPPM_CPU_COLUMNS_TASKS_H
#define HADVPPM_CPU_COLUMNS_TASKS_H

#include "cpu/state.h"

/* For vertical advection, and for diffusion. */
hadvppm_status hadvppm_run_columns(cpu_state *cpu, const transport_job *job);

#endif
