/* Refuses a field whose unit is so small that float32 cannot hold a cell's mass. */
#ifndef HADVPPM_MAGNITUDE_H
#define HADVPPM_MAGNITUDE_H

#include "common/ranks.h"
#include "solver.h"

#include <math.h>

/* A unit shows in any part of a field, and reading all of it would cost a third of a step. The
 * spacing is a prime, so that the samples do not keep to a few columns. skip may be NULL.
 * Under MPI, conc may hold just a block of the grid, with every owned cell; else block is NULL. */
static inline hadvppm_status check_magnitude(hadvppm_solver *solver, const transport_job *job,
                                             const int32_t *skip, const block_place *block) {
    enum { SAMPLE_SPACING = 4099 };
    const checked_grid *grid = &solver->grid;
    if (grid->camx_rules || job->species == 0)
        return HADVPPM_OK;
    const size_t nx = (size_t)grid->nx, cells = grid->plane * grid->nz;
    const size_t first = grid->ny / 2 * nx + nx / 2;
    const cell_samples samples = {first, SAMPLE_SPACING, (cells - first - 1) / SAMPLE_SPACING + 1};
    const block_place held = block ? *block : (block_place){0, 0, grid->nx, grid->ny};
    const float *fetched = NULL;
    if (job->where.on_device)
        RETURN_ON_FAILURE(note_status(
            solver, solver->chosen.calls->sample(solver->chosen.state, job, samples, &fetched)));
    for (size_t n = 0, at = first; n < samples.count; n++, at += SAMPLE_SPACING) {
        const int32_t i = (int32_t)(at % nx), j = (int32_t)(at / nx % grid->ny);
        if (!in_range(grid->owned_columns, i) || !in_range(grid->owned_rows, j) ||
            (skip && skip[at % grid->plane]))
            continue;
        const float limit = fminf(1e30f, 1e35f / (grid->dx[j] * grid->dy));
        for (int32_t s = 0; s < job->species; s++) {
            const size_t row = ((size_t)s * grid->nz + at / grid->plane) * held.ny + j - held.south;
            const float value =
                fetched ? fetched[s * samples.count + n] : job->conc[row * held.nx + i - held.west];
            if (fabsf(value) > limit && isfinite(value))
                return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                    "conc at column %lld, row %lld, layer %zu, species %d (from 0) "
                                    "is %g, and its mass would overflow float32; choose a unit "
                                    "that keeps it under %.1g (or is it a fill value?)",
                                    (long long)i + grid->origin[0], (long long)j + grid->origin[1],
                                    at / grid->plane, s, value, limit);
        }
    }
    return HADVPPM_OK;
}

#endif
