/* The y sweep: all columns at once, a row at a time, keeping only the latest few rows of each
 * stage. Rows here begin at the first swept column, and are padded to whole vectors. */
#ifndef HADVPPM_CPU_SWEEP_Y_H
#define HADVPPM_CPU_SWEEP_Y_H

#include "cpu/arena.h"
#include "cpu/edge_mass.h"
#include "reference/kernels.h"

typedef struct {
    ptrdiff_t columns, pitch;
    float *geometry; /* [ny - 1][GEOMETRY_ARRAYS][pitch] */
    float *slopes, *face_values[3], *transports[2];
    parabolas upwind;
    /* A padded row may run past the plane's end, so the last rows are read from a copy. */
    ptrdiff_t first_copied_row;
    float *last_rows;
    float *edge_map[2], *dy; /* south, north */
} y_sweep;

static y_sweep take_y_sweep(arena *from, const checked_grid *grid) {
    y_sweep y;
    y.columns = grid->swept_columns.end - grid->swept_columns.first;
    y.pitch = whole_vectors(y.columns);
    y.geometry = take(from, (ptrdiff_t)grid->ny * GEOMETRY_ARRAYS * y.pitch);
    y.slopes = take(from, y.pitch);
    for (int n = 0; n < 3; n++)
        y.face_values[n] = take(from, y.pitch);
    for (int n = 0; n < 2; n++) {
        y.transports[n] = take(from, y.pitch);
        y.edge_map[n] = take(from, y.pitch);
    }
    y.upwind = take_parabolas(from, y.pitch);
    y.dy = take(from, y.pitch);
    const ptrdiff_t copied_rows = (grid->swept_columns.first + y.pitch - 1) / grid->nx;
    y.first_copied_row = copied_rows < grid->ny ? grid->ny - copied_rows : 0;
    y.last_rows = take(from, copied_rows * grid->nx);
    return y;
}

static geometry row_geometry(const y_sweep *y, ptrdiff_t j) {
    return geometry_in(y->geometry + j * GEOMETRY_ARRAYS * y->pitch, y->pitch);
}

static void load_y_geometry(const y_sweep *y, const checked_grid *grid, const layer_flow *flow) {
    const ptrdiff_t nx = grid->nx, first = grid->swept_columns.first;
    const lanes dt = lanes_of(flow->dt), dy = lanes_of(grid->dy);
    for (ptrdiff_t j = 0; j < grid->ny - 1; j++) {
        const ptrdiff_t row = j * nx + first;
        const float *v = flow->v + row, *h = flow->depth + row, *m = grid->map_scale + row;
        const lanes dx = lanes_of(grid->dx[j]), next_dx = lanes_of(grid->dx[j + 1]);
        const geometry g = row_geometry(y, j);
        /* Subnormal rubbish in the padding would be slow. */
        lanes_store(g.courant + y->pitch - WIDTH, lanes_of(0), WIDTH);
        lanes_store(g.face_area + y->pitch - WIDTH, lanes_of(0), WIDTH);
        FOR_LANES(i, n, y->columns, {
            STORE(g.courant, courant(LOAD(v), dt, dy));
            STORE(g.face_area,
                  y_face_area(dx, next_dx, LOAD(h), LOAD(h + nx), LOAD(m), LOAD(m + nx)));
            STORE(g.inv_area, inverse_area(dx, LOAD(h), LOAD(m)));
        });
    }
    const float *south = grid->map_scale + nx + first, *north = south + (grid->ny - 3) * nx;
    FOR_LANES(i, n, y->columns, {
        STORE(y->edge_map[0], LOAD(south));
        STORE(y->edge_map[1], LOAD(north));
        STORE(y->dy, dy);
    });
}

/* Row j as it was before this sub-step, until the sweep has passed it. */
KERNEL_INLINE const float *old_row(const y_sweep *y, const checked_grid *grid, const float *plane,
                                   ptrdiff_t j) {
    const ptrdiff_t copied = j - y->first_copied_row;
    return (copied < 0 ? plane + j * grid->nx : y->last_rows + copied * grid->nx) +
           grid->swept_columns.first;
}

#define FOR_PADDED_ROW(i, n, pitch) for (ptrdiff_t i = 0, n = WIDTH; i < (pitch); i += WIDTH)

/* Face j. The slopes move on from row j to row j + 1. */
KERNEL_INLINE void find_row_face_values(products how, float *e, const y_sweep *y,
                                        const checked_grid *grid, const float *plane, ptrdiff_t j) {
    const ptrdiff_t pitch = y->pitch;
    const int32_t before = (int32_t)j, later = grid->ny - 2 - before;
    float *const s = y->slopes;
    const float *c = old_row(y, grid, plane, before < 0 ? 0 : j);
    const float *next = later < 0 ? c : old_row(y, grid, plane, j + 1);
    const float *after = later < 1 ? next : old_row(y, grid, plane, j + 2);
    if (is_end_face(before, later)) {
        FOR_PADDED_ROW(i, n, pitch)
            STORE(e, END_FACE_VALUE(before, later, LOAD(c), LOAD(next)));
        if (before == END_FACES - 1)
            FOR_PADDED_ROW(i, n, pitch)
                STORE(s, slope_by(how, LOAD(c), LOAD(next), LOAD(after)));
        return;
    }
    FOR_PADDED_ROW(i, n, pitch) {
        const lanes next_s = slope_by(how, LOAD(c), LOAD(next), LOAD(after));
        STORE(e, face_value(LOAD(c), LOAD(next), LOAD(s), next_s));
        STORE(s, next_s);
    }
}

static void add_row_mass(double *mass, const y_sweep *y, const checked_grid *grid, int side,
                         const float *transports) {
    const int32_t first = grid->swept_columns.first;
    add_edge_mass(
        mass, grid, side, (edge){transports, y->dy, y->edge_map[side - SOUTH]},
        (index_range){grid->owned_columns.first - first, grid->owned_columns.end - first});
}

KERNEL_INLINE void sweep_y(products how, const y_sweep *y, const checked_grid *grid, float *plane,
                           double mass[MASSES_PER_SPECIES]) {
    const ptrdiff_t nx = grid->nx, ny = grid->ny, pitch = y->pitch;
    const parabolas p = y->upwind;
    float *previous_e = y->face_values[0], *e = y->face_values[1], *next_e = y->face_values[2];
    float *previous_t = y->transports[0], *t = y->transports[1];
    memcpy(y->last_rows, plane + y->first_copied_row * nx,
           (size_t)((ny - y->first_copied_row) * nx) * sizeof *plane);
    find_row_face_values(how, previous_e, y, grid, plane, -1);
    find_row_face_values(how, e, y, grid, plane, 0);
    for (ptrdiff_t j = 0; j < ny - 1; j++) {
        const geometry g = row_geometry(y, j);
        const float *c = old_row(y, grid, plane, j), *next_c = old_row(y, grid, plane, j + 1);
        find_row_face_values(how, next_e, y, grid, plane, j + 1);
        FOR_PADDED_ROW(i, n, pitch) {
            __builtin_prefetch(c + 4 * nx + i); /* the row that the next slopes add */
            store_parabola(
                p, i, n,
                limited_by(how, upwind(lanes_backward(LOAD(g.courant)), LOAD(c), LOAD(next_c),
                                       LOAD(previous_e), LOAD(e), LOAD(next_e))));
        }
        FOR_PADDED_ROW(i, n, pitch)
            STORE(t, load_transport(p, g, i, n));
        if (j == 0)
            add_row_mass(mass, y, grid, SOUTH, t);
        else
            update(plane + j * nx + grid->swept_columns.first, g.inv_area, previous_t, t,
                   y->columns);
        float *const spare_e = previous_e, *const spare_t = previous_t;
        previous_e = e, e = next_e, next_e = spare_e;
        previous_t = t, t = spare_t;
    }
    add_row_mass(mass, y, grid, NORTH, previous_t);
}

#endif
