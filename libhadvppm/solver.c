/* A solver's life, and what can be asked of it. */
#include "solver.h"

#include "backend_choice.h"
#include "common/sized.h"
#include "gpu_loader.h"
#include "grid.h"
#include "guarded.h"

#include <stdlib.h>

enum { MOST_THREADS = 1024 };

static hadvppm_status read_options(hadvppm_options *options, const hadvppm_options *given) {
    *options = (hadvppm_options){0};
    if (given)
        RETURN_ON_FAILURE(READ_SIZED(hadvppm_options, mass_map_power, options, given));
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "threads is %d; use 1 to %d, or 0 for the default", options->threads,
                            MOST_THREADS);
    if (options->mass_map_power < 0 || options->mass_map_power > 2)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "mass_map_power is %d; use 0, 1 or 2",
                            options->mass_map_power);
    if (options->node_rank < 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "node_rank is %d; it cannot be negative",
                            options->node_rank);
    if (options->flags &
        ~(HADVPPM_NO_OVERLAP | HADVPPM_SCRATCH_HALOS | HADVPPM_WIDE_TALLIES | HADVPPM_CAMX_RULES))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "flags is %d, which holds an unknown flag",
                            options->flags);
    return HADVPPM_OK;
}

static hadvppm_status set_up(hadvppm_solver *solver, const hadvppm_grid *grid,
                             const hadvppm_options *given) {
    hadvppm_options options;
    RETURN_ON_FAILURE(read_options(&options, given));
    RETURN_ON_FAILURE(hadvppm_copy_grid(&solver->grid, grid, &options));
    solver->wide_tallies = options.flags & HADVPPM_WIDE_TALLIES;
    const size_t layers = (size_t)solver->grid.nz;
    solver->rows = malloc(layers * solver->grid.ny * sizeof *solver->rows);
    solver->faulty_row = malloc(solver->grid.nx * sizeof *solver->faulty_row);
    solver->given.substeps = malloc(layers * sizeof(int32_t));
    solver->prepared.substeps = malloc(layers * sizeof(int32_t));
    if (!solver->rows || !solver->faulty_row || !solver->given.substeps ||
        !solver->prepared.substeps)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for checking %zu layers", layers);
    return hadvppm_choose_backend(solver, &options);
}

GUARDED hadvppm_status init(hadvppm_solver **solver, const hadvppm_grid *grid,
                            const hadvppm_options *options) {
    REQUIRE_POINTER(solver);
    *solver = NULL;
    REQUIRE_POINTER(grid);
    hadvppm_solver *made = calloc(1, sizeof *made);
    if (!made)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for a solver");
    const hadvppm_status status = set_up(made, grid, options);
    if (status == HADVPPM_OK)
        *solver = made;
    else
        hadvppm_finalize(made);
    return status;
}

hadvppm_status hadvppm_init(hadvppm_solver **solver, const hadvppm_grid *grid,
                            const hadvppm_options *options) {
    RETURN_GUARDED(init(solver, grid, options));
}

static void close_backend(const open_backend *opened) {
    /* What a forked child sees of a GPU is its parent's to release. */
    if (!opened->calls || (is_gpu(opened) && hadvppm_forked_from_gpu_user()))
        return;
    const fp_state caller = fp_enter();
    opened->calls->destroy(opened->state);
    fp_set(caller);
}

void hadvppm_finalize(hadvppm_solver *solver) {
    if (!solver)
        return;
    close_backend(&solver->chosen);
    close_backend(&solver->spare_cpu);
    hadvppm_release_grid(&solver->grid);
    free(solver->rows);
    free(solver->column_roles);
    free(solver->column_substeps);
    free(solver->faulty_row);
    free(solver->given.substeps);
    free(solver->prepared.substeps);
    free(solver);
}

hadvppm_status hadvppm_check_ready(const hadvppm_solver *solver, const char *gpu_call) {
    REQUIRE_POINTER(solver);
    if (is_gpu(&solver->chosen))
        RETURN_ON_FAILURE(hadvppm_refuse_forked_child(HADVPPM_DEVICE_ERROR));
    if (solver->busy)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "a started step is not finished; call hadvppm_wait first");
    if (solver->device_failed)
        return hadvppm_fail(HADVPPM_DEVICE_ERROR,
                            "this solver's device failed earlier; finalise the solver");
    if (gpu_call && !is_gpu(&solver->chosen))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s needs a GPU, and this solver runs on %s",
                            gpu_call, solver->chosen.names.backend);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_last_timings(const hadvppm_solver *solver, hadvppm_timings *timings) {
    REQUIRE_POINTER(solver);
    REQUIRE_POINTER(timings);
    return WRITE_SIZED(hadvppm_timings, bytes_downloaded, &solver->timings, timings);
}

const char *hadvppm_version(void) { return HADVPPM_VERSION; }

const char *hadvppm_last_error(void) { return hadvppm_message(); }

const char *hadvppm_backend(const hadvppm_solver *solver) {
    return solver ? solver->in_use->names.backend : "";
}

const char *hadvppm_backend_reason(const hadvppm_solver *solver) {
    return solver ? solver->reason : "";
}

const char *hadvppm_device_name(const hadvppm_solver *solver) {
    return solver ? solver->in_use->names.device : "";
}

int32_t hadvppm_on_gpu(const hadvppm_solver *solver) { return solver && is_gpu(solver->in_use); }

int32_t hadvppm_flushes_subnormals(void) { return fp_flushes(fp_get()); }
