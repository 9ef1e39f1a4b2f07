/* Vertical and horizontal diffusion in plain loops, as docs/vertical_scheme.md has them. */
#include "reference/column.h"

enum { LAYER_ARRAYS = 5 };

size_t hadvppm_reference_column_scratch(const checked_grid *grid) {
    return (COLUMN_ARRAYS * ((size_t)grid->nz + 1) + LAYER_ARRAYS * grid->plane) * sizeof(float);
}

/* ---- Vertical ---- */

static float count_vertical_substeps(const column *m, const column_work *work) {
    float longest = work->in->dt;
    for (int32_t k = 0; k < m->top; k++) {
        const float K = work->in->mixing.kz[k * work->grid->plane + m->at];
        longest = fminf(longest, 0.75f * m->h[k] * m->h[k + 1] / K);
    }
    return substep_count(work->in->dt, fmaxf(longest, 300));
}

static void make_factors(const column *m, const column_work *work, float t, float vd) {
    const float *h = m->h, *rho = m->rho;
    float surplus = 1 + t / h[0] * vd;
    for (int32_t k = 0; k <= m->top; k++)
        m->b[k] = 1;
    for (int32_t k = 0; k < m->top; k++) {
        const float K = work->in->mixing.kz[k * work->grid->plane + m->at];
        const float H = h[k] + h[k + 1], G = K * (rho[k] + rho[k + 1]) / 2;
        const float up = t / h[k] * 2 * G / H, next_dn = t / h[k + 1] * 2 * G / H;
        m->u[k] = up / rho[k + 1];
        m->b[k] += k > 0 ? up / rho[k] : t / h[0] * (vd + 2 * G / H / rho[0]);
        m->a[k + 1] = -(next_dn / rho[k]);
        m->b[k + 1] += next_dn / rho[k + 1];
        m->pivot[k] = surplus + up / rho[k];
        m->g[k] = m->u[k] / m->pivot[k];
        surplus = 1 + next_dn / rho[k + 1] * (surplus / m->pivot[k]);
    }
    m->pivot[m->top] = surplus;
    /* CAMx takes its factors from b instead. */
    if (work->grid->camx_rules)
        factorise(m);
}

/* change is what a sub-step took from the lowest layer. deposited may be NULL. */
static void tally(const column *m, const column_work *work, float change, float *total,
                  float *deposited) {
    const checked_grid *grid = work->grid;
    const float dx = grid->dx[m->at / grid->nx], map = grid->map_scale[m->at], square = map * map;
    const bool wide = work->in->wide_tallies;
    const double wide_lost = (double)change * m->h[0];
    const float lost = change * m->h[0];
    *total = wide ? (float)(*total + wide_lost * dx * grid->dy / square)
                  : *total + lost * dx * grid->dy / square;
    if (deposited)
        deposited[m->at] =
            wide ? (float)(deposited[m->at] + 0.01f * wide_lost) : deposited[m->at] + 0.01f * lost;
}

/* Returns the deposited mass. */
static float diffuse_species(const column *m, const column_work *work, int32_t species) {
    const column_inputs *in = work->in;
    const float *velocity = in->deposition.velocity;
    const float substeps = count_vertical_substeps(m, work), t = in->dt / substeps;
    const float vd = velocity ? velocity[species * work->grid->plane + m->at] : 0;
    float total = 0;
    make_factors(m, work, t, vd);
    for (int32_t field = 0; field < fields_per_species(work); field++) {
        gather(m->x, field_of(work, species, field), work->grid, m->at);
        for (int32_t n = 0; n < (int32_t)substeps; n++) {
            solve(m);
            if (field == 0 && in->roles[m->at] & TALLIED)
                tally(m, work, m->x[0] * vd * t / m->h[0], &total, deposited_of(work, species));
        }
        scatter(field_of(work, species, field), m->x, work->grid, m->at);
    }
    return total;
}

void hadvppm_reference_vertical_diffusion(void *scratch, const column_work *work,
                                          const column_block *block) {
    const hadvppm_mixing *mixing = &work->in->mixing;
    for (ptrdiff_t at = block->first; at < block->end; at++) {
        if (!(work->in->roles[at] & CHANGED))
            continue;
        const column m = column_at(scratch, work->grid, mixing->depth, at);
        for (int32_t k = 0; k <= m.top; k++) {
            const size_t cell = k * work->grid->plane + at;
            m.rho[k] = mixing->pressure[cell] / mixing->temperature[cell];
        }
        for (int32_t s = work->species.first; s < work->species.end; s++) {
            const float total = diffuse_species(&m, work, s);
            if (block->mass)
                block->mass[s - work->species.first][0] += total;
        }
    }
}

/* ---- Horizontal ---- */

/* These are the cells beside one. They wrap round, which only a periodic grid makes use of. */
typedef struct {
    size_t at, west, east, south, north;
} stencil;

static stencil stencil_at(const checked_grid *grid, int32_t i, int32_t j) {
    const size_t nx = (size_t)grid->nx, row = j * nx, at = row + i;
    return (stencil){at, i > 0 ? at - 1 : row + nx - 1, i < grid->nx - 1 ? at + 1 : row,
                     j > 0 ? at - nx : at + grid->plane - nx,
                     j < grid->ny - 1 ? at + nx : (size_t)i};
}

/* X and Y are the conductances of each cell's east and north faces, and w weights them. */
typedef struct {
    float *rho, *w, *X, *Y, *q;
} layer_arrays;

static void diffuse_plane(const column_work *work, layer_arrays l, float substeps, float *c) {
    const checked_grid *grid = work->grid;
    float *const q = l.q;
    for (size_t at = 0; at < grid->plane; at++)
        q[at] = c[at] / l.rho[at];
    for (int32_t j = 0; j < grid->ny; j++)
        for (int32_t i = 0; i < grid->nx; i++) {
            const stencil s = stencil_at(grid, i, j);
            if (!(work->in->roles[s.at] & CHANGED))
                continue;
            const float east = (q[s.east] - q[s.at]) * l.X[s.at];
            const float west = (q[s.at] - q[s.west]) * l.X[s.west];
            const float north = (q[s.north] - q[s.at]) * l.Y[s.at];
            const float south = (q[s.at] - q[s.south]) * l.Y[s.south];
            const float factor = grid->map_scale[s.at] / l.w[s.at] / substeps;
            c[s.at] = c[s.at] + factor * ((east - west) + (north - south));
        }
}

static float count_layer_substeps(const column_work *work, layer_arrays l) {
    const checked_grid *grid = work->grid;
    float lost = 0;
    for (int32_t j = 0; j < grid->ny && !grid->camx_rules; j++)
        for (int32_t i = 0; i < grid->nx; i++) {
            const stencil s = stencil_at(grid, i, j);
            const float faces = (l.X[s.west] + l.X[s.at]) + (l.Y[s.south] + l.Y[s.at]);
            if (work->in->roles[s.at] & CHANGED)
                lost = fmaxf(lost, grid->map_scale[s.at] / l.w[s.at] * faces / l.rho[s.at]);
        }
    return truncf(fminf(1.00001f * lost, HADVPPM_MAX_SUBSTEPS)) + 1;
}

int32_t hadvppm_reference_layer_diffusion(void *scratch, const column_work *work, int32_t layer) {
    const checked_grid *grid = work->grid;
    const hadvppm_mixing *mixing = &work->in->mixing;
    const size_t plane = grid->plane, start = layer * plane;
    const float *m = grid->map_scale, dt = work->in->dt;
    float *const rho = scratch, *const w = rho + plane;
    const layer_arrays l = {rho, w, w + plane, w + 2 * plane, w + 3 * plane};
    for (size_t at = 0; at < plane; at++) {
        rho[at] = mixing->pressure[start + at] / mixing->temperature[start + at];
        w[at] = grid->camx_rules ? 1 : mixing->depth[start + at] * grid->dx[at / grid->nx] / m[at];
    }
    for (int32_t j = 0; j < grid->ny; j++)
        for (int32_t i = 0; i < grid->nx; i++) {
            const stencil s = stencil_at(grid, i, j);
            l.X[s.at] = (m[s.at] + m[s.east]) / 2 * ((rho[s.at] + rho[s.east]) / 2) *
                        mixing->kx[start + s.at] * dt / grid->dx[j] / grid->dx[j] *
                        ((w[s.at] + w[s.east]) / 2);
            l.Y[s.at] = (m[s.at] + m[s.north]) / 2 * ((rho[s.at] + rho[s.north]) / 2) *
                        mixing->ky[start + s.at] * dt / grid->dy / grid->dy *
                        ((w[s.at] + w[s.north]) / 2);
        }
    const float substeps = count_layer_substeps(work, l);
    for (int32_t s = work->species.first; s < work->species.end; s++)
        for (int32_t field = 0; field < fields_per_species(work); field++)
            for (int32_t n = 0; n < (int32_t)substeps; n++)
                diffuse_plane(work, l, substeps, field_of(work, s, field) + start);
    return (int32_t)substeps;
}
