/* Horizontal diffusion of one layer. A plane is taken as one long line, whatever its rows.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_COLUMNS_HORIZONTAL_DIFFUSION_H
#define HADVPPM_CPU_COLUMNS_HORIZONTAL_DIFFUSION_H

#include "cpu/arena.h"
#include "cpu/columns/block.h"
#include "schemes/diffusion.h"
#include "schemes/substeps.h"

/* The divisions run this far ahead of the row that needs them, so that nothing waits. */
enum { CELLS_AHEAD = 64 };

typedef struct {
    ptrdiff_t nx, cells;
    float *rho, *q;
    float *x, *y;        /* the conductances of each cell's east and north faces */
    float *factor;       /* multiplies what a cell gains in a sub-step */
    float *inner_factor; /* the same, but 0 on the plane's rim and in cells that are not changed */
} diffusion_layer;

static diffusion_layer take_diffusion_layer(arena *from, const checked_grid *grid) {
    diffusion_layer m = {.nx = grid->nx, .cells = (ptrdiff_t)grid->plane};
    m.rho = take(from, m.cells);
    m.q = take(from, m.cells);
    m.x = take(from, m.cells);
    m.y = take(from, m.cells);
    m.factor = take(from, m.cells);
    m.inner_factor = take(from, m.cells);
    return m;
}

/* Does the faces between count cells from here and as many from there. */
static void find_conductances(float *to, const float *k, const diffusion_layer *m,
                              const column_work *work, ptrdiff_t here, ptrdiff_t there,
                              ptrdiff_t count, float size) {
    const float *map = work->grid->map_scale, *rho = m->rho, *section = m->q;
    const bool weighted = !work->grid->camx_rules;
    const lanes dt = lanes_of(work->in->dt);
    FOR_LANES(i, n, count, {
        const lanes plain = conductance(LOAD(map + here), LOAD(map + there), LOAD(rho + here),
                                        LOAD(rho + there), LOAD(k + here), dt, lanes_of(size));
        STORE(to + here,
              weighted ? plain * ((LOAD(section + here) + LOAD(section + there)) * 0.5f) : plain);
    });
}

/* Gives the largest fraction of its contents that one of count cells would lose in the whole dt. */
static float largest_loss(const diffusion_layer *m, const column_work *work, ptrdiff_t here,
                          ptrdiff_t west, ptrdiff_t south, ptrdiff_t count) {
    lanes most = lanes_of(0);
    FOR_LANES(i, n, count, {
        const lanes faces =
            (LOAD(m->x + west) + LOAD(m->x + here)) + (LOAD(m->y + south) + LOAD(m->y + here));
        const lanes lost =
            LOAD(work->grid->map_scale + here) / LOAD(m->q + here) * faces / LOAD(m->rho + here);
        most = lanes_larger(most, only(LOAD(work->in->substeps + here) > 0, lost));
    });
    float largest = 0;
    for (int lane = 0; lane < WIDTH; lane++)
        largest = most[lane] > largest ? most[lane] : largest;
    return largest;
}

static float count_substeps(const diffusion_layer *m, const column_work *work) {
    float most = 0;
    for (ptrdiff_t row = 0, south = m->cells - m->nx; row < m->cells; south = row, row += m->nx) {
        most = fmaxf(most, largest_loss(m, work, row, row + m->nx - 1, south, 1));
        most = fmaxf(most, largest_loss(m, work, row + 1, row, south + 1, m->nx - 1));
    }
    return stable_substeps(most);
}

/* Returns the count of sub-steps. Until the species come, q holds the cross-sections. */
static int32_t load_diffusion_layer(diffusion_layer *m, const column_work *work, int32_t layer) {
    const checked_grid *grid = work->grid;
    const hadvppm_mixing *mixing = &work->in->mixing;
    const ptrdiff_t nx = m->nx, start = layer * m->cells, last_row = m->cells - nx;
    FOR_LANES(i, n, m->cells,
              STORE(m->rho, LOAD(mixing->pressure + start) / LOAD(mixing->temperature + start)));
    for (ptrdiff_t j = 0, row = 0; j < grid->ny && !grid->camx_rules; j++, row += nx)
        FOR_LANES(
            i, n, nx,
            STORE(m->q + row, cross_section(LOAD(mixing->depth + start + row),
                                            lanes_of(grid->dx[j]), LOAD(grid->map_scale + row))));
    const float *kx = mixing->kx + start, *ky = mixing->ky + start;
    find_conductances(m->y, ky, m, work, 0, nx, last_row, grid->dy);
    find_conductances(m->y, ky, m, work, last_row, 0, nx, grid->dy);
    for (ptrdiff_t j = 0, row = 0; j < grid->ny; j++, row += nx) {
        find_conductances(m->x, kx, m, work, row, row + 1, nx - 1, grid->dx[j]);
        m->x[row + nx - 1] = 0;
        if (wraps(grid->owned_columns))
            find_conductances(m->x, kx, m, work, row + nx - 1, row, 1, grid->dx[j]);
    }
    const float substeps = grid->camx_rules ? 1 : count_substeps(m, work);
    if (grid->camx_rules)
        m->factor = (float *)grid->map_scale;
    else
        FOR_LANES(i, n, m->cells, STORE(m->factor, LOAD(grid->map_scale) / LOAD(m->q) / substeps));
    FOR_LANES(i, n, m->cells,
              STORE(m->inner_factor, only(LOAD(work->in->substeps) > 0, LOAD(m->factor))));
    memset(m->inner_factor, 0, nx * sizeof(float));
    memset(m->inner_factor + last_row, 0, (nx + WIDTH) * sizeof(float));
    for (ptrdiff_t row = 0; row < m->cells; row += nx)
        m->inner_factor[row] = m->inner_factor[row + nx - 1] = 0;
    return (int32_t)substeps;
}

/* These lead from a cell to its neighbours. */
typedef struct {
    ptrdiff_t west, east, south, north;
} steps_to;

KERNEL_INLINE lanes diffused_at(diffusion_layer m, ptrdiff_t i, ptrdiff_t n, steps_to to, lanes c,
                                lanes factor) {
    const lanes q = LOAD(m.q);
    return diffused(
        c, factor,
        net_flux(LOAD(m.q + to.west), q, LOAD(m.q + to.east), LOAD(m.x + to.west), LOAD(m.x)),
        net_flux(LOAD(m.q + to.south), q, LOAD(m.q + to.north), LOAD(m.y + to.south), LOAD(m.y)));
}

KERNEL_INLINE void diffuse_inner_cells(diffusion_layer m, float *c, ptrdiff_t i, ptrdiff_t n) {
    const lanes old = LOAD(c), factor = load(m.inner_factor + i);
    const lanes new_c = diffused_at(m, i, WIDTH, (steps_to){-1, 1, -m.nx, m.nx}, old, factor);
    STORE(c, lanes_select(lanes_positive(factor), opaque(new_c), old));
}

static void diffuse_plane(diffusion_layer m, float *c, const float *next) {
    const ptrdiff_t lead = whole_vectors(m.nx) + CELLS_AHEAD;
    ptrdiff_t at = m.nx / WIDTH * WIDTH;
    FOR_LANES(i, n, at + lead < m.cells ? at + lead : m.cells, STORE(m.q, LOAD(c) / LOAD(m.rho)));
    const ptrdiff_t last = m.cells - WIDTH;
    lanes_store(m.q + last, load(c + last) / load(m.rho + last), WIDTH);
    for (ptrdiff_t i = 0; i < at + lead && i < m.cells; i += CACHE_LINE_FLOATS)
        fetch_ahead(next + i);
    for (; at + lead < last; at += WIDTH) {
        fetch_ahead(next + at + lead);
        lanes_store(m.q + at + lead, load(c + at + lead) / load(m.rho + at + lead), WIDTH);
        diffuse_inner_cells(m, c, at, WIDTH);
    }
    for (; at < m.cells - m.nx && at <= last; at += WIDTH)
        diffuse_inner_cells(m, c, at, WIDTH);
    if (at < m.cells - m.nx)
        diffuse_inner_cells(m, c, at, m.cells - at);
}

/* A periodic grid changes cells on the rim too. q still has their old values. */
static void diffuse_rim(diffusion_layer m, const column_work *work, float *c) {
    const ptrdiff_t nx = m.nx, last_row = m.cells - nx;
    for (ptrdiff_t row = 0; row <= last_row; row += nx)
        for (ptrdiff_t x = 0; x < nx; x += row == 0 || row == last_row ? 1 : nx - 1) {
            const ptrdiff_t i = row + x, n = 1;
            const steps_to to = {x > 0 ? -1 : nx - 1, x < nx - 1 ? 1 : 1 - nx,
                                 row > 0 ? -nx : last_row, row < last_row ? nx : -last_row};
            if (work->in->roles[i] & CHANGED)
                STORE(c, diffused_at(m, i, n, to, LOAD(c), LOAD(m.factor)));
        }
}

static int32_t diffuse_layer(void *scratch, const column_work *work, int32_t layer) {
    const checked_grid *grid = work->grid;
    diffusion_layer m = take_diffusion_layer(&(arena){scratch, 0}, grid);
    const ptrdiff_t start = layer * m.cells;
    const int32_t substeps = load_diffusion_layer(&m, work, layer);
    for (int32_t species = work->species.first; species < work->species.end; species++)
        for (int32_t field = 0; field < fields_per_species(work); field++)
            for (int32_t substep = 0; substep < substeps; substep++) {
                float *c = field_of(work, species, field) + start;
                diffuse_plane(m, c, next_field(work, species, field) + start);
                if (wraps(grid->owned_columns) || wraps(grid->owned_rows))
                    diffuse_rim(m, work, c);
            }
    return substeps;
}

#endif
