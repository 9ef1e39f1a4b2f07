/* One column at a time, as docs/vertical_scheme.md has it: what the plain loops share. */
#ifndef HADVPPM_REFERENCE_COLUMN_H
#define HADVPPM_REFERENCE_COLUMN_H

#include "reference/kernels.h"

#include <math.h>

/* Each array has a value for each layer, and one to spare. */
typedef struct {
    ptrdiff_t at;
    int32_t top;
    float *h, *c, *x;
    float *a, *b, *u, *g, *pivot;
    float *e, *d, *lo, *hi;          /* advection */
    float *slope, *face, *transport; /* PPM */
    float *rho;                      /* diffusion */
} column;

enum { COLUMN_ARRAYS = 16 };

static inline void gather(float *to, const float *field, const checked_grid *grid, ptrdiff_t at) {
    for (int32_t k = 0; k < grid->nz; k++)
        to[k] = field[k * grid->plane + at];
}

static inline void scatter(float *field, const float *from, const checked_grid *grid,
                           ptrdiff_t at) {
    for (int32_t k = 0; k < grid->nz; k++)
        field[k * grid->plane + at] = from[k];
}

static inline column column_at(float *scratch, const checked_grid *grid, const float *depth,
                               ptrdiff_t at) {
    column m = {.at = at, .top = grid->nz - 1};
    float **arrays[COLUMN_ARRAYS] = {&m.h,     &m.c,     &m.x,         &m.a,  &m.b,  &m.u,
                                     &m.g,     &m.pivot, &m.e,         &m.d,  &m.lo, &m.hi,
                                     &m.slope, &m.face,  &m.transport, &m.rho};
    for (size_t n = 0; n < COLUMN_ARRAYS; n++)
        *arrays[n] = scratch + n * ((size_t)grid->nz + 1);
    gather(m.h, depth, grid, at);
    return m;
}

/* No sub-step is longer than `longest`, but for CAMx's slack of 0.1%. */
static inline float substep_count(float dt, float longest) {
    return truncf(0.999f * dt / longest) + 1;
}

static inline void factorise(const column *m) {
    m->pivot[0] = m->b[0];
    for (int32_t k = 1; k <= m->top; k++) {
        m->g[k - 1] = m->u[k - 1] / m->pivot[k - 1];
        m->pivot[k] = m->g[k - 1] * m->a[k] + m->b[k];
    }
}

/* This ends the Thomas algorithm. x holds the right-hand side, and then the solution. */
static inline void solve(const column *m) {
    m->x[0] = m->x[0] / m->pivot[0];
    for (int32_t k = 1; k <= m->top; k++)
        m->x[k] = (m->x[k] - m->x[k - 1] * m->a[k]) / m->pivot[k];
    for (int32_t k = m->top - 1; k >= 0; k--)
        m->x[k] = m->x[k + 1] * m->g[k] + m->x[k];
}

#endif
