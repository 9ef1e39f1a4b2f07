#ifndef HADVPPM_CPU_HORIZONTAL_TASKS_H
#define HADVPPM_CPU_HORIZONTAL_TASKS_H

#include "cpu/state.h"

hadvppm_status hadvppm_reserve_for_planes(cpu_state *cpu);
void hadvppm_scan_layers(const cpu_state *cpu, const flow_fields *flow, row_min_max *rows);
hadvppm_status hadvppm_advect_planes(cpu_state *cpu, const transport_job *job);

#endif
