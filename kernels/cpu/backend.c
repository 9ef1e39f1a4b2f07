/* The CPU as a back end. */
#include "cpu/backend.h"

#include "common/clock.h"
#include "cpu/choice.h"
#include "cpu/columns/tasks.h"
#include "cpu/horizontal/tasks.h"

#include <stdio.h>
#include <stdlib.h>

/* Each reserves its scratch, and splits the job into its work units. */
static hadvppm_status (*const RUN[OPERATORS])(cpu_state *cpu, const transport_job *job) = {
    [HORIZONTAL_STEP] = hadvppm_advect_planes,
    [VERTICAL_ADVECTION] = hadvppm_run_columns,
    [DIFFUSION] = hadvppm_run_columns,
};

static void destroy(void *state) {
    cpu_state *cpu = state;
    free(cpu->scratch);
    free(cpu->tallies);
    free(cpu);
}

static hadvppm_status create(void **state, const checked_grid *grid,
                             const backend_settings *settings, backend_names *names) {
    kernel_table kernels;
    const char *name = hadvppm_find_kernels(settings->instruction_set, &kernels);
    if (!name)
        return hadvppm_fail(HADVPPM_NO_BACKEND,
                            "back end %s does not run on this processor; \"cpu\" chooses %s",
                            settings->instruction_set, hadvppm_find_kernels("cpu", &kernels));
    cpu_state *cpu = malloc(sizeof *cpu);
    if (!cpu)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for the CPU back end");
    *cpu = (cpu_state){.kernels = kernels,
                       .grid = grid,
                       .threads = settings->threads,
                       .scratch_halos = settings->scratch_halos};
    /* Now, so that a horizontal step never allocates. */
    const hadvppm_status status = hadvppm_reserve_for_planes(cpu);
    if (status != HADVPPM_OK) {
        destroy(cpu);
        return status;
    }
    (void)snprintf(names->backend, sizeof names->backend, "%s", name);
    (void)snprintf(names->device, sizeof names->device, "CPU, %d thread%s", cpu->threads,
                   cpu->threads == 1 ? "" : "s");
    *state = cpu;
    return HADVPPM_OK;
}

static bool takes(const transport_job *job) { return !job->where.on_device; }

static hadvppm_status scan_flow(void *state, const flow_fields *flow, const transport_job *job,
                                row_min_max *rows) {
    (void)job;
    hadvppm_scan_layers(state, flow, rows);
    return HADVPPM_OK;
}

static hadvppm_status start(void *state, const transport_job *job) {
    cpu_state *cpu = state;
    cpu->began = monotonic_seconds();
    const hadvppm_status status = RUN[job->op](cpu, job);
    cpu->ended = monotonic_seconds();
    return status;
}

static hadvppm_status report(void *state, hadvppm_timings *timings, double *ended) {
    const cpu_state *cpu = state;
    timings->kernels = cpu->ended - cpu->began;
    *ended = cpu->ended;
    return HADVPPM_OK;
}

static hadvppm_status pin_nothing(void *state, const void *array, size_t bytes) {
    (void)state, (void)array, (void)bytes;
    return HADVPPM_OK;
}

static hadvppm_status unpin_nothing(void *state, const void *array) {
    return pin_nothing(state, array, 0);
}

const backend hadvppm_cpu_backend = {.create = create,
                                     .destroy = destroy,
                                     .takes = takes,
                                     .scan_flow = scan_flow,
                                     .start = start,
                                     .wait = report,
                                     .pin = pin_nothing,
                                     .unpin = unpin_nothing};
