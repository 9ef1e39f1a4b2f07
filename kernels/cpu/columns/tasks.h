#ifndef HADVPPM_CPU_COLUMNS_TASKS_H
#define HADVPPM_CPU_COLUMNS_TASKS_H

#include "cpu/state.h"

/* Runs vertical advection, or diffusion. */
hadvppm_status hadvppm_run_columns(cpu_state *cpu, const transport_job *job);

#endif
