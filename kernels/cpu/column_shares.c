/* Spreads strips of columns, and then layers, over threads. */
#include "cpu/column_shares.h"

#include "cpu/threads.h"

#include <string.h>

enum {
    /* Each strip's masses are kept, to be added in a fixed order. Taking the species in rounds
     * bounds that storage. */
    SPECIES_PER_ROUND = 128,
    /* Each share of a layer begins by working out its conductances. */
    LEAST_FIELDS_PER_SHARE = 12,
    SHARES_PER_THREAD = 4,
};

typedef struct {
    double mass[SPECIES_PER_ROUND][2];
    failed_cell failure;
} strip_result;

typedef struct {
    const cpu_state *cpu;
    column_work work;
    strip_kernel *kernel;
    bool mass_wanted;
    int32_t threads;
    int64_t shares_per_layer;
} round_job;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t strip_count(const checked_grid *grid) {
    return ((int64_t)grid->plane + LONGEST_STRIP - 1) / LONGEST_STRIP;
}

/* The last strip may take some columns from the one before. The smallest grid is one strip. */
static ptrdiff_t strip_start(const checked_grid *grid, int64_t strip) {
    const int64_t columns = (int64_t)grid->plane;
    return strip == strip_count(grid) ? columns
                                      : least(strip * LONGEST_STRIP, columns - SHORTEST_STRIP);
}

static int64_t strips_per_band(const round_job *job) {
    return (strip_count(job->work.grid) + job->threads - 1) / job->threads;
}

/* Neighbouring strips share cache lines, so tasks that run together come from different bands. */
static void run_strip(void *context, int64_t task, int32_t thread) {
    const round_job *job = context;
    const column_work *work = &job->work;
    const int64_t number = task % job->threads * strips_per_band(job) + task / job->threads;
    if (number >= strip_count(work->grid))
        return;
    strip_result *result = (strip_result *)job->cpu->tallies + number;
    memset(result->mass, 0, (work->species.end - work->species.first) * sizeof *result->mass);
    result->failure.found = false;
    const column_strip strip = {strip_start(work->grid, number),
                                strip_start(work->grid, number + 1),
                                job->mass_wanted ? result->mass : NULL, &result->failure};
    job->kernel(scratch_of(job->cpu, thread), work, &strip);
}

static void diffuse_share(void *context, int64_t share, int32_t thread) {
    const round_job *job = context;
    const int64_t parts = job->shares_per_layer, part = share % parts;
    const int32_t first = job->work.species.first, count = job->work.species.end - first;
    column_work work = job->work;
    work.species = (index_range){first + (int32_t)(count * part / parts),
                                 first + (int32_t)(count * (part + 1) / parts)};
    job->cpu->kernels.columns.diffuse_layer(scratch_of(job->cpu, thread), &work,
                                            (int32_t)(share / parts));
}

static void run_round(round_job *job, bool diffusion) {
    const checked_grid *grid = job->work.grid;
    const int32_t species = job->work.species.end - job->work.species.first;
    const int64_t fields = (int64_t)species * family_size(&job->work);
    const int32_t threads =
        hadvppm_threads_for(job->cpu->threads, (double)fields * (double)grid->plane * grid->nz);
    job->threads = threads;
    hadvppm_run_tasks(threads, threads * strips_per_band(job), run_strip, job);
    if (!diffusion)
        return;
    const int64_t wanted = (SHARES_PER_THREAD * (threads - 1)) / grid->nz + 1;
    job->shares_per_layer = least(least(wanted, species), fields / LEAST_FIELDS_PER_SHARE + 1);
    hadvppm_run_tasks(threads, job->shares_per_layer * grid->nz, diffuse_share, job);
}

static void collect(const round_job *job, size_t masses, double *totals, failed_cell *failure) {
    const index_range species = job->work.species;
    const strip_result *result = job->cpu->tallies;
    for (int64_t strip = 0; strip < strip_count(job->work.grid); strip++, result++) {
        keep_first_failure(failure, result->failure);
        for (int32_t s = species.first; totals && s < species.end; s++)
            for (size_t m = 0; m < masses; m++)
                totals[s * masses + m] += result->mass[s - species.first][m];
    }
}

static hadvppm_status report(const checked_grid *grid, failed_cell cell) {
    return hadvppm_fail(HADVPPM_NOT_POSITIVE,
                        "implicit vertical advection gave %g at column %lld, row %lld, layer %d, "
                        "species %d (from 0); it needs conc above zero, and a dt short enough to "
                        "keep it so; PPM takes any values",
                        cell.value, (long long)(cell.column % grid->nx) + grid->origin[0],
                        (long long)(cell.column / grid->nx) + grid->origin[1], cell.layer,
                        cell.species);
}

hadvppm_status hadvppm_run_columns(cpu_state *cpu, const transport_job *job) {
    const column_kernels *kernels = &cpu->kernels.columns;
    RETURN_ON_FAILURE(hadvppm_reserve_scratch(cpu, kernels->scratch_bytes(cpu->grid),
                                              strip_count(cpu->grid) * sizeof(strip_result)));
    const bool diffusion = job->op == DIFFUSION;
    const size_t masses = diffusion ? 1 : 2;
    round_job round = {cpu,
                       {cpu->grid, job->columns, .conc = job->conc},
                       diffusion                ? kernels->diffuse_vertically
                       : job->columns->flow.ppm ? kernels->advect_by_ppm
                                                : kernels->advect_implicitly,
                       .mass_wanted = job->totals != NULL};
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
