/* The face values near a line's ends, where the stencil does not fit. */
#ifndef HADVPPM_SCHEMES_LINE_ENDS_H
#define HADVPPM_SCHEMES_LINE_ENDS_H

#include "common/inline.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* This many faces at each end follow the rule below. */
enum { END_FACES = 2 };

/* A face is placed by how many others lie before and after it. Outside the line, one is -1. */
KERNEL_INLINE bool is_end_face(int32_t before, int32_t after) {
    return before < END_FACES || after < END_FACES;
}

/* For the face between c and next_c, which may be floats or lanes. NaN marks the outer face of a
 * boundary cell, and makes that cell flat. */
#define END_FACE_VALUE(before, after, c, next_c)                                                   \
    ((before) < 0 || (after) < 0 ? NAN - (c)                                                       \
     : (before) == 0             ? (next_c)                                                        \
     : (after) == 0              ? (c)                                                             \
                                 : ((next_c) + (c)) * 0.5f)

#endif
