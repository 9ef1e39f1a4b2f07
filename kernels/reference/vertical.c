/* Vertical advection in plain loops, as docs/vertical_scheme.md has it. */
#include "reference/column.h"
#include "reference/parabola.h"

static void add_top_mass(const column_work *work, const column_block *block, int32_t species,
                         ptrdiff_t at, float flux) {
    if (!block->mass || !(work->in->roles[at] & TALLIED))
        return;
    const float dx = work->grid->dx[at / work->grid->nx], dy = work->grid->dy, dt = work->in->dt;
    const float map = work->grid->camx_rules ? 1 : work->grid->map_scale[at];
    flux = flux / (map * map);
    const float term =
        work->in->wide_tallies ? (float)((double)flux * dx * dy * dt) : flux * dx * dy * dt;
    block->mass[species - work->species.first][flux < 0 ? 0 : 1] += fabsf(term);
}

static column flow_at(void *scratch, const column_work *work, ptrdiff_t at) {
    const column m = column_at(scratch, work->grid, work->in->flow.depth, at);
    gather(m.e, work->in->flow.entrainment, work->grid, at);
    gather(m.d, work->in->flow.dilution, work->grid, at);
    return m;
}

/* ---- The implicit method ---- */

/* Says whether the weights have changed. */
static bool make_upwind(const column *m, int32_t face) {
    const float lo = m->e[face] < 0 ? 1 : 0, hi = 1 - lo;
    const bool changed = m->lo[face] != lo || m->hi[face] != hi;
    m->lo[face] = lo;
    m->hi[face] = hi;
    return changed;
}

static void start_weights(const column *m) {
    for (int32_t k = 0; k <= m->top; k++) {
        const bool centred = k < m->top - 1;
        m->lo[k] = centred ? m->h[k + 1] / (m->h[k + 1] + m->h[k]) : 0;
        m->hi[k] = centred ? m->h[k] / (m->h[k + 1] + m->h[k]) : 0;
        if (!centred)
            make_upwind(m, k);
    }
}

/* From c into x. */
static void solve_with_weights(const column *m, float dt, float above) {
    const float *e = m->e, *lo = m->lo, *hi = m->hi;
    for (int32_t k = 0; k <= m->top; k++) {
        const float p = dt / m->h[k];
        m->u[k] = p * hi[k] * e[k];
        if (k == 0) {
            m->b[k] = 1 + p * (m->d[k] - lo[k] * e[k]);
        } else {
            m->a[k] = p * lo[k - 1] * e[k - 1];
            m->b[k] = 1 + p * ((hi[k - 1] * e[k - 1] - lo[k] * e[k]) + m->d[k]);
        }
        m->x[k] = m->c[k];
    }
    m->x[m->top] += hi[m->top] * e[m->top] * above * dt / m->h[m->top];
    factorise(m);
    solve(m);
}

static bool turn_draining_faces(const column *m, bool camx_rules) {
    bool changed = false;
    for (int32_t k = 0; k <= m->top; k++) {
        const bool empty = !camx_rules && m->c[k] == 0;
        if (!(empty ? m->x[k] < 0 : (m->x[k] - m->c[k]) / m->c[k] <= -0.99f))
            continue;
        if (m->e[k] < 0)
            changed |= make_upwind(m, k);
        if (k > 0 && m->e[k - 1] > 0)
            changed |= make_upwind(m, k - 1);
    }
    return changed;
}

static bool turn_failed_column(const column *m) {
    bool failed = false, changed = false;
    for (int32_t k = 0; k <= m->top; k++)
        failed |= m->x[k] < 0 || !isfinite(m->x[k]);
    for (int32_t k = 0; failed && k <= m->top; k++)
        changed |= make_upwind(m, k);
    return changed;
}

static void look_for_failure(const column *m, int32_t species, failed_cell *first) {
    bool was_finite = true;
    for (int32_t k = 0; k <= m->top; k++)
        was_finite &= isfinite(m->c[k]) != 0;
    for (int32_t k = 0; k <= m->top; k++) {
        const bool failed = m->x[k] <= 0 || (was_finite && !isfinite(m->x[k]));
        keep_first_failure(first, (failed_cell){failed, m->at, species, k, m->x[k]});
    }
}

static void advect_species(const column *m, const column_work *work, const column_block *block,
                           int32_t species) {
    const float dt = work->in->dt;
    const bool camx_rules = work->grid->camx_rules;
    start_weights(m);
    for (int32_t field = 0; field < fields_per_species(work); field++) {
        gather(m->c, field_of(work, species, field), work->grid, m->at);
        const float above = above_of(work, species, field)[m->at], top_e = m->e[m->top];
        do
            solve_with_weights(m, dt, above);
        while (field == 0 &&
               (turn_draining_faces(m, camx_rules) || (!camx_rules && turn_failed_column(m))));
        scatter(field_of(work, species, field), m->x, work->grid, m->at);
        if (field > 0)
            continue;
        float flux = camx_rules ? 0 : -top_e * (top_e < 0 ? m->x[m->top] : above);
        for (int32_t k = 0; camx_rules && k <= m->top; k++)
            flux = flux - (m->x[k] - m->c[k]) * m->h[k] / dt;
        if (camx_rules)
            look_for_failure(m, species, block->failure);
        add_top_mass(work, block, species, m->at, flux);
    }
}

void hadvppm_reference_implicit(void *scratch, const column_work *work, const column_block *block) {
    for (ptrdiff_t at = block->first; at < block->end; at++) {
        if (!(work->in->roles[at] & CHANGED))
            continue;
        const column m = flow_at(scratch, work, at);
        for (int32_t s = work->species.first; s < work->species.end; s++)
            advect_species(&m, work, block, s);
    }
}

/* ---- PPM ---- */

static float slope_in(const float *h, const float *c, int32_t k) {
    const float up = h[k] + h[k + 1], dn = h[k - 1] + h[k], z = h[k] / (dn + h[k + 1]);
    const float a = c[k] - c[k - 1], b = c[k + 1] - c[k];
    const float mean = z * (h[k - 1] + dn) / up * b + z * (up + h[k + 1]) / dn * a;
    const float least = fabsf(a) < fabsf(b) ? 2 * fabsf(a) : 2 * fabsf(b);
    return a * b > 0 ? copysignf(fabsf(mean) < least ? fabsf(mean) : least, mean) : 0;
}

static float value_at_face(const column *m, int32_t k) {
    const float *h = m->h, *c = m->c;
    if (k == 0 || k == m->top - 1)
        return (h[k] * c[k + 1] + h[k + 1] * c[k]) / (h[k] + h[k + 1]);
    const float up = h[k] + h[k + 1], dn = h[k - 1] + h[k];
    const float z = 1 / (h[k - 1] + up + h[k + 2]), f = h[k] / up;
    const float M = z * h[k] * dn / (h[k] + up);
    const float N = z * h[k + 1] * (h[k + 1] + h[k + 2]) / (h[k + 1] + up);
    const float A = f + M * (2 * h[k + 1] / up) - 2 * N * f;
    return c[k] + A * (c[k + 1] - c[k]) - M * m->slope[k + 1] + N * m->slope[k];
}

/* Averages the last Y metres of layer k below its top, or else the first above its bottom. */
static float upwind_average(const column *m, int32_t k, float Y, bool upward, bool camx_rules) {
    if (k == 0 || k > m->top)
        return m->c[k];
    const parabola p = limited(m->face[k - 1], m->c[k], m->face[k], camx_rules);
    return (upward ? right_average : left_average)(p, Y / m->h[k]);
}

static float count_ppm_substeps(const column *m, const column_work *work) {
    const float dt = work->in->dt;
    float longest = dt;
    for (int32_t k = 0; k <= m->top; k++) {
        const float top = m->e[k], bottom = k > 0 ? m->e[k - 1] : 0;
        const float speed =
            (top < 0 && bottom > 0 ? bottom - top : fmaxf(fabsf(top), fabsf(bottom))) + 1e-10f;
        longest = fminf(longest, 0.9f * m->h[k] / speed);
        if (!work->grid->camx_rules && 0.9f * m->h[k] / speed < dt)
            longest = fminf(longest, 0.9f * (m->h[k] + m->d[k] * dt) / speed);
    }
    return substep_count(dt, longest);
}

/* c holds the value above the top too. The depths have had `elapsed` sub-steps of dilution. */
static void ppm_substep(const column *m, const column_work *work, float t, float elapsed) {
    const bool camx_rules = work->grid->camx_rules;
    const float *depth = work->in->flow.depth + m->at;
    for (int32_t k = 0; k <= m->top; k++)
        m->h[k] = depth[k * work->grid->plane] + m->d[k] * (elapsed * t);
    for (int32_t k = 1; k < m->top; k++)
        m->slope[k] = slope_in(m->h, m->c, k);
    for (int32_t k = 0; k < m->top; k++)
        m->face[k] = value_at_face(m, k);
    m->face[m->top] = m->c[m->top + 1];
    for (int32_t k = 0; k <= m->top; k++) {
        const float w = -m->e[k], Y = fabsf(w * t);
        m->transport[k] = w > 0   ? Y * upwind_average(m, k, Y, true, camx_rules)
                          : w < 0 ? -(Y * upwind_average(m, k + 1, Y, false, camx_rules))
                                  : 0;
    }
    for (int32_t k = 0; k <= m->top; k++) {
        const float h = m->h[k], below = k > 0 ? m->transport[k - 1] : 0;
        const float new_h = depth[k * work->grid->plane] + m->d[k] * ((elapsed + 1) * t);
        m->c[k] = (m->c[k] - (m->transport[k] - below) / h) * h / new_h;
    }
}

static void advect_field(const column *m, const column_work *work, const column_block *block,
                         float substeps, int32_t species, int32_t field) {
    const bool camx_rules = work->grid->camx_rules;
    const float dt = work->in->dt;
    float flux = 0;
    gather(m->c, field_of(work, species, field), work->grid, m->at);
    m->c[m->top + 1] = above_of(work, species, field)[m->at];
    for (int32_t n = 0; n < (int32_t)substeps; n++) {
        ppm_substep(m, work, dt / substeps, camx_rules ? 0 : (float)n);
        flux = (camx_rules ? flux : 0) + m->transport[m->top] / dt;
        if (field == 0 && (!camx_rules || n == (int32_t)substeps - 1))
            add_top_mass(work, block, species, m->at, flux);
    }
    scatter(field_of(work, species, field), m->c, work->grid, m->at);
}

void hadvppm_reference_vertical_ppm(void *scratch, const column_work *work,
                                    const column_block *block) {
    for (ptrdiff_t at = block->first; at < block->end; at++) {
        if (!(work->in->roles[at] & CHANGED))
            continue;
        const column m = flow_at(scratch, work, at);
        const float substeps = count_ppm_substeps(&m, work);
        for (int32_t s = work->species.first; s < work->species.end; s++)
            for (int32_t field = 0; field < fields_per_species(work); field++)
                advect_field(&m, work, block, substeps, s, field);
    }
}
