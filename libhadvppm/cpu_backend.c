/* Spreads a step's planes over threads, for any set of CPU kernels. */
#include "cpu_backend.h"

#include "clock.h"
#include "error.h"
#include "grid.h"
#include "threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Each plane's boundary mass is kept, to be added in a fixed order. Taking the species in
     * rounds bounds that storage. */
    SPECIES_PER_ROUND = 256,
    /* Small shares balance the threads, but each begins by working out a layer's geometry. */
    PLANES_PER_SHARE = 24,
    MOST_SHARES_PER_THREAD = 32,
    PAGE = 4096,
};

typedef struct {
    const cpu_kernels *kernels;
    const checked_grid *grid;
    int32_t threads;
    bool scratch_halos;
    char *scratch; /* [threads][scratch_bytes] */
    size_t scratch_bytes;
    double (*plane_mass)[MASSES_PER_SPECIES]; /* [SPECIES_PER_ROUND][nz] */
    double began, ended;
} cpu_state;

static void destroy(void *state) {
    cpu_state *cpu = state;
    free(cpu->scratch);
    free(cpu->plane_mass);
    free(cpu);
}

hadvppm_status hadvppm_create_cpu_backend(void **state, const cpu_kernels *kernels,
                                          const checked_grid *grid,
                                          const backend_settings *settings, backend_names *names) {
    const int32_t threads = settings->threads;
    const size_t scratch_bytes = (kernels->scratch_bytes(grid) + PAGE - 1) / PAGE * PAGE;
    cpu_state *cpu = calloc(1, sizeof *cpu);
    if (cpu) {
        *cpu = (cpu_state){kernels, grid, threads, settings->scratch_halos,
                           .scratch_bytes = scratch_bytes};
        if (scratch_bytes <= PTRDIFF_MAX / (size_t)threads)
            cpu->scratch = aligned_alloc(PAGE, scratch_bytes * (size_t)threads);
        cpu->plane_mass = malloc((size_t)grid->nz * SPECIES_PER_ROUND * sizeof *cpu->plane_mass);
    }
    if (!cpu || !cpu->scratch || !cpu->plane_mass) {
        if (cpu)
            destroy(cpu);
        return hadvppm_fail(HADVPPM_NO_MEMORY,
                            "out of memory for %zu bytes of scratch on each of %d threads",
                            scratch_bytes, threads);
    }
    (void)snprintf(names->backend, sizeof names->backend, "%s", kernels->name);
    (void)snprintf(names->device, sizeof names->device, "CPU, %d thread%s", threads,
                   threads == 1 ? "" : "s");
    *state = cpu;
    return HADVPPM_OK;
}

static layer_flow flow_from(const flow_fields *flow, size_t offset) {
    return (layer_flow){
        .u = flow->u + offset, .v = flow->v + offset, .depth = flow->depth + offset};
}

typedef struct {
    const cpu_state *cpu;
    const flow_fields *flow;
    row_extremes *rows;
} survey_job;

static void survey_layer(void *context, int64_t layer, int32_t thread) {
    (void)thread;
    const survey_job *job = context;
    const checked_grid *grid = job->cpu->grid;
    const layer_flow flow = flow_from(job->flow, (size_t)layer * grid->plane);
    job->cpu->kernels->survey(grid, &flow, job->rows + layer * grid->ny);
}

static hadvppm_status survey(void *state, const flow_fields *flow, placement where,
                             row_extremes *rows) {
    (void)where;
    survey_job job = {state, flow, rows};
    hadvppm_run_tasks(job.cpu->threads, job.cpu->grid->nz, survey_layer, &job);
    return HADVPPM_OK;
}

/* A round's planes stand in a queue, layer by layer, and each costs its sub-step count. A share
 * is the planes that begin in one stretch of the total cost. */
typedef struct {
    const cpu_state *cpu;
    const flow_fields *flow;
    float *conc;
    int32_t species;
    int64_t cost_per_share;
} round_job;

/* How many of a layer's planes begin before this much of the layer's cost. */
static int32_t planes_before(int64_t cost, int32_t substeps, int32_t species) {
    const int64_t planes = cost <= 0 ? 0 : (cost + substeps - 1) / substeps;
    return planes < species ? (int32_t)planes : species;
}

static void advect_share(void *context, int64_t share, int32_t thread) {
    const round_job *job = context;
    const cpu_state *cpu = job->cpu;
    const checked_grid *grid = cpu->grid;
    void *scratch = cpu->scratch + (size_t)thread * cpu->scratch_bytes;
    int64_t begin = share * job->cost_per_share; /* from the start of layer k */
    for (int32_t k = 0; k < grid->nz; k++) {
        const int32_t substeps = job->flow->substeps[k];
        const int32_t first = planes_before(begin, substeps, job->species);
        const int32_t end = planes_before(begin + job->cost_per_share, substeps, job->species);
        begin -= (int64_t)substeps * job->species;
        if (first == end)
            continue;
        const checked_grid part =
            cpu->scratch_halos ? hadvppm_rows_in_reach(grid, substeps) : *grid;
        const size_t skipped = (size_t)(part.dx - grid->dx) * grid->nx;
        layer_flow flow = flow_from(job->flow, k * grid->plane + skipped);
        flow.substeps = substeps;
        flow.dt = job->flow->dt / (float)substeps;
        const size_t plane = (size_t)first * grid->nz + k;
        const plane_set planes = {job->conc + plane * grid->plane + skipped,
                                  cpu->plane_mass + plane, end - first};
        cpu->kernels->advect(scratch, &part, &flow, &planes);
    }
}

static int64_t share_count(int32_t threads, int64_t planes) {
    const int64_t each = planes / threads / PLANES_PER_SHARE;
    if (threads == 1 || each < 1)
        return threads;
    return threads * (each < MOST_SHARES_PER_THREAD ? each : MOST_SHARES_PER_THREAD);
}

static void run_round(const cpu_state *cpu, const flow_fields *flow, float *conc, int32_t species) {
    const int32_t layers = cpu->grid->nz;
    int64_t cost = 0;
    for (int32_t k = 0; k < layers; k++)
        cost += (int64_t)flow->substeps[k] * species;
    const int64_t shares = share_count(cpu->threads, (int64_t)layers * species);
    memset(cpu->plane_mass, 0, (size_t)species * layers * sizeof *cpu->plane_mass);
    round_job job = {cpu, flow, conc, species, (cost + shares - 1) / shares};
    hadvppm_run_tasks(cpu->threads, shares, advect_share, &job);
}

static void sum_layers(const cpu_state *cpu, int32_t species, double *mass) {
    const size_t layers = (size_t)cpu->grid->nz;
    memset(mass, 0, (size_t)species * sizeof *cpu->plane_mass);
    for (size_t s = 0; s < (size_t)species; s++)
        for (size_t k = 0; k < layers; k++)
            for (size_t m = 0; m < MASSES_PER_SPECIES; m++)
                mass[s * MASSES_PER_SPECIES + m] += cpu->plane_mass[s * layers + k][m];
}

static hadvppm_status start(void *state, const step_job *job) {
    cpu_state *cpu = state;
    const size_t cells = cpu->grid->plane * cpu->grid->nz, species = (size_t)job->species;
    cpu->began = monotonic_seconds();
    for (size_t done = 0; done < species; done += SPECIES_PER_ROUND) {
        const size_t left = species - done;
        const int32_t count = left < SPECIES_PER_ROUND ? (int32_t)left : SPECIES_PER_ROUND;
        run_round(cpu, job->flow, job->conc + done * cells, count);
        if (job->boundary_mass)
            sum_layers(cpu, count, job->boundary_mass + done * MASSES_PER_SPECIES);
    }
    cpu->ended = monotonic_seconds();
    return HADVPPM_OK;
}

static hadvppm_status report(void *state, hadvppm_timings *timings, double *ended) {
    const cpu_state *cpu = state;
    timings->kernels = cpu->ended - cpu->began;
    *ended = cpu->ended;
    return HADVPPM_OK;
}

const backend hadvppm_cpu_backend = {
    .destroy = destroy, .survey = survey, .start = start, .wait = report};
