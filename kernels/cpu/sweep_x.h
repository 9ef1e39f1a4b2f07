/* The x sweep. A band of rows is treated as one long line, whatever the row length, and then the
 * face values and cells at the rows' ends are put right. */
#ifndef HADVPPM_CPU_SWEEP_X_H
#define HADVPPM_CPU_SWEEP_X_H

#include "cpu/arena.h"
#include "cpu/edge_mass.h"
#include "reference/kernels.h"

typedef struct {
    ptrdiff_t band_rows, pitch; /* pitch: floats in each of a band's geometry arrays */
    float *geometry;            /* [band][GEOMETRY_ARRAYS][pitch] */
    float *slopes, *face_values, *transports;
    parabolas upwind;
    float *edge_transport[2]; /* west, east: [ny] */
    float *edge_conc[2], *edge_map[2], *dx;
} x_sweep;

static x_sweep take_x_sweep(arena *from, const checked_grid *grid) {
    x_sweep x;
    x.band_rows = grid->nx < BAND_CELLS ? BAND_CELLS / grid->nx : 1;
    x.pitch = whole_vectors(x.band_rows * grid->nx);
    const ptrdiff_t bands = (grid->ny + x.band_rows - 1) / x.band_rows;
    x.geometry = take(from, bands * GEOMETRY_ARRAYS * x.pitch);
    x.slopes = take(from, x.pitch);
    x.face_values = take(from, x.pitch);
    x.transports = take(from, x.pitch);
    x.upwind = take_parabolas(from, x.pitch);
    x.dx = take(from, grid->ny);
    for (int side = WEST; side <= EAST; side++) {
        x.edge_transport[side] = take(from, grid->ny);
        x.edge_conc[side] = take(from, grid->ny);
        x.edge_map[side] = take(from, grid->ny);
    }
    return x;
}

static index_range band_from(const x_sweep *x, const checked_grid *grid, int32_t first) {
    const ptrdiff_t left = grid->swept_rows.end - first;
    return (index_range){first, first + (int32_t)(left < x->band_rows ? left : x->band_rows)};
}

static geometry band_geometry(const x_sweep *x, ptrdiff_t band) {
    return geometry_in(x->geometry + band * GEOMETRY_ARRAYS * x->pitch, x->pitch);
}

static void load_x_row(geometry g, const checked_grid *grid, const layer_flow *flow, int32_t j) {
    const ptrdiff_t nx = grid->nx;
    const float *u = flow->u + j * nx, *h = flow->depth + j * nx, *m = grid->map_scale + j * nx;
    const lanes dt = lanes_of(flow->dt), dx = lanes_of(grid->dx[j]), dy = lanes_of(grid->dy);
    FOR_LANES(i, n, nx - 1, {
        STORE(g.courant, courant(LOAD(u), dt, dx));
        STORE(g.face_area, x_face_area(dy, LOAD(h), LOAD(h + 1), LOAD(m), LOAD(m + 1)));
        STORE(g.inv_area, inverse_area(dy, LOAD(h), LOAD(m)));
    });
    /* The face between two rows, and the cells beside it, are worked out and not used. */
    g.courant[nx - 1] = g.face_area[nx - 1] = g.inv_area[nx - 1] = g.inv_area[0] = 0;
}

static void load_x_geometry(const x_sweep *x, const checked_grid *grid, const layer_flow *flow) {
    const ptrdiff_t nx = grid->nx;
    int32_t j = grid->swept_rows.first;
    for (ptrdiff_t band = 0; j < grid->swept_rows.end; band++) {
        float *row = band_geometry(x, band).courant;
        for (const index_range rows = band_from(x, grid, j); j < rows.end; j++, row += nx) {
            load_x_row(geometry_in(row, x->pitch), grid, flow, j);
            x->dx[j] = grid->dx[j];
            x->edge_map[WEST][j] = grid->map_scale[j * nx + 1];
            x->edge_map[EAST][j] = grid->map_scale[j * nx + nx - 2];
        }
    }
}

/* c is the band's first row. */
KERNEL_INLINE void sweep_band(products how, const x_sweep *x, geometry g, float *c, ptrdiff_t nx,
                              index_range rows) {
    const ptrdiff_t cells = (rows.end - rows.first) * nx;
    float *const e = x->face_values, *const t = x->transports;
    const parabolas p = x->upwind;
    find_face_values(how, e, x->slopes, c, cells);
    for (ptrdiff_t row = 0; row < cells; row += nx) {
        begin_line(e + row, c + row);
        end_line(e + row + nx - 1, c + row + nx - 1);
    }
    FOR_LANES(i, n, cells - 1, {
        __builtin_prefetch(c + cells + i); /* the next band */
        store_parabola(p, i, n,
                       limited_by(how, upwind(lanes_backward(LOAD(g.courant)), LOAD(c), LOAD(c + 1),
                                              LOAD(e - 1), LOAD(e), LOAD(e + 1))));
    });
    FOR_LANES(i, n, cells - 1, STORE(t, load_transport(p, g, i, n)));
    for (ptrdiff_t j = rows.first, row = 0; j < rows.end; j++, row += nx) {
        x->edge_conc[WEST][j] = c[row];
        x->edge_conc[EAST][j] = c[row + nx - 1];
        x->edge_transport[WEST][j] = t[row];
        x->edge_transport[EAST][j] = t[row + nx - 2];
    }
    update(c, g.inv_area, t - 1, t, cells - 1);
    for (ptrdiff_t j = rows.first, row = 0; j < rows.end; j++, row += nx) {
        c[row] = x->edge_conc[WEST][j];
        c[row + nx - 1] = x->edge_conc[EAST][j];
    }
}

KERNEL_INLINE void sweep_x(products how, const x_sweep *x, const checked_grid *grid, float *plane,
                           double mass[MASSES_PER_SPECIES]) {
    int32_t j = grid->swept_rows.first;
    for (ptrdiff_t band = 0; j < grid->swept_rows.end; band++) {
        const index_range rows = band_from(x, grid, j);
        sweep_band(how, x, band_geometry(x, band), plane + (ptrdiff_t)j * grid->nx, grid->nx, rows);
        j = rows.end;
    }
    for (int side = WEST; side <= EAST; side++)
        add_edge_mass(mass, grid, side, (edge){x->edge_transport[side], x->dx, x->edge_map[side]},
                      grid->owned_rows);
}

#endif
