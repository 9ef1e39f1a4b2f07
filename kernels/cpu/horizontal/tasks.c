/* Spreads a horizontal step's planes over threads. */
#include "cpu/horizontal/tasks.h"

#include "common/reach.h"
#include "cpu/threads.h"

#include <string.h>

enum {
    /* Each plane's boundary mass is kept, to be added in a fixed order. Taking the species in
     * rounds bounds that storage. Tracers need all species in one round. */
    SPECIES_PER_ROUND = 256,
    /* Small tasks balance the threads, but each begins by working out a layer's geometry. */
    PLANES_PER_TASK = 24,
    MOST_TASKS_PER_THREAD = 32,
    CELLS_SCANNED_PER_SWEEP = 4,
};

typedef double plane_mass[MASSES_PER_SPECIES];

static hadvppm_status reserve(cpu_state *cpu, int32_t species, int32_t classes) {
    return hadvppm_reserve_scratch(cpu, cpu->kernels.horizontal.scratch_bytes(cpu->grid, classes),
                                   (size_t)cpu->grid->nz * species * sizeof(plane_mass));
}

hadvppm_status hadvppm_reserve_for_planes(cpu_state *cpu) {
    return reserve(cpu, SPECIES_PER_ROUND, 0);
}

/* Gives the grid without the halo rows that cannot reach an owned cell in so many sub-steps.
 * Its planes are still the whole grid's distance apart. */
static checked_grid rows_in_reach(const checked_grid *grid, int32_t substeps) {
    const int32_t reach = halo_for(substeps);
    const int32_t below = grid->owned_rows.first, above = grid->ny - grid->owned_rows.end;
    const int32_t south = below > reach ? below - reach : 0,
                  north = above > reach ? above - reach : 0;
    checked_grid part = *grid;
    part.ny -= south + north;
    part.swept_rows.end -= south + north;
    part.owned_rows.first -= south;
    part.owned_rows.end -= south;
    part.dx += south;
    part.map_scale += (size_t)south * grid->nx;
    return part;
}

static layer_flow flow_from(const flow_fields *flow, size_t offset) {
    return (layer_flow){flow->u ? flow->u + offset : NULL, flow->v ? flow->v + offset : NULL,
                        flow->depth + offset, .order = flow->order,
                        .weigh_winds = flow->weigh_winds};
}

typedef struct {
    const cpu_state *cpu;
    const flow_fields *flow;
    row_min_max *rows;
} scan_job;

static void scan_layer(void *context, int64_t layer, int32_t thread) {
    (void)thread;
    const scan_job *job = context;
    const checked_grid *grid = job->cpu->grid;
    const layer_flow flow = flow_from(job->flow, (size_t)layer * grid->plane);
    job->cpu->kernels.horizontal.scan_flow(grid, &flow, job->rows + layer * grid->ny);
}

void hadvppm_scan_layers(const cpu_state *cpu, const flow_fields *flow, row_min_max *rows) {
    const checked_grid *grid = cpu->grid;
    const double work = (double)grid->plane * grid->nz / CELLS_SCANNED_PER_SWEEP;
    scan_job job = {cpu, flow, rows};
    hadvppm_run_tasks(hadvppm_threads_for(cpu->threads, work), grid->nz, scan_layer, &job);
}

/* A round's planes stand in a queue, layer by layer, and each costs its sub-step count. A task
 * is the planes that begin in one interval of the total cost. */
typedef struct {
    const cpu_state *cpu;
    const flow_fields *flow;
    float *conc;
    int32_t species;
    const hadvppm_tracers *tracers;
    int64_t cost_per_task;
} round_job;

/* Counts the planes of a layer that begin before this much of the layer's cost. */
static int32_t planes_before(int64_t cost, int32_t substeps, int32_t species) {
    const int64_t planes = cost <= 0 ? 0 : (cost + substeps - 1) / substeps;
    return planes < species ? (int32_t)planes : species;
}

static void advect_layer(const round_job *job, int32_t k, index_range species, int32_t thread) {
    const cpu_state *cpu = job->cpu;
    const checked_grid *grid = cpu->grid;
    const int32_t substeps = job->flow->substeps[k];
    const checked_grid part = cpu->scratch_halos ? rows_in_reach(grid, substeps) : *grid;
    const size_t offset = k * grid->plane + (size_t)(part.dx - grid->dx) * grid->nx;
    layer_flow flow = flow_from(job->flow, offset);
    flow.substeps = substeps;
    flow.dt = job->flow->dt / (float)substeps;
    const size_t planes_skipped = (size_t)species.first * grid->nz;
    plane_set planes = {job->conc + planes_skipped * grid->plane + offset,
                        (plane_mass *)cpu->tallies + planes_skipped + k,
                        .count = species.end - species.first};
    if (job->tracers) {
        planes.tracers = *job->tracers;
        planes.tracers.values += offset;
    }
    cpu->kernels.horizontal.advect(scratch_of(cpu, thread), &part, &flow, &planes);
}

static void advect_task(void *context, int64_t task, int32_t thread) {
    const round_job *job = context;
    int64_t begin = task * job->cost_per_task; /* from the start of layer k */
    for (int32_t k = 0; k < job->cpu->grid->nz; k++) {
        const int32_t substeps = job->flow->substeps[k];
        const int32_t first = planes_before(begin, substeps, job->species);
        const int32_t end = planes_before(begin + job->cost_per_task, substeps, job->species);
        begin -= (int64_t)substeps * job->species;
        if (first < end)
            advect_layer(job, k, (index_range){first, end}, thread);
    }
}

/* Tasks start from the top, where the winds are strongest, so that the longest come first. */
static void advect_whole_layer(void *context, int64_t task, int32_t thread) {
    const round_job *job = context;
    advect_layer(job, job->cpu->grid->nz - 1 - (int32_t)task, (index_range){0, job->species},
                 thread);
}

static int64_t task_count(int32_t threads, int64_t planes) {
    const int64_t each = planes / threads / PLANES_PER_TASK;
    if (threads == 1 || each < 1)
        return threads < planes ? threads : planes;
    return threads * (each < MOST_TASKS_PER_THREAD ? each : MOST_TASKS_PER_THREAD);
}

static void run_round(round_job job) {
    const cpu_state *cpu = job.cpu;
    const int32_t layers = cpu->grid->nz;
    int64_t cost = 0;
    for (int32_t k = 0; k < layers; k++)
        cost += (int64_t)job.flow->substeps[k] * job.species;
    double work = 2.0 * (double)cost * (double)cpu->grid->plane;
    memset(cpu->tallies, 0, (size_t)job.species * layers * sizeof(plane_mass));
    if (job.tracers) {
        work += work / job.species * job.tracers->class_start[job.tracers->classes];
        hadvppm_run_tasks(hadvppm_threads_for(cpu->threads, work), layers, advect_whole_layer,
                          &job);
        return;
    }
    const int32_t threads = hadvppm_threads_for(cpu->threads, work);
    const int64_t tasks = task_count(threads, (int64_t)layers * job.species);
    job.cost_per_task = (cost + tasks - 1) / tasks;
    hadvppm_run_tasks(threads, tasks, advect_task, &job);
}

static void sum_layers(const cpu_state *cpu, int32_t species, double *mass) {
    const size_t layers = (size_t)cpu->grid->nz;
    plane_mass *const planes = cpu->tallies;
    memset(mass, 0, (size_t)species * sizeof(plane_mass));
    for (size_t s = 0; s < (size_t)species; s++)
        for (size_t k = 0; k < layers; k++)
            for (size_t m = 0; m < MASSES_PER_SPECIES; m++)
                mass[s * MASSES_PER_SPECIES + m] += planes[s * layers + k][m];
}

hadvppm_status hadvppm_advect_planes(cpu_state *cpu, const transport_job *job) {
    const size_t cells = cpu->grid->plane * cpu->grid->nz, species = (size_t)job->species;
    const int32_t most = job->tracers ? job->species : SPECIES_PER_ROUND;
    RETURN_ON_FAILURE(reserve(cpu, most, job->tracers ? job->tracers->classes : 0));
    for (size_t done = 0; done < species; done += most) {
        const int32_t count = species - done < (size_t)most ? (int32_t)(species - done) : most;
        run_round(
            (round_job){cpu, job->flow, job->conc + done * cells, count, .tracers = job->tracers});
        if (job->totals)
            sum_layers(cpu, count, job->totals + done * MASSES_PER_SPECIES);
    }
    return HADVPPM_OK;
}
