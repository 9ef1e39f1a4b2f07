#include "columns.h"

#include "arrays.h"
#include "common/sized.h"
#include "cpu/threads.h"
#include "magnitude.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { COLUMNS_PER_BAND = 2048 };

static hadvppm_status refuse(const row_band *band, const char *name, const float *planes,
                             ptrdiff_t column, const char *plane_name, int64_t plane,
                             const char *link, const char *complaint) {
    const checked_grid *grid = band->grid;
    return hadvppm_fail(HADVPPM_BAD_FLOW, "%s at column %lld, row %lld, %s %lld (from 0) is %g%s%s",
                        name, (long long)(column % grid->nx) + grid->origin[0],
                        (long long)(column / grid->nx) + grid->origin[1], plane_name,
                        (long long)plane, planes[plane * grid->plane + column], link, complaint);
}

hadvppm_status hadvppm_refuse_cell(const row_band *band, const char *name, const float *field,
                                   ptrdiff_t column, int32_t layer, const char *complaint) {
    return refuse(band, name, field, column, "layer", layer, " and ", complaint);
}

/* This has no branches, so that the compiler vectorises the loop over it. */
static inline int32_t roles_if_broken(value_rule rule, float value, int32_t roles) {
    return roles & (((value >= rule.least) & (value <= rule.most)) - 1);
}

static hadvppm_status check_plane(const row_band *band, checked_planes array, int64_t plane) {
    const float *values = array.values + plane * band->grid->plane;
    int32_t broken = 0;
    for (ptrdiff_t at = band->first; at < band->end; at++)
        broken |= roles_if_broken(array.rule, values[at], band->roles[at]);
    for (ptrdiff_t at = band->first; broken & array.role && at < band->end; at++)
        if (roles_if_broken(array.rule, values[at], band->roles[at]) & array.role)
            return refuse(band, array.name, array.values, at, array.plane_name, plane,
                          "; it must be ", array.rule.words);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_check_planes(const row_band *band, const checked_planes *arrays,
                                    size_t count) {
    for (size_t n = 0; n < count; n++)
        for (int64_t plane = 0; plane < arrays[n].count; plane++)
            RETURN_ON_FAILURE(check_plane(band, arrays[n], plane));
    return HADVPPM_OK;
}

/* A column has the roles that both its row and its place in the row give it. Along a line that
 * begins at the domain's edge, and ends in a halo of 4 cells, these are:
 *
 *                      ring | owned ... owned | halo halo halo halo
 *     advection changes       x    ...   x      x
 *     diffusion changes       x    ...   x      x    x    x
 *     tallies count           x    ...   x
 *
 * Advection changes the halo's nearest line since diffusion, which comes next, reads it. */
static int32_t roles_along(int32_t index, int32_t n, index_range owned, bool diffusion,
                           int32_t own_face, int32_t other_face) {
    const bool inner = wraps(owned) || (index > 0 && index < n - 1);
    const bool near_owned = index >= owned.first - 1 && index <= owned.end;
    return (inner && (diffusion || near_owned) ? CHANGED : 0) |
           (in_range(owned, index) ? TALLIED : 0) | (inner ? other_face : 0) |
           (inner || index == 0 ? own_face : 0);
}

static void assign_roles(int32_t *roles, const checked_grid *grid, int32_t row, bool diffusion,
                         const int32_t *skip) {
    const int32_t in_y =
        roles_along(row, grid->ny, grid->owned_rows, diffusion, NORTH_FACE_READ, EAST_FACE_READ);
    for (int32_t i = 0; i < grid->nx; i++) {
        const size_t at = (size_t)row * grid->nx + i;
        const int32_t in_x = roles_along(i, grid->nx, grid->owned_columns, diffusion,
                                         EAST_FACE_READ, NORTH_FACE_READ);
        const bool is_corner = !(in_x & NORTH_FACE_READ) && !(in_y & EAST_FACE_READ);
        roles[at] = (in_x & in_y) | (is_corner ? 0 : AIR_READ);
        if (skip && skip[at])
            roles[at] &= ~(CHANGED | TALLIED);
    }
}

typedef struct {
    hadvppm_solver *solver;
    const transport_job *job;
    band_check *check;
    int32_t rows_per_band;
    atomic_bool refused;
} band_checks;

static hadvppm_status check_band(const band_checks *all, int64_t number) {
    const checked_grid *grid = &all->solver->grid;
    const column_inputs *in = all->job->columns;
    const bool diffusion = all->job->op == DIFFUSION;
    const int64_t first = number * all->rows_per_band;
    const int64_t end =
        first + all->rows_per_band < grid->ny ? first + all->rows_per_band : grid->ny;
    for (int64_t row = first; row < end; row++)
        assign_roles(all->solver->column_roles, grid, (int32_t)row, diffusion,
                     diffusion ? in->mixing.skip : in->flow.skip);
    const row_band band = {grid,           all->job,  first * grid->nx,
                           end * grid->nx, in->roles, all->solver->column_substeps};
    return all->check(&band);
}

static void note_refusal(void *context, int64_t number, int32_t thread) {
    (void)thread;
    band_checks *all = context;
    if (check_band(all, number) != HADVPPM_OK)
        atomic_store(&all->refused, true);
}

static hadvppm_status check_bands(hadvppm_solver *solver, const transport_job *job,
                                  band_check *check) {
    const checked_grid *grid = &solver->grid;
    band_checks all = {solver, job, check, COLUMNS_PER_BAND / grid->nx + 1, false};
    const int64_t bands = (grid->ny - 1) / all.rows_per_band + 1;
    const double work = (double)grid->plane * (grid->nz + job->species / 4.0);
    hadvppm_run_tasks(hadvppm_threads_for(solver->settings.threads, work), bands, note_refusal,
                      &all);
    /* The bands are checked again and in order, so that this thread has the message of the first
     * fault. */
    for (int64_t number = 0; all.refused && number < bands; number++)
        RETURN_ON_FAILURE(check_band(&all, number));
    return HADVPPM_OK;
}

static hadvppm_status check_grid(const checked_grid *grid) {
    if (grid->nz < 2)
        return hadvppm_fail(
            HADVPPM_BAD_ARGUMENT,
            "the grid has 1 layer; vertical advection and diffusion need 2 or more");
    for (int side = 0; side < SIDES; side++)
        if (grid->halo[side] == 1)
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "halo[%d] is 1; vertical advection and diffusion need 2 or more",
                                side);
    return HADVPPM_OK;
}

static hadvppm_status read_sensitivities(hadvppm_sensitivities *ours,
                                         const hadvppm_sensitivities *given,
                                         const checked_grid *grid, const transport_job *job) {
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_sensitivities, above, ours, given));
    if (ours->count < 0 || ours->count == INT32_MAX)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "sensitivities->count is %d; use 0 to %d",
                            ours->count, INT32_MAX - 1);
    const int64_t fields = (int64_t)ours->count * job->species;
    if (fields > 0 && job->op == VERTICAL_ADVECTION && !ours->above)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "sensitivities->above is a null pointer");
    return hadvppm_check_fields(grid, "sensitivities->values", ours->values, "sensitivities",
                                fields);
}

static hadvppm_status check_arrays(const hadvppm_solver *solver, const transport_job *job) {
    const column_inputs *in = job->columns;
    const bool diffusion = job->op == DIFFUSION;
    const size_t plane = solver->grid.plane, cells = plane * solver->grid.nz;
    const size_t species = (size_t)job->species, sensitivities = species * in->sensitivities.count;
    const named_array arrays[] = {
        NAMED_ARRAY("conc", job->conc, species * cells, WRITTEN),
        NAMED_ARRAY("sensitivities->values", in->sensitivities.values, sensitivities * cells,
                    WRITTEN),
        diffusion ? NAMED_ARRAY("deposition->mass", job->totals, species, WRITTEN)
                  : NAMED_ARRAY("top_mass", job->totals, 2 * species, WRITTEN),
        NAMED_ARRAY("deposition->field", in->deposition.field, in->deposition.planes * plane,
                    WRITTEN),
        NAMED_ARRAY("deposition->velocity", in->deposition.velocity, species * plane, READ),
        NAMED_ARRAY("deposition->plane", in->deposition.plane, in->deposition.field ? species : 0,
                    READ),
        NAMED_ARRAY("skip", diffusion ? in->mixing.skip : in->flow.skip, plane, READ),
        NAMED_ARRAY("depth", diffusion ? in->mixing.depth : in->flow.depth, cells, READ),
        NAMED_ARRAY("entrainment", in->flow.entrainment, cells, READ),
        NAMED_ARRAY("dilution", in->flow.dilution, cells, READ),
        NAMED_ARRAY("above", in->above, species * plane, READ),
        NAMED_ARRAY("sensitivities->above", in->sensitivities.above,
                    diffusion ? 0 : sensitivities * plane, READ),
        NAMED_ARRAY("pressure", in->mixing.pressure, cells, READ),
        NAMED_ARRAY("temperature", in->mixing.temperature, cells, READ),
        NAMED_ARRAY("kx", in->mixing.kx, cells, READ),
        NAMED_ARRAY("ky", in->mixing.ky, cells, READ),
        NAMED_ARRAY("kz", in->mixing.kz, cells - plane, READ),
    };
    return hadvppm_check_arrays(solver, job, arrays, sizeof arrays / sizeof *arrays);
}

static hadvppm_status reserve_planes(hadvppm_solver *solver) {
    const size_t columns = solver->grid.plane;
    if (!solver->column_roles)
        solver->column_roles = malloc(columns * sizeof *solver->column_roles);
    if (!solver->column_substeps)
        solver->column_substeps = malloc(columns * sizeof *solver->column_substeps);
    if (!solver->column_roles || !solver->column_substeps)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for checking %zu columns", columns);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_run_column_job(hadvppm_solver *solver, transport_job job, column_inputs in,
                                      const hadvppm_sensitivities *sensitivities,
                                      band_check *check) {
    const open_backend *worker = NULL;
    job.columns = &in;
    RETURN_ON_FAILURE(hadvppm_begin_job(solver, &job, &worker));
    RETURN_ON_FAILURE(check_grid(&solver->grid));
    if (sensitivities)
        RETURN_ON_FAILURE(
            read_sensitivities(&in.sensitivities, sensitivities, &solver->grid, &job));
    if (!(in.dt > 0 && in.dt <= 1e9f))
        return hadvppm_fail(HADVPPM_BAD_FLOW, "dt is %g; it must be finite and positive, up to 1e9",
                            in.dt);
    RETURN_ON_FAILURE(check_arrays(solver, &job));
    RETURN_ON_FAILURE(
        check_magnitude(solver, &job, job.op == DIFFUSION ? in.mixing.skip : in.flow.skip, NULL));
    RETURN_ON_FAILURE(reserve_planes(solver));
    in.roles = solver->column_roles;
    in.substeps = solver->column_substeps;
    in.wide_tallies = solver->wide_tallies;
    RETURN_ON_FAILURE(check_bands(solver, &job, check));
    return hadvppm_run_job(solver, worker, &job);
}
