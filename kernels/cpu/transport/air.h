/* The air's mass, and its fluxes, layer by layer. See loops.h for how this is compiled. */
#ifndef HADVPPM_CPU_TRANSPORT_AIR_H
#define HADVPPM_CPU_TRANSPORT_AIR_H

#include "cpu/transport/planes.h"

#include <math.h>

static void load_mass(const air_flow *air, int time, ptrdiff_t offset) {
    const ptrdiff_t cells = (ptrdiff_t)air->grid->plane;
    const float *density = air->weather[time].density + offset, scale = air->density_scale;
    const float *depth = air->weather[time].depth + offset, *area = air->area;
    const int32_t *roles = air->roles;
    float *mass = air->mass[time] + offset;
    /* A corner's weather is not read. It gets a mass of 1, which keeps the arithmetic finite. */
    FOR_CELLS(i, cells)
        mass[i] = if_role(roles[i], AIR_READ, density[i] * scale * (depth[i] * area[i])) +
                  if_role(~roles[i], AIR_READ, 1);
}

static void load_flux(float *scratch, const air_flow *air, int time, int axis, ptrdiff_t offset) {
    const checked_grid *grid = air->grid;
    const ptrdiff_t cells = (ptrdiff_t)grid->plane;
    const float *wind = (axis == X_AXIS ? air->weather[time].u : air->weather[time].v) + offset;
    const float *mass = air->mass[time] + offset, *cells_per_metre = air->cells_per_metre[axis];
    const int32_t *roles = air->roles, open = axis == X_AXIS ? EAST_FACE_READ : NORTH_FACE_READ;
    float *per_metre = scratch_plane(scratch, grid, 0), *next = scratch_plane(scratch, grid, 1);
    float *flux = air->flux[axis][time] + offset;
    const float half_dt = 0.5f * air->dt;
    FOR_CELLS(i, cells)
        per_metre[i] = mass[i] * cells_per_metre[i];
    copy_following(next, per_metre, grid, axis);
    FOR_CELLS(i, cells)
        flux[i] = if_role(roles[i], open, wind[i] * half_dt * (per_metre[i] + next[i]));
}

/* The air that a cell must lose vertically, to end with the mass that the weather gives it. */
static void load_surplus(float *scratch, const air_flow *air, int time, ptrdiff_t offset) {
    const checked_grid *grid = air->grid;
    const ptrdiff_t cells = (ptrdiff_t)grid->plane;
    const float *east = air->flux[X_AXIS][time] + offset, *north = air->flux[Y_AXIS][time] + offset;
    const float *first = air->mass[START] + offset, *last = air->mass[END] + offset;
    const int32_t *roles = air->roles;
    float *west = scratch_plane(scratch, grid, 0), *south = scratch_plane(scratch, grid, 1);
    float *surplus = air->flux[Z_AXIS][time] + offset;
    copy_preceding(west, east, grid, X_AXIS);
    copy_preceding(south, north, grid, Y_AXIS);
    FOR_CELLS(i, cells) {
        const double outflow = ((double)east[i] - west[i]) + ((double)north[i] - south[i]);
        surplus[i] = if_role(roles[i], CHANGED, (float)((double)first[i] - last[i] - outflow));
    }
}

static void load_air_layer(float *scratch, const air_flow *air, int32_t layer) {
    const ptrdiff_t offset = layer * (ptrdiff_t)air->grid->plane;
    const int times = air->mass[END] == air->mass[START] ? 1 : TIMES;
    for (int time = 0; time < times; time++)
        load_mass(air, time, offset);
    for (int time = 0; time < times; time++) {
        load_flux(scratch, air, time, X_AXIS, offset);
        load_flux(scratch, air, time, Y_AXIS, offset);
        load_surplus(scratch, air, time, offset);
    }
}

/* The planes of one sweep of one layer. high and low are the air that crosses a cell's faces. */
typedef struct {
    ptrdiff_t cells;
    const float *before;
    float *next_before, *high, *low, *wind;
} air_sweep;

static void find_moved(float *moved, const air_flow *air, int axis, substep_index step,
                       int32_t layer) {
    const ptrdiff_t cells = (ptrdiff_t)air->grid->plane;
    const moment flux = moment_of(air->flux[axis][START], air->flux[axis][END], layer * cells,
                                  (float)step.number + 0.5f, step.count);
    const float count = (float)step.count;
    FOR_CELLS(i, cells)
        moved[i] = value_at(flux, i) / count;
}

/* NaN comes only from a sub-step that is far too long, and counts as the greatest load. */
KERNEL_INLINE float raised(float most, float load) { return greater_of(load < 2 ? load : 2, most); }

/* A face may take at most 7/8 of its upwind cell's contents, which keeps the field monotone. */
static void raise_horizontal_load(air_sweep s, float *load) {
    FOR_CELLS(i, s.cells) {
        const float here = s.before[i], next = s.next_before[i], wind = s.wind[i];
        const float ratio = 0.5f * (here + next) / (wind > 0 ? here : next);
        load[i] = raised(load[i], fabsf(wind) * greater_of(2, (14.0f / 3) * ratio - 8.0f / 3));
    }
}

/* The rule by which vertical PPM takes one sub-step. Air that leaves by both faces has both speeds.
 */
static void raise_vertical_load(air_sweep s, float *load) {
    FOR_CELLS(i, s.cells) {
        const float high = s.high[i], low = s.low[i];
        const float speed = greater_of(high - low, greater_of(fabsf(high), fabsf(low)));
        load[i] = raised(load[i], (speed + 1e-10f) / (0.9f * s.before[i]));
    }
}

static void plan_horizontal_sweep(air_sweep s, const checked_grid *grid, int axis, float *load) {
    copy_preceding(s.low, s.high, grid, axis);
    copy_following(s.next_before, s.before, grid, axis);
    FOR_CELLS(i, s.cells)
        s.wind[i] = s.high[i] / (0.5f * (s.before[i] + s.next_before[i]));
    if (load)
        raise_horizontal_load(s, load);
}

/* The kernel's wind is the entrainment, which is positive downward. */
static void plan_vertical_sweep(air_sweep s, const air_flow *air, substep_index step, int32_t layer,
                                float *load) {
    if (layer > 0)
        find_moved(s.low, air, Z_AXIS, step, layer - 1);
    else
        memset(s.low, 0, (size_t)s.cells * sizeof *s.low);
    FOR_CELLS(i, s.cells)
        s.wind[i] = -s.high[i];
    if (load)
        raise_vertical_load(s, load);
}

/* No sweep may take more than half of a cell's air. */
static void follow_air(air_sweep s, const int32_t *roles, float *after, float *gain, float *load) {
    FOR_CELLS(i, s.cells) {
        const float outflow = if_role(roles[i], CHANGED, s.high[i] - s.low[i]);
        after[i] = s.before[i] - outflow;
        gain[i] = outflow / after[i];
    }
    if (load)
        FOR_CELLS(i, s.cells)
            load[i] = raised(load[i], 2 - 2 * after[i] / s.before[i]);
}

static void plan_air_layer(float *scratch, const air_flow *air, substep_index step, int32_t layer,
                           float *load) {
    const checked_grid *grid = air->grid;
    const ptrdiff_t cells = (ptrdiff_t)grid->plane, offset = layer * cells;
    const moment mass =
        moment_of(air->mass[START], air->mass[END], offset, (float)step.number, step.count);
    float *before = air->before[axis_of_sweep(step, 0)] + offset;
    FOR_CELLS(i, cells)
        before[i] = value_at(mass, i);
    for (int n = 0; n < SPACE_AXES; n++) {
        const int axis = axis_of_sweep(step, n);
        const air_sweep s = {.cells = cells,
                             .before = before,
                             .next_before = scratch_plane(scratch, grid, 0),
                             .high = scratch_plane(scratch, grid, 1),
                             .low = scratch_plane(scratch, grid, 2),
                             .wind = air->wind[axis] + offset};
        find_moved(s.high, air, axis, step, layer);
        if (axis == Z_AXIS)
            plan_vertical_sweep(s, air, step, layer, load);
        else
            plan_horizontal_sweep(s, grid, axis, load);
        before =
            n + 1 < SPACE_AXES ? air->before[axis_of_sweep(step, n + 1)] + offset : s.next_before;
        follow_air(s, air->roles, before, air->gain[axis] + offset, load);
    }
}

#endif
