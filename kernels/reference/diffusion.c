/* Vertical and horizontal diffusion in plain loops, as docs/vertical.md has them. */
#include "reference/column.h"

enum { LAYER_ARRAYS = 4 };

size_t hadvppm_reference_column_scratch(const checked_grid *grid) {
    return (COLUMN_ARRAYS * ((size_t)grid->nz + 1) + LAYER_ARRAYS * grid->plane) * sizeof(float);
}

/* ---- Vertical ---- */

static void make_system(const column *m, const column_work *work, float t, float vd) {
    const float *h = m->h, *rho = m->rho;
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
    }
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
    const float substeps = in->substeps[m->at], t = in->dt / substeps;
    const float vd = velocity ? velocity[species * work->grid->plane + m->at] : 0;
    float total = 0;
    make_system(m, work, t, vd);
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

/* The cells beside one. They wrap round, which only a periodic grid makes use of. */
typedef struct {
    size_t at, west, east, south, north;
} stencil;

static stencil stencil_at(const checked_grid *grid, int32_t i, int32_t j) {
    const size_t nx = (size_t)grid->nx, row = j * nx, at = row + i;
    return (stencil){at, i > 0 ? at - 1 : row + nx - 1, i < grid->nx - 1 ? at + 1 : row,
                     j > 0 ? at - nx : at + grid->plane - nx,
                     j < grid->ny - 1 ? at + nx : (size_t)i};
}

static void diffuse_plane(const column_work *work, const float *rho, const float *X, const float *Y,
                          float *q, float *c) {
    const checked_grid *grid = work->grid;
    for (size_t at = 0; at < grid->plane; at++)
        q[at] = c[at] / rho[at];
    for (int32_t j = 0; j < grid->ny; j++)
        for (int32_t i = 0; i < grid->nx; i++) {
            const stencil s = stencil_at(grid, i, j);
            if (!(work->in->roles[s.at] & CHANGED))
                continue;
            const float east = (q[s.east] - q[s.at]) * X[s.at];
            const float west = (q[s.at] - q[s.west]) * X[s.west];
            const float north = (q[s.north] - q[s.at]) * Y[s.at];
            const float south = (q[s.at] - q[s.south]) * Y[s.south];
            c[s.at] = c[s.at] + grid->map_scale[s.at] * ((east - west) + (north - south));
        }
}

void hadvppm_reference_layer_diffusion(void *scratch, const column_work *work, int32_t layer) {
    const checked_grid *grid = work->grid;
    const hadvppm_mixing *mixing = &work->in->mixing;
    const size_t start = layer * grid->plane;
    const float *m = grid->map_scale, dt = work->in->dt;
    float *rho = scratch, *X = rho + grid->plane, *Y = X + grid->plane, *q = Y + grid->plane;
    for (size_t at = 0; at < grid->plane; at++)
        rho[at] = mixing->pressure[start + at] / mixing->temperature[start + at];
    for (int32_t j = 0; j < grid->ny; j++)
        for (int32_t i = 0; i < grid->nx; i++) {
            const stencil s = stencil_at(grid, i, j);
            X[s.at] = (m[s.at] + m[s.east]) / 2 * ((rho[s.at] + rho[s.east]) / 2) *
                      mixing->kx[start + s.at] * dt / grid->dx[j] / grid->dx[j];
            Y[s.at] = (m[s.at] + m[s.north]) / 2 * ((rho[s.at] + rho[s.north]) / 2) *
                      mixing->ky[start + s.at] * dt / grid->dy / grid->dy;
        }
    for (int32_t s = work->species.first; s < work->species.end; s++)
        for (int32_t field = 0; field < fields_per_species(work); field++)
            diffuse_plane(work, rho, X, Y, q, field_of(work, s, field) + start);
}
