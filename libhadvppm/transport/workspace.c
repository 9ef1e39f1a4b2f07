/* A call's scratch, and all that follows from the grid alone. */
#include "transport.h"

#include "cpu/arena.h"

#define TAKE_ARRAY(from, array, count)                                                             \
    ((array) = (void *)take(from, (ptrdiff_t)((count) * sizeof *(array) / sizeof(float))))

/* The outermost line of a halo acts as a boundary ring, since nothing beyond it is known. */
static index_range inner_lines(const checked_grid *grid, int axis) {
    const int32_t cells = axis == X_AXIS ? grid->nx : grid->ny, rim = !grid->periodic[axis];
    return (index_range){rim, cells - rim};
}

static size_t length_of(index_range range) { return (size_t)(range.end - range.first); }

static void take_air(transport_call *call, arena *from) {
    air_flow *air = &call->air;
    const size_t plane = air->grid->plane, cells = plane * air->grid->nz;
    TAKE_ARRAY(from, air->roles, plane);
    TAKE_ARRAY(from, air->area, plane);
    TAKE_ARRAY(from, air->cells_per_metre[X_AXIS], plane);
    TAKE_ARRAY(from, air->cells_per_metre[Y_AXIS], plane);
    TAKE_ARRAY(from, air->mass[START], cells);
    air->mass[END] = call->steady ? air->mass[START] : take(from, (ptrdiff_t)cells);
    for (int axis = 0; axis < SPACE_AXES; axis++) {
        float **flux = air->flux[axis];
        TAKE_ARRAY(from, flux[START], cells);
        flux[END] = call->steady ? flux[START] : take(from, (ptrdiff_t)cells);
        TAKE_ARRAY(from, air->before[axis], cells);
        TAKE_ARRAY(from, air->wind[axis], cells);
        TAKE_ARRAY(from, air->gain[axis], cells);
    }
}

static void take_all(transport_call *call, arena *from) {
    const checked_grid *grid = call->air.grid;
    const size_t plane = grid->plane, cells = plane * grid->nz;
    const size_t species = (size_t)call->batch_capacity, planes = species * grid->nz;
    take_air(call, from);
    TAKE_ARRAY(from, call->checked_roles, plane);
    TAKE_ARRAY(from, call->ones, plane);
    TAKE_ARRAY(from, call->single_substep, plane);
    TAKE_ARRAY(from, call->load, cells);
    TAKE_ARRAY(from, call->ranges, planes);
    TAKE_ARRAY(from, call->ring, call->ring_cells);
    TAKE_ARRAY(from, call->kept_ring, planes * call->ring_cells);
    TAKE_ARRAY(from, call->above, species * plane);
    TAKE_ARRAY(from, call->sides, planes);
    TAKE_ARRAY(from, call->blocks, (size_t)blocks_in(grid));
    if (!call->ranks)
        return;
    for (int n = 0; n < PADDED_INPUTS; n++)
        TAKE_ARRAY(from, call->padded_inputs[n], cells);
    TAKE_ARRAY(from, call->padded_field, species * cells);
    TAKE_ARRAY(from, call->padded_above, species * plane);
    TAKE_ARRAY(from, call->padded_velocity, species * plane);
}

/* A line's part in each role. A column has the roles that both its row and its place in it have. */
static int32_t roles_along(const checked_grid *grid, int axis, int32_t index) {
    const bool in_x = axis == X_AXIS;
    const index_range inner = inner_lines(grid, axis);
    const int32_t open = in_x ? EAST_FACE_READ : NORTH_FACE_READ;
    const int32_t mixes = in_x ? EAST_FACE_MIXES : NORTH_FACE_MIXES;
    if (!in_range(inner, index))
        return index == 0 ? open : 0;
    const bool next_is_inner = grid->periodic[axis] || index + 1 < inner.end;
    const bool owned = in_range(in_x ? grid->owned_columns : grid->owned_rows, index);
    return (CHANGED | TALLIED | EAST_FACE_READ | NORTH_FACE_READ | EAST_FACE_MIXES |
            NORTH_FACE_MIXES) &
           ~(next_is_inner ? 0 : mixes) & ~(owned ? 0 : TALLIED);
}

static bool is_halo(const checked_grid *grid, index_range owned, int low_side, int32_t index) {
    return index < owned.first ? !grid->at_edge[low_side]
                               : index >= owned.end && !grid->at_edge[low_side + 1];
}

static void describe_columns(transport_call *call) {
    const air_flow *air = &call->air;
    const checked_grid *grid = air->grid;
    size_t at = 0, *ring = call->ring;
    for (int32_t j = 0; j < grid->ny; j++) {
        const int32_t in_y = roles_along(grid, Y_AXIS, j);
        const bool halo_row = is_halo(grid, grid->owned_rows, SOUTH, j);
        for (int32_t i = 0; i < grid->nx; i++, at++) {
            const int32_t in_x = roles_along(grid, X_AXIS, i);
            const int32_t roles = (in_x & in_y) | ((in_x | in_y) & CHANGED ? AIR_READ : 0);
            air->roles[at] = roles;
            call->checked_roles[at] =
                halo_row || is_halo(grid, grid->owned_columns, WEST, i) ? 0 : roles;
            air->cells_per_metre[X_AXIS][at] = grid->map_scale[at] / grid->dx[j];
            air->cells_per_metre[Y_AXIS][at] = grid->map_scale[at] / grid->dy;
            call->ones[at] = 1;
            call->single_substep[at] = roles & CHANGED ? 1 : 0;
            if (!(roles & CHANGED))
                *ring++ = at;
        }
    }
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

hadvppm_status hadvppm_reserve_transport(transport_call *call) {
    const checked_grid *grid = call->air.grid;
    checked_grid *unit = &call->unit_grid;
    *unit = *grid;
    unit->swept_columns = inner_lines(grid, X_AXIS);
    unit->swept_rows = inner_lines(grid, Y_AXIS);
    unit->dy = 1;
    unit->mass_map_power = 0;
    unit->camx_rules = true; /* the bare kernels, whatever the solver's rules add to them */
    call->ring_cells = grid->plane - length_of(unit->swept_columns) * length_of(unit->swept_rows);

    int32_t capacity = call->ranks ? call->ranks->batch_species : 0;
    capacity = capacity > 0 && capacity < MOST_BATCH_SPECIES ? capacity : MOST_BATCH_SPECIES;
    call->batch_capacity = call->given.count < capacity ? call->given.count : capacity;
    call->batch_capacity += call->batch_capacity == 0;

    const kernel_table *kernels = &call->cpu->kernels;
    arena counter = {0};
    take_all(call, &counter);
    RETURN_ON_FAILURE(
        hadvppm_reserve_scratch(call->cpu,
                                larger(kernels->transport.scratch_bytes(unit),
                                       larger(kernels->horizontal.scratch_bytes(unit, 0),
                                              kernels->columns.scratch_bytes(unit))),
                                (size_t)counter.used * sizeof(float)));
    take_all(call, &(arena){call->cpu->tallies, 0});
    unit->dx = unit->map_scale = call->ones;
    describe_columns(call);
    return HADVPPM_OK;
}
