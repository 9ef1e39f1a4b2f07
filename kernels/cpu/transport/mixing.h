/* Diffusion of mixing ratios, and deposition. See loops.h for how this is compiled.
 *
 * CAMx's form of diffusion works on concentrations, and lets a uniform mixing ratio drift. Here
 * every operation moves a value part of the way towards another, so a uniform field keeps its bits
 * and no extremum grows, however strong the mixing is. */
#ifndef HADVPPM_CPU_TRANSPORT_MIXING_H
#define HADVPPM_CPU_TRANSPORT_MIXING_H

#include "common/column_kernels.h"
#include "cpu/transport/planes.h"

/* Mixing follows a sub-step's sweeps, so it has the air of the sub-step's end. */
KERNEL_INLINE moment end_of(substep_index step, const float *start, const float *end,
                            ptrdiff_t offset) {
    return moment_of(start, end, offset, (float)step.number + 1, step.count);
}

/* ---- Vertical: backward Euler, by the Thomas algorithm from the top ----
 *
 * On the way down, the layers above a face act as one body of air, and pull the layer below it
 * towards their value. On the way up, each layer is pulled towards the result below it. Only the
 * lowest equation depends on the species, so all species share the weights. */

typedef struct {
    float down[LARGEST_BLOCK], up[LARGEST_BLOCK]; /* the weights of a layer's top face */
} face_pulls;

typedef struct {
    ptrdiff_t first, count;
    face_pulls *faces;
    float body[LARGEST_BLOCK]; /* the air that acts with the lowest layer, its own included */
    float per_velocity[LARGEST_BLOCK]; /* the air that 1 m/s clears in a step */
} column_mixing;

/* So much air mixes completely, as more would. */
KERNEL_INLINE float capped(float air) { return air < 1e30f ? air : 1e30f; }

static void factorise_mixing(column_mixing *m, const air_flow *air, substep_index step, float t) {
    const ptrdiff_t plane = (ptrdiff_t)air->grid->plane, top = air->grid->nz - 1;
    const moment mass = end_of(step, air->mass[START], air->mass[END], m->first);
    const moment depth = end_of(step, air->weather[START].depth, air->weather[END].depth, m->first);
    const float *kz = air->diffusivity[Z_AXIS];
    const int32_t *roles = air->roles + m->first;
    FOR_CELLS(i, m->count) {
        m->body[i] = value_at(mass, (kz ? top * plane : 0) + i);
        m->per_velocity[i] = t * value_at(mass, i) / value_at(depth, i);
    }
    for (ptrdiff_t k = top - 1; kz && k >= 0; k--) {
        face_pulls *face = m->faces + k;
        const float *diffusivity = kz + k * plane + m->first;
        FOR_CELLS(i, m->count) {
            const ptrdiff_t low = k * plane + i, high = low + plane;
            const float h = value_at(depth, low), next_h = value_at(depth, high);
            const float own = value_at(mass, low), next = value_at(mass, high);
            const float air_per_step =
                t * diffusivity[i] * (own / h + next / next_h) / (h + next_h);
            const float exchanged = if_role(roles[i], CHANGED, capped(air_per_step));
            face->up[i] = exchanged / (m->body[i] + exchanged);
            const float pulling = m->body[i] * face->up[i];
            m->body[i] = own + pulling;
            face->down[i] = pulling / m->body[i];
        }
    }
}

KERNEL_INLINE void pull(float *q, const float *towards, const float *weight, ptrdiff_t count) {
    FOR_CELLS(i, count)
        q[i] += weight[i] * (towards[i] - q[i]);
}

/* Adds to lost. */
KERNEL_INLINE void deposit(const column_mixing *m, const int32_t *roles, const float *velocity,
                           float *q, float *lost) {
    FOR_CELLS(i, m->count) {
        const float cleared = if_role(roles[i], CHANGED, capped(velocity[i] * m->per_velocity[i]));
        const float drop = q[i] * (cleared / (m->body[i] + cleared));
        q[i] -= drop;
        lost[i] += if_role(roles[i], TALLIED, drop * m->body[i]);
    }
}

/* In an order that no instruction set changes. */
KERNEL_INLINE double sum_of_block(const float *values) {
    enum { PARTS = 8 };
    double parts[PARTS] = {0}, sum = 0;
    for (int i = 0; i < LARGEST_BLOCK; i += PARTS)
        for (int n = 0; n < PARTS; n++)
            parts[n] += values[i + n];
    for (int n = 0; n < PARTS; n++)
        sum += parts[n];
    return sum;
}

static void mix_columns(float *scratch, const air_flow *air, substep_index step, int32_t steps,
                        const species_batch *batch, ptrdiff_t first, ptrdiff_t end,
                        double *deposited) {
    const ptrdiff_t plane = (ptrdiff_t)air->grid->plane, layers = air->grid->nz;
    const ptrdiff_t faces = air->diffusivity[Z_AXIS] ? layers - 1 : 0, count = end - first;
    const float *velocity = batch->deposition_velocity;
    column_mixing m = {first, count, .faces = (face_pulls *)scratch};
    factorise_mixing(&m, air, step, air->dt / (float)step.count / (float)steps);
    for (ptrdiff_t s = 0; s < batch->count; s++) {
        float *q = batch->field + s * layers * plane + first, lost[LARGEST_BLOCK] = {0};
        for (int32_t n = 0; n < steps; n++) {
            for (ptrdiff_t k = faces - 1; k >= 0; k--)
                pull(q + k * plane, q + (k + 1) * plane, m.faces[k].down, count);
            if (velocity)
                deposit(&m, air->roles + first, velocity + s * plane + first, q, lost);
            for (ptrdiff_t k = 0; k < faces; k++)
                pull(q + (k + 1) * plane, q + k * plane, m.faces[k].up, count);
        }
        if (velocity)
            deposited[s] += sum_of_block(lost);
    }
}

/* ---- Horizontal: forward Euler ---- */

/* The fraction of a cell's air that it exchanges through a face is face[i] * per_mass[i]. */
typedef struct {
    float *east, *north, *per_mass;
} layer_mixing;

enum { OLD_VALUES = 3, SPARE_PLANE, TRANSPORT_PLANES };

/* Also fills the row before north's first, with its last. */
static layer_mixing load_layer_mixing(float *scratch, const air_flow *air, moment now, float t,
                                      ptrdiff_t offset) {
    const checked_grid *grid = air->grid;
    const ptrdiff_t cells = (ptrdiff_t)grid->plane, nx = grid->nx;
    const int32_t *roles = air->roles;
    const layer_mixing m = {scratch_plane(scratch, grid, X_AXIS),
                            scratch_plane(scratch, grid, Y_AXIS),
                            scratch_plane(scratch, grid, AXES)};
    float *mass = m.per_mass, *next_mass = scratch_plane(scratch, grid, OLD_VALUES);
    float *next_scale = scratch_plane(scratch, grid, SPARE_PLANE);
    FOR_CELLS(i, cells)
        mass[i] = value_at(now, i);
    for (int axis = 0; axis < AXES; axis++) {
        float *face = axis == X_AXIS ? m.east : m.north;
        if (!air->diffusivity[axis]) {
            memset(face, 0, grid->plane * sizeof *face);
            continue;
        }
        const float *k = air->diffusivity[axis] + offset, *scale = air->cells_per_metre[axis];
        const int32_t mixes = axis == X_AXIS ? EAST_FACE_MIXES : NORTH_FACE_MIXES;
        copy_following(next_mass, mass, grid, axis);
        copy_following(next_scale, scale, grid, axis);
        FOR_CELLS(i, cells) {
            const float mean = 0.5f * (scale[i] + next_scale[i]);
            face[i] =
                if_role(roles[i], mixes, t * k[i] * mean * mean * 0.5f * (mass[i] + next_mass[i]));
        }
    }
    FOR_CELLS(i, cells)
        mass[i] = 1 / mass[i];
    m.east[-1] = 0;
    memcpy(m.north - nx, m.north + cells - nx, (size_t)nx * sizeof *m.north);
    return m;
}

static void find_exchange(float *scratch, const air_flow *air, int32_t layer, float *load) {
    const checked_grid *grid = air->grid;
    const ptrdiff_t cells = (ptrdiff_t)grid->plane, nx = grid->nx, offset = layer * cells;
    float *west = scratch_plane(scratch, grid, SPARE_PLANE);
    for (int time = 0; time < TIMES; time++) {
        const moment now = moment_of(air->mass[START], air->mass[END], offset, (float)time, 1);
        const layer_mixing m = load_layer_mixing(scratch, air, now, air->dt, offset);
        copy_preceding(west, m.east, grid, X_AXIS);
        FOR_CELLS(i, cells)
            load[i] = greater_of(
                (m.east[i] + west[i] + m.north[i] + m.north[i - nx]) * m.per_mass[i], load[i]);
    }
}

KERNEL_INLINE float mixed(layer_mixing m, const float *q, ptrdiff_t i, ptrdiff_t west,
                          ptrdiff_t east, ptrdiff_t nx) {
    const float in_x = m.east[i] * (q[east] - q[i]) - m.east[west] * (q[i] - q[west]);
    const float in_y = m.north[i] * (q[i + nx] - q[i]) - m.north[i - nx] * (q[i] - q[i - nx]);
    return greater_of(q[i] + (in_x + in_y) * m.per_mass[i], 0); /* subnormals round coarsely */
}

static void mix_layer(float *scratch, const air_flow *air, substep_index step,
                      const species_batch *batch, int32_t layer) {
    const checked_grid *grid = air->grid;
    const ptrdiff_t cells = (ptrdiff_t)grid->plane, nx = grid->nx, offset = layer * cells;
    const moment now = end_of(step, air->mass[START], air->mass[END], offset);
    const layer_mixing m =
        load_layer_mixing(scratch, air, now, air->dt / (float)step.count, offset);
    float *old = scratch_plane(scratch, grid, OLD_VALUES);
    for (ptrdiff_t s = 0; s < batch->count; s++) {
        float *q = batch->field + s * grid->nz * cells + offset;
        memcpy(old, q, grid->plane * sizeof *q);
        memcpy(old - nx, q + cells - nx, (size_t)nx * sizeof *q);
        memcpy(old + cells, q, (size_t)nx * sizeof *q);
        FOR_CELLS(i, cells)
            q[i] = mixed(m, old, i, i - 1, i + 1, nx);
        for (ptrdiff_t row = 0; grid->periodic[X_AXIS] && row < cells; row += nx) {
            const ptrdiff_t last = row + nx - 1;
            q[row] = mixed(m, old, row, last, row + 1, nx);
            q[last] = mixed(m, old, last, last - 1, row, nx);
        }
    }
}

#endif
