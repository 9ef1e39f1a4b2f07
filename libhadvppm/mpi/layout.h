/* Where a rank's block lies among the others, and which cells go to and from each neighbour. */
#ifndef HADVPPM_MPI_LAYOUT_H
#define HADVPPM_MPI_LAYOUT_H

#include "common/sweep_order.h"
#include "team.h"

#include <stdbool.h>

enum { X = X_AXIS, Y = Y_AXIS, MOST_NEIGHBOURS = 8 };

/* The 3 x 3 blocks round a rank's own, row by row. */
enum { DIRECTIONS = 9 };
static inline int opposite(int direction) { return DIRECTIONS - 1 - direction; }

typedef struct {
    int32_t first[AXES], cells[AXES];
} rectangle;

static inline size_t area(rectangle r) { return (size_t)r.cells[X] * (size_t)r.cells[Y]; }

typedef struct {
    int rank;           /* on a periodic domain, one rank may lie in several directions */
    int direction;      /* below DIRECTIONS */
    rectangle sent;     /* within the block */
    rectangle received; /* within the padded block; it has the same shape */
} neighbour;

typedef struct {
    int32_t domain[AXES];
    bool periodic[AXES];
    rectangle padded; /* the block with its halos, within the domain or past a periodic side */
    rectangle own;    /* the block, within the padded block */
    neighbour neighbours[MOST_NEIGHBOURS];
    int neighbour_count;
} layout;

/* A block with no neighbours is the whole domain, and is stepped where it lies. */
static inline bool has_halos(const layout *place) { return place->neighbour_count > 0; }

/* A block that spans a periodic axis has no halos on it: its own solver joins the ends. */
static inline bool wraps_itself(const layout *place, int axis) {
    return place->periodic[axis] && place->own.cells[axis] == place->domain[axis];
}

/* Reads the caller's block, and checks what it says of the domain. */
hadvppm_status hadvppm_mpi_read_block(hadvppm_mpi_block *ours, const hadvppm_mpi_block *block);
hadvppm_status hadvppm_mpi_check_place(const hadvppm_mpi_block *block);

/* Blocks that pass this on every rank form rows and columns, and do not overlap. */
hadvppm_status hadvppm_mpi_check_arrangement(const rectangle *blocks, int ranks, int rank);

/* From every rank's block, once they have passed the checks above. */
hadvppm_status hadvppm_mpi_lay_out(layout *made, const hadvppm_mpi_block *block,
                                   const rectangle *blocks, int ranks, int rank);

#endif
