/* What a sweep takes from the grid and the flow (docs/scheme.md). No formula here may be tidied. */
#ifndef HADVPPM_SCHEMES_GEOMETRY_H
#define HADVPPM_SCHEMES_GEOMETRY_H

#include "lanes/lanes.h"

KERNEL_INLINE lanes courant(lanes wind, lanes dt, lanes size) { return wind * dt / size; }

KERNEL_INLINE lanes x_face_area(lanes dy, lanes depth, lanes next_depth, lanes map,
                                lanes next_map) {
    return dy * (depth + next_depth) / (map + next_map);
}

KERNEL_INLINE lanes y_face_area(lanes dx, lanes next_dx, lanes depth, lanes next_depth, lanes map,
                                lanes next_map) {
    return (dx * depth + next_dx * next_depth) / (map + next_map);
}

/* width is the cell's size across the sweep. */
KERNEL_INLINE lanes inverse_area(lanes width, lanes depth, lanes map) {
    return map * map / (width * depth);
}

/* Positive along the line's direction. map is the scale of the inner cell beside the face. */
KERNEL_INLINE lanes boundary_term(lanes transport, lanes size, lanes map, int map_power) {
    const lanes term = transport * size;
    if (map_power == 2)
        return term * (map * map);
    if (map_power == 1)
        return term * map;
    return term;
}

#endif
