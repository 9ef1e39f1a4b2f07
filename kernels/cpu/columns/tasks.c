/* Spreads blocks of columns, and then layers, over threads. */
#include "cpu/columns/tasks.h"

#include "cpu/threads.h"

#include <string.h>

enum {
    /* Each block's masses are kept, to be added in a fixed order. Taking the species in rounds
     * bounds that storage. */
    SPECIES_PER_ROUND = 128,
    /* Each task of a layer begins by working out its conductances. */
    LEAST_FIELDS_PER_TASK = 12,
    TASKS_PER_THREAD = 4,
};

typedef struct {
    double mass[SPECIES_PER_ROUND][2];
    failed_cell failure;
} block_result;

typedef struct {
    const cpu_state *cpu;
    column_work work;
    block_kernel *kernel;
    bool mass_wanted;
    int32_t threads;
    int64_t tasks_per_layer;
} round_job;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t block_count(const checked_grid *grid) {
    return ((int64_t)grid->plane + LARGEST_BLOCK - 1) / LARGEST_BLOCK;
}

/* The last block may take some columns from the one before. The smallest grid is one block. */
static ptrdiff_t block_start(const checked_grid *grid, int64_t block) {
    const int64_t columns = (int64_t)grid->plane;
    return block == block_count(grid) ? columns
                                      : least(block * LARGEST_BLOCK, columns - SMALLEST_BLOCK);
}

static int64_t blocks_per_band(const round_job *job) {
    return (block_count(job->work.grid) + job->threads - 1) / job->threads;
}

/* Neighbouring blocks share cache lines, so tasks that run together come from different bands. */
static void run_block(void *context, int64_t task, int32_t thread) {
    const round_job *job = context;
    const column_work *work = &job->work;
    const int64_t number = task % job->threads * blocks_per_band(job) + task / job->threads;
    if (number >= block_count(work->grid))
        return;
    block_result *result = (block_result *)job->cpu->tallies + number;
    memset(result->mass, 0, (work->species.end - work->species.first) * sizeof *result->mass);
    result->failure.found = false;
    const column_block block = {block_start(work->grid, number),
                                block_start(work->grid, number + 1),
                                job->mass_wanted ? result->mass : NULL, &result->failure};
    job->kernel(scratch_of(job->cpu, thread), work, &block);
}

static void diffuse_part_of_layer(void *context, int64_t task, int32_t thread) {
    const round_job *job = context;
    const int64_t parts = job->tasks_per_layer, part = task % parts;
    const int32_t first = job->work.species.first, count = job->work.species.end - first;
    column_work work = job->work;
    work.species = (index_range){first + (int32_t)(count * part / parts),
                                 first + (int32_t)(count * (part + 1) / parts)};
    job->cpu->kernels.columns.diffuse_layer(scratch_of(job->cpu, thread), &work,
                                            (int32_t)(task / parts));
}

static void count_layer_substeps(void *context, int64_t layer, int32_t thread) {
    const round_job *job = context;
    ((int32_t *)job->cpu->tallies)[layer] = job->cpu->kernels.columns.diffuse_layer(
        scratch_of(job->cpu, thread), &job->work, (int32_t)layer);
}

/* Horizontal diffusion comes last, so its counts are checked before anything changes. Subdomains
 * could not agree on a count, and a sub-step would use up the halo. */
static hadvppm_status check_layer_substeps(round_job *job) {
    const checked_grid *grid = job->work.grid;
    const bool has_halo =
        grid->halo[WEST] || grid->halo[EAST] || grid->halo[SOUTH] || grid->halo[NORTH];
    const double work = 8.0 * (double)grid->plane * grid->nz;
    hadvppm_run_tasks(hadvppm_threads_for(job->cpu->threads, work), grid->nz, count_layer_substeps,
                      job);
    const int32_t *counts = job->cpu->tallies;
    int32_t layer = 0;
    for (int32_t k = 1; k < grid->nz; k++)
        layer = counts[k] > counts[layer] ? k : layer;
    if (counts[layer] > HADVPPM_MAX_SUBSTEPS)
        return hadvppm_fail(
            HADVPPM_BAD_FLOW,
            "kx and ky in layer %d (from 0) need more than 1000 sub-steps to be stable; shorten dt",
            layer);
    if (counts[layer] > 1 && has_halo)
        return hadvppm_fail(
            HADVPPM_BAD_FLOW,
            "kx and ky in layer %d (from 0) need %d sub-steps to be stable, and a halo allows only "
            "1; make that many calls with a shorter dt, and exchange the halos between them",
            layer, counts[layer]);
    return HADVPPM_OK;
}

static void run_round(round_job *job, bool diffusion) {
    const checked_grid *grid = job->work.grid;
    const int32_t species = job->work.species.end - job->work.species.first;
    const int64_t fields = (int64_t)species * fields_per_species(&job->work);
    const int32_t threads =
        hadvppm_threads_for(job->cpu->threads, (double)fields * (double)grid->plane * grid->nz);
    job->threads = threads;
    hadvppm_run_tasks(threads, threads * blocks_per_band(job), run_block, job);
    if (!diffusion)
        return;
    const int64_t wanted = (TASKS_PER_THREAD * (threads - 1)) / grid->nz + 1;
    job->tasks_per_layer = least(least(wanted, species), fields / LEAST_FIELDS_PER_TASK + 1);
    hadvppm_run_tasks(threads, job->tasks_per_layer * grid->nz, diffuse_part_of_layer, job);
}

static void collect(const round_job *job, size_t masses, double *totals, failed_cell *failure) {
    const index_range species = job->work.species;
    const block_result *result = job->cpu->tallies;
    for (int64_t block = 0; block < block_count(job->work.grid); block++, result++) {
        keep_first_failure(failure, result->failure);
        for (int32_t s = species.first; totals && s < species.end; s++)
            for (size_t m = 0; m < masses; m++)
                totals[s * masses + m] += result->mass[s - species.first][m];
    }
}

static hadvppm_status report(const checked_grid *grid, failed_cell cell) {
    return hadvppm_fail(HADVPPM_NOT_POSITIVE,
                        "implicit vertical advection gave %g at column %lld, row %lld, layer %d, "
                        "species %d (from 0); under CAMx's rules it needs conc above zero, and a "
                        "dt short enough to keep it so; PPM takes any values",
                        cell.value, (long long)(cell.column % grid->nx) + grid->origin[0],
                        (long long)(cell.column / grid->nx) + grid->origin[1], cell.layer,
                        cell.species);
}

hadvppm_status hadvppm_run_columns(cpu_state *cpu, const transport_job *job) {
    const column_kernels *kernels = &cpu->kernels.columns;
    const size_t tally_bytes =
        block_count(cpu->grid) * sizeof(block_result) + cpu->grid->nz * sizeof(int32_t);
    RETURN_ON_FAILURE(hadvppm_reserve_scratch(cpu, kernels->scratch_bytes(cpu->grid), tally_bytes));
    const bool diffusion = job->op == DIFFUSION;
    const size_t masses = diffusion ? 1 : 2;
    round_job round = {cpu,
                       {cpu->grid, job->columns, .conc = job->conc},
                       diffusion                ? kernels->diffuse_vertically
                       : job->columns->flow.ppm ? kernels->advect_by_ppm
                                                : kernels->advect_implicitly,
                       .mass_wanted = job->totals != NULL};
    if (diffusion && !cpu->grid->camx_rules)
        RETURN_ON_FAILURE(check_layer_substeps(&round));
    if (job->totals)
        memset(job->totals, 0, job->species * masses * sizeof *job->totals);
    failed_cell failure = {0};
    for (int32_t done = 0; done < job->species; done = round.work.species.end) {
        round.work.species =
            (index_range){done, done + (int32_t)least(job->species - done, SPECIES_PER_ROUND)};
        run_round(&round, diffusion);
        collect(&round, masses, job->totals, &failure);
    }
    return failure.found ? report(cpu->grid, failure) : HADVPPM_OK;
}
