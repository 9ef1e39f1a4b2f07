/* The reference: the scheme (docs/scheme.md) as plain loops, a line at a time. It shares no
 * arithmetic with the other back ends, which are tested against it. */
#include "common/reach.h"
#include "common/sweep_order.h"
#include "reference/line.h"
#include "reference/parabola.h"
#include "reference/scan_flow.h"

#include <math.h>
#include <string.h>

static float least(float a, float b) { return a < b ? a : b; }

static float slope(const float *c, int32_t i) {
    const float a = c[i] - c[i - 1], b = c[i + 1] - c[i], m = 0.5f * (c[i + 1] - c[i - 1]);
    if (a * b > 0)
        return copysignf(least(least(fabsf(m), 2 * fabsf(a)), 2 * fabsf(b)), m);
    return 0;
}

static float face_value(const float *c, int32_t n, int32_t i) {
    if (i == n - 2)
        return c[n - 2];
    if (i == 1 || i == n - 3)
        return (c[i + 1] + c[i]) / 2;
    return c[i] + 0.5f * (c[i + 1] - c[i]) + (slope(c, i) - slope(c, i + 1)) / 6;
}

static void advect_by_rules(bool camx_rules, int32_t n, float dt, float size, float *c,
                            const float *wind, const float *inv_area, const float *face_area,
                            float *flux) {
    float left = c[1], courant = wind[0] * dt / size;
    flux[0] = courant > 0 ? courant * c[0] : 0;
    for (int32_t i = 1; i <= n - 2; i++) {
        const float right = face_value(c, n, i);
        const parabola p = limited(left, c[i], right, camx_rules);
        if (courant < 0)
            flux[i - 1] = -(-courant * left_average(p, -courant));
        courant = wind[i] * dt / size;
        flux[i] = courant > 0 ? courant * right_average(p, courant) : 0;
        left = right;
    }
    if (courant < 0)
        flux[n - 2] = -(-courant * c[n - 1]);
    for (int32_t i = 1; i <= n - 2; i++)
        c[i] = c[i] - inv_area[i] * (face_area[i] * flux[i] - face_area[i - 1] * flux[i - 1]);
}

static void advect_line(int32_t n, float dt, float size, float *c, const float *wind,
                        const float *inv_area, const float *face_area, float *flux) {
    advect_by_rules(true, n, dt, size, c, wind, inv_area, face_area, flux);
}

enum { LINE_ARRAYS = 5, ARRAYS_PER_CLASS = 2 };

static size_t longest_line(const checked_grid *grid) {
    return (size_t)(grid->nx > grid->ny ? grid->nx : grid->ny) + 2 * (size_t)halo_for(1);
}

static size_t scratch_bytes(const checked_grid *grid, int32_t classes) {
    return (LINE_ARRAYS + ARRAYS_PER_CLASS * (size_t)classes) * longest_line(grid) * sizeof(float);
}

static void set_extent(line *l, int32_t cells, bool periodic) {
    l->cells = cells;
    l->ghosts = periodic ? halo_for(1) : 0;
    l->n = cells + 2 * l->ghosts;
}

static void gather_row(line *row, const checked_grid *grid, const layer_flow *flow, int32_t j) {
    set_extent(row, grid->nx, grid->periodic[X_AXIS]);
    row->first_cell = (size_t)j * grid->nx;
    row->stride = 1;
    row->size = grid->dx[j];
    row->low_side = WEST;
    row->owned = in_range(grid->owned_rows, j);
    const float *h = flow->depth, *m = grid->map_scale;
    for (int32_t i = 0; i < row->n - 1; i++) {
        const size_t here = place(row, i), next = place(row, i + 1);
        row->wind[i] = flow->u[here];
        row->face_area[i] = grid->dy * (h[here] + h[next]) / (m[here] + m[next]);
        row->inv_area[i] = m[here] * m[here] / (grid->dy * h[here]);
    }
}

static void gather_column(line *column, const checked_grid *grid, const layer_flow *flow,
                          int32_t i) {
    set_extent(column, grid->ny, grid->periodic[Y_AXIS]);
    column->first_cell = (size_t)i;
    column->stride = (size_t)grid->nx;
    column->size = grid->dy;
    column->low_side = SOUTH;
    column->owned = in_range(grid->owned_columns, i);
    const float *h = flow->depth, *m = grid->map_scale;
    for (int32_t j = 0; j < column->n - 1; j++) {
        const size_t here = place(column, j), next = place(column, j + 1);
        const float dx = grid->dx[wrapped(column, j)], next_dx = grid->dx[wrapped(column, j + 1)];
        column->wind[j] = flow->v[here];
        column->face_area[j] = (dx * h[here] + next_dx * h[next]) / (m[here] + m[next]);
        column->inv_area[j] = m[here] * m[here] / (dx * h[here]);
    }
}

static void add_boundary_mass(double *mass, const checked_grid *grid, const line *l, bool high) {
    const int side = l->low_side + high;
    if (!l->owned || !grid->at_edge[side])
        return;
    const int32_t face = high ? l->n - 2 : 0, cell = high ? l->n - 2 : 1;
    const float m = grid->map_scale[place(l, cell)];
    const float powers[] = {1, m, m * m};
    const float along = l->flux[face] * l->face_area[face] * l->size * powers[grid->mass_map_power];
    const float inward = high ? -along : along;
    mass[side * MASSES_PER_SIDE + (inward > 0 ? MASS_IN : MASS_OUT)] += fabsf(inward);
}

static void sweep(const line *l, const checked_grid *grid, const layer_flow *flow,
                  const plane_set *planes) {
    const hadvppm_tracers *tracers = &planes->tracers;
    const size_t apart = grid->nz * grid->plane, sums = (size_t)tracers->classes * l->n;
    memset(l->class_conc, 0, sums * sizeof(float));
    memset(l->class_flux, 0, sums * sizeof(float));
    for (int32_t s = 0; s < planes->count; s++) {
        load_line(l, planes->conc + s * apart);
        hadvppm_add_to_classes(l, l->class_conc, l->c, l->n, planes, s);
        advect_by_rules(grid->camx_rules, l->n, flow->dt, l->size, l->c, l->wind, l->inv_area,
                        l->face_area, l->flux);
        hadvppm_add_to_classes(l, l->class_flux, l->flux, l->n - 1, planes, s);
        store_line(l, planes->conc + s * apart);
        add_boundary_mass(planes->mass[(size_t)s * grid->nz], grid, l, false);
        add_boundary_mass(planes->mass[(size_t)s * grid->nz], grid, l, true);
    }
    hadvppm_carry_tracers(l, tracers, apart);
}

static void advect(void *scratch, const checked_grid *grid, const layer_flow *flow,
                   const plane_set *planes) {
    float *const arrays = scratch;
    const size_t n = longest_line(grid);
    line l = {.c = arrays,
              .wind = arrays + n,
              .inv_area = arrays + 2 * n,
              .face_area = arrays + 3 * n,
              .flux = arrays + 4 * n,
              .class_conc = arrays + LINE_ARRAYS * n,
              .class_flux = arrays + (LINE_ARRAYS + (size_t)planes->tracers.classes) * n};
    FOR_SWEEP_RUNS(run, flow->order, flow->substeps) {
        const index_range lines = run.axis == X_AXIS ? grid->swept_rows : grid->swept_columns;
        for (int32_t substep = 0; substep < run.substeps; substep++)
            for (int32_t index = lines.first; index < lines.end; index++) {
                (run.axis == X_AXIS ? gather_row : gather_column)(&l, grid, flow, index);
                sweep(&l, grid, flow, planes);
            }
    }
}

const horizontal_kernels hadvppm_horizontal_reference = {scratch_bytes, scan_layer, advect,
                                                         advect_line};
