#include "grid.h"

#include "arrays.h"
#include "common/sized.h"
#include "ranges.h"

#include <math.h>
#include <stdlib.h>

/* Leaves room for byte counts of a layer's many derived arrays. */
static const size_t MOST_CELLS = PTRDIFF_MAX / 1024;
/* Leaves room for indices that run past a line's end. */
enum { LONGEST_LINE = 1 << 30 };

static int32_t cells_not_owned(int32_t halo) { return halo > 1 ? halo : 1; }

static hadvppm_status check_shape(const hadvppm_grid *g) {
    if (g->nx < 4 || g->ny < 4 || g->nz < 1)
        return hadvppm_fail(
            HADVPPM_BAD_ARGUMENT,
            "the grid has nx = %d, ny = %d, nz = %d; it needs at least 4 cells in x "
            "and in y, and 1 layer",
            g->nx, g->ny, g->nz);
    if (g->nx > LONGEST_LINE || g->ny > LONGEST_LINE ||
        (size_t)g->nx * (size_t)g->ny > MOST_CELLS / (size_t)g->nz)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "a grid of %d x %d x %d cells is too large: its size overflows", g->nx,
                            g->ny, g->nz);
    for (int side = 0; side < SIDES; side++)
        if (g->halo[side] < 0)
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "halo[%d] is %d; a halo cannot be negative",
                                side, g->halo[side]);
    for (int side = 0; side < SIDES; side++) {
        const int axis = side < SOUTH ? X_AXIS : Y_AXIS;
        if (g->periodic[axis] != 0 && g->periodic[axis] != 1)
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "periodic[%d] is %d; it must be 0 or 1", axis,
                                g->periodic[axis]);
        if (g->periodic[axis] && g->halo[side])
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "halo[%d] is %d, but %s is periodic; a periodic side has no halo",
                                side, g->halo[side], axis == X_AXIS ? "x" : "y");
    }
    if (cells_not_owned(g->halo[WEST]) >= g->nx - cells_not_owned(g->halo[EAST]) ||
        cells_not_owned(g->halo[SOUTH]) >= g->ny - cells_not_owned(g->halo[NORTH]))
        return hadvppm_fail(
            HADVPPM_BAD_ARGUMENT, "halos of %d, %d, %d and %d cells leave no owned cell in %d x %d",
            g->halo[WEST], g->halo[EAST], g->halo[SOUTH], g->halo[NORTH], g->nx, g->ny);
    return HADVPPM_OK;
}

static bool at_edge(const hadvppm_grid *g, int side) {
    return !g->halo[side] && !g->periodic[side < SOUTH ? X_AXIS : Y_AXIS];
}

static index_range swept(const hadvppm_grid *g, int32_t n, int low_side) {
    return (index_range){at_edge(g, low_side), n - at_edge(g, low_side + 1)};
}

static index_range owned(const hadvppm_grid *g, int32_t n, int low_side) {
    const index_range all = swept(g, n, low_side);
    return (index_range){all.first + g->halo[low_side], all.end - g->halo[low_side + 1]};
}

static hadvppm_status copy_lengths(checked_grid *grid, const hadvppm_grid *given) {
    float *dx = malloc(2 * (size_t)grid->ny * sizeof *dx), *map = malloc(grid->plane * sizeof *map);
    grid->dx = dx;
    grid->map_scale = map;
    if (!dx || !map)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for a grid of %d x %d cells",
                            grid->nx, grid->ny);
    float *least_map = dx + grid->ny;
    grid->least_map_scale = least_map;
    for (int32_t j = 0; j < grid->ny; j++) {
        const long long row = (long long)j + grid->origin[1];
        dx[j] = given->dx[j];
        if (!usable_length(dx[j]))
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "dx at row %lld (from 0) is %g; it must be " LENGTH_RULE, row,
                                dx[j]);
        const index_range read = cells_read(grid, j);
        least_map[j] = INFINITY;
        for (int32_t i = 0; i < grid->nx; i++) {
            const size_t cell = (size_t)j * (size_t)grid->nx + (size_t)i;
            map[cell] = given->map_scale && in_range(read, i) ? given->map_scale[cell] : 1.0f;
            if (!usable_map_scale(map[cell]))
                return hadvppm_fail(
                    HADVPPM_BAD_ARGUMENT,
                    "map_scale at column %lld, row %lld (from 0) is %g; it must be " MAP_SCALE_RULE,
                    (long long)i + grid->origin[0], row, map[cell]);
            if (in_range(read, i))
                least_map[j] = fminf(least_map[j], map[cell]);
        }
    }
    return HADVPPM_OK;
}

hadvppm_status hadvppm_copy_grid(checked_grid *grid, const hadvppm_grid *given,
                                 const hadvppm_options *options) {
    hadvppm_grid g;
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_grid, map_scale, &g, given));
    RETURN_ON_FAILURE(check_shape(&g));
    if (!g.dx)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "the grid's dx is a null pointer");
    RETURN_ON_FAILURE(hadvppm_require_on_host("dx", g.dx));
    RETURN_ON_FAILURE(hadvppm_require_on_host("map_scale", g.map_scale));
    if (!usable_length(g.dy))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "dy is %g; it must be " LENGTH_RULE, g.dy);
    *grid = (checked_grid){
        .nx = g.nx,
        .ny = g.ny,
        .nz = g.nz,
        .plane = (size_t)g.nx * (size_t)g.ny,
        .halo = {g.halo[WEST], g.halo[EAST], g.halo[SOUTH], g.halo[NORTH]},
        .at_edge = {at_edge(&g, WEST), at_edge(&g, EAST), at_edge(&g, SOUTH), at_edge(&g, NORTH)},
        .periodic = {g.periodic[X_AXIS], g.periodic[Y_AXIS]},
        .swept_rows = swept(&g, g.ny, SOUTH),
        .swept_columns = swept(&g, g.nx, WEST),
        .owned_rows = owned(&g, g.ny, SOUTH),
        .owned_columns = owned(&g, g.nx, WEST),
        .origin = {g.origin[0], g.origin[1]},
        .dy = g.dy,
        .mass_map_power = options->mass_map_power,
        .camx_rules = options->flags & HADVPPM_CAMX_RULES || options->mass_map_power,
    };
    return copy_lengths(grid, &g);
}

void hadvppm_release_grid(checked_grid *grid) {
    free((void *)grid->dx);
    free((void *)grid->map_scale);
}
