/* Checks a flow from the extremes of its rows. Rounding keeps order, so a row's fastest wind gives
 * exactly its largest Courant number. */
#include "flow.h"

#include "arrays.h"
#include "common/reach.h"
#include "common/sized.h"
#include "common/sweep_order.h"
#include "ranges.h"

#include <math.h>
#include <stdio.h>

static const float AUTOMATIC_COURANT = 0.5f, LARGEST_COURANT = 1.0f;

/* An extreme of one row of one array. */
typedef struct {
    const char *name;
    const float *array;
    index_range columns;
    int32_t bits, compared_bits;
    int32_t row, layer;
} extreme;

static float from_bits(int32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Finds the extreme's cell, and refuses the flow with its name and value before the complaint. */
static hadvppm_status refuse(hadvppm_solver *solver, extreme at, const char *complaint) {
    const checked_grid *grid = &solver->grid;
    const float *row = at.array + (size_t)at.layer * grid->plane + (size_t)at.row * grid->nx;
    if (solver->given.on_device) {
        const hadvppm_copy copy = {sizeof copy, solver->faulty_row, row, grid->nx * sizeof *row};
        RETURN_ON_FAILURE(
            note_status(solver, solver->chosen.calls->copy(solver->chosen.state, &copy, 1)));
        row = solver->faulty_row;
    }
    int32_t i = at.columns.first;
    for (; i < at.columns.end - 1; i++) {
        int32_t bits;
        memcpy(&bits, &row[i], sizeof bits);
        if ((bits & at.compared_bits) == at.bits)
            break;
    }
    return hadvppm_fail(HADVPPM_BAD_FLOW, "%s at column %lld, row %lld, layer %d (from 0) is %g%s",
                        at.name, (long long)i + grid->origin[0],
                        (long long)at.row + grid->origin[1], at.layer, row[i], complaint);
}

static const row_min_max *layer_rows(const hadvppm_solver *solver, int32_t layer) {
    return solver->rows + (size_t)layer * solver->grid.ny;
}

static extreme fastest_u(const hadvppm_solver *solver, int32_t row, int32_t layer) {
    return (extreme){"u",
                     solver->given.u,
                     u_read(&solver->grid, row),
                     layer_rows(solver, layer)[row].fastest_u,
                     INT32_MAX,
                     row,
                     layer};
}

static extreme fastest_v(const hadvppm_solver *solver, int32_t row, int32_t layer) {
    return (extreme){"v",
                     solver->given.v,
                     v_read(&solver->grid, row),
                     layer_rows(solver, layer)[row].fastest_v,
                     INT32_MAX,
                     row,
                     layer};
}

static hadvppm_status check_values(hadvppm_solver *solver, int32_t layer) {
    static const char NOT_FINITE[] = "; winds must be finite";
    for (int32_t j = 0; j < solver->grid.ny; j++) {
        const row_min_max row = layer_rows(solver, layer)[j];
        if (!isfinite(from_bits(row.fastest_u)))
            return refuse(solver, fastest_u(solver, j, layer), NOT_FINITE);
        if (!isfinite(from_bits(row.fastest_v)))
            return refuse(solver, fastest_v(solver, j, layer), NOT_FINITE);
        const bool too_small = !usable_length(from_bits(row.least_depth));
        if (too_small || !usable_length(from_bits(row.greatest_depth))) {
            const int32_t bits = too_small ? row.least_depth : row.greatest_depth;
            const extreme depth = {
                "depth", solver->given.depth, cells_read(&solver->grid, j), bits, -1, j, layer};
            return refuse(solver, depth, "; depths must be " LENGTH_RULE);
        }
    }
    return HADVPPM_OK;
}

static hadvppm_status check_for_fill_values(hadvppm_solver *solver, int32_t layer) {
    for (int32_t j = 0; j < solver->grid.ny && !solver->grid.camx_rules; j++) {
        const extreme u = fastest_u(solver, j, layer), v = fastest_v(solver, j, layer);
        if (from_bits(u.bits > v.bits ? u.bits : v.bits) > FASTEST_WIND)
            return refuse(solver, u.bits > v.bits ? u : v, "; winds must be " WIND_RULE);
    }
    return HADVPPM_OK;
}

/* Gives a row's largest Courant numbers. Without CAMx's rules they allow for the map scale, which
 * shortens cells, and for automatic sub-steps they allow for the depths too. */
static void row_courants(const hadvppm_solver *solver, int32_t j, int32_t layer, int32_t substeps,
                         float found[AXES]) {
    const checked_grid *grid = &solver->grid;
    const row_min_max row = layer_rows(solver, layer)[j];
    const bool weighted = solver->given.weigh_winds;
    const float map = weighted || grid->camx_rules ? 1 : fmaxf(grid->least_map_scale[j], 1);
    const float dt = solver->given.dt / (float)substeps * map;
    found[X_AXIS] = from_bits(weighted ? row.weighted_u : row.fastest_u) * dt / grid->dx[j];
    found[Y_AXIS] = from_bits(weighted ? row.weighted_v : row.fastest_v) * dt / grid->dy;
}

/* The count is one more than the most if none will do. */
static int32_t automatic_substeps(const hadvppm_solver *solver, int32_t layer) {
    int32_t n = 1;
    for (int32_t j = 0; j < solver->grid.ny && n <= HADVPPM_MAX_SUBSTEPS;) {
        float courant[AXES];
        row_courants(solver, j, layer, n, courant);
        if (courant[X_AXIS] > AUTOMATIC_COURANT || courant[Y_AXIS] > AUTOMATIC_COURANT)
            n++;
        else
            j++;
    }
    return n;
}

static hadvppm_status check_courant(hadvppm_solver *solver, int32_t layer, int32_t substeps,
                                    float limit) {
    for (int32_t j = 0; j < solver->grid.ny; j++) {
        float courant[AXES];
        row_courants(solver, j, layer, substeps, courant);
        const int axis = courant[X_AXIS] > courant[Y_AXIS] ? X_AXIS : Y_AXIS;
        if (courant[axis] <= limit)
            continue;
        const int32_t needed = automatic_substeps(solver, layer);
        char remedy[80], complaint[240];
        if (needed <= HADVPPM_MAX_SUBSTEPS)
            (void)snprintf(remedy, sizeof remedy, "use %d sub-steps in that layer", needed);
        else
            (void)snprintf(remedy, sizeof remedy,
                           "shorten dt, as a layer takes at most %d sub-steps",
                           HADVPPM_MAX_SUBSTEPS);
        (void)snprintf(complaint, sizeof complaint,
                       " and%s gives Courant number %.7g with %d sub-step%s; %s",
                       solver->given.weigh_winds ? ", with its row's depths and map scales," : "",
                       courant[axis], substeps, substeps == 1 ? "" : "s", remedy);
        return refuse(solver, (axis == X_AXIS ? fastest_u : fastest_v)(solver, j, layer),
                      complaint);
    }
    return HADVPPM_OK;
}

static hadvppm_status count_substeps(hadvppm_solver *solver, const int32_t *asked, int32_t layer) {
    const int32_t count = asked ? asked[layer] : automatic_substeps(solver, layer);
    solver->given.substeps[layer] = count;
    if (asked)
        return check_courant(solver, layer, count, LARGEST_COURANT);
    if (count > HADVPPM_MAX_SUBSTEPS)
        return check_courant(solver, layer, HADVPPM_MAX_SUBSTEPS, AUTOMATIC_COURANT);
    return HADVPPM_OK;
}

static hadvppm_status check_layers(hadvppm_solver *solver, const int32_t *substeps) {
    for (int32_t k = 0; k < solver->grid.nz; k++) {
        RETURN_ON_FAILURE(check_values(solver, k));
        RETURN_ON_FAILURE(count_substeps(solver, substeps, k));
        RETURN_ON_FAILURE(check_for_fill_values(solver, k));
    }
    return HADVPPM_OK;
}

hadvppm_status hadvppm_check_halos(const checked_grid *grid, const flow_fields *flow) {
    int32_t layer = 0;
    for (int32_t k = 1; k < grid->nz; k++)
        layer = flow->substeps[k] > flow->substeps[layer] ? k : layer;
    const int32_t substeps = flow->substeps[layer];
    for (int side = 0; side < SIDES && !grid->camx_rules; side++)
        if (grid->halo[side] && grid->halo[side] < halo_for(substeps) &&
            sweeps_axis(flow->order, side < SOUTH ? X_AXIS : Y_AXIS))
            return hadvppm_fail(HADVPPM_BAD_FLOW,
                                "halo[%d] is %d, but layer %d (from 0) takes %d sub-step%s; use a "
                                "halo of at least %d cells%s",
                                side, grid->halo[side], layer, substeps, substeps == 1 ? "" : "s",
                                halo_for(substeps), substeps == 1 ? "" : ", or shorten dt");
    return HADVPPM_OK;
}

static hadvppm_status check_fields(const hadvppm_flow *flow, int32_t layers) {
    if (flow->order < HADVPPM_ORDER_DEFAULT || flow->order > HADVPPM_ORDER_XY)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "order is %d; it must be a HADVPPM_ORDER_ value",
                            flow->order);
    if (flow->reserved)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "the flow's reserved field must be 0");
    if (sweeps_axis(flow->order, X_AXIS))
        REQUIRE_POINTER(flow->u);
    if (sweeps_axis(flow->order, Y_AXIS))
        REQUIRE_POINTER(flow->v);
    REQUIRE_POINTER(flow->depth);
    REQUIRE_ON_HOST(flow->substeps);
    if (!isfinite(flow->dt) || !(flow->dt > 0))
        return hadvppm_fail(HADVPPM_BAD_FLOW, "dt is %g; it must be finite and positive", flow->dt);
    for (int32_t k = 0; flow->substeps && k < layers; k++)
        if (flow->substeps[k] < 1 || flow->substeps[k] > HADVPPM_MAX_SUBSTEPS)
            return hadvppm_fail(HADVPPM_BAD_FLOW,
                                "substeps at layer %d (from 0) is %d; use 1 to %d sub-steps", k,
                                flow->substeps[k], HADVPPM_MAX_SUBSTEPS);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_read_flow(const checked_grid *grid, const hadvppm_flow *given,
                                 hadvppm_flow *flow) {
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_flow, depth, flow, given));
    RETURN_ON_FAILURE(check_fields(flow, grid->nz));
    flow->order = order_taken(flow->order, !flow->substeps, grid->camx_rules);
    flow->u = sweeps_axis(flow->order, X_AXIS) ? flow->u : NULL;
    flow->v = sweeps_axis(flow->order, Y_AXIS) ? flow->v : NULL;
    return HADVPPM_OK;
}

hadvppm_status hadvppm_accept_flow(hadvppm_solver *solver, const open_backend *worker,
                                   const hadvppm_flow *flow, const transport_job *job) {
    solver->given = (flow_fields){.serial = ++solver->flows_seen,
                                  .dt = flow->dt,
                                  .substeps = solver->given.substeps,
                                  .u = flow->u,
                                  .v = flow->v,
                                  .depth = flow->depth,
                                  .on_device = job->where.on_device,
                                  .order = flow->order,
                                  .weigh_winds = !flow->substeps && !solver->grid.camx_rules};
    RETURN_ON_FAILURE(note_status(
        solver, worker->calls->scan_flow(worker->state, &solver->given, job, solver->rows)));
    hadvppm_status status = check_layers(solver, flow->substeps);
    /* Preparing needs no halo, so that subdomains can learn their counts from it. */
    if (status == HADVPPM_OK && job->species > 0)
        status = hadvppm_check_halos(&solver->grid, &solver->given);
    if (status != HADVPPM_OK && is_gpu(worker))
        worker->calls->abandon(worker->state);
    return status;
}
