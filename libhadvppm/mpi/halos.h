/* Moves planes between a rank's block, its neighbours, and the padded block that it computes on. */
#ifndef HADVPPM_MPI_HALOS_H
#define HADVPPM_MPI_HALOS_H

#include "layout.h"

enum { MOST_ARRAYS = 3 };

/* Arrays which travel in one message to each neighbour. */
typedef struct {
    const float *arrays[MOST_ARRAYS];
    size_t count, planes_each;
    bool are_padded; /* already, so that only their halos are wanted; else they are blocks */
} block_arrays;

typedef struct {
    float *outgoing, *incoming;
    MPI_Request requests[2 * MOST_NEIGHBOURS];
    block_arrays sent;
} exchange;

static inline size_t halo_cells(const layout *place) {
    return area(place->padded) - area(place->own);
}

/* The order of calls is: send, and later pad_block, await, pad_halos. `padded` receives the
 * sent arrays one after another. */
void hadvppm_mpi_send(exchange *halos, team *ranks, const layout *place, block_arrays sent);
void hadvppm_mpi_pad_block(const exchange *halos, const layout *place, float *padded);
void hadvppm_mpi_await(exchange *halos, team *ranks, const layout *place);
void hadvppm_mpi_pad_halos(const exchange *halos, const layout *place, float *padded);

/* Many MPI libraries move a message only inside MPI calls. */
void hadvppm_mpi_make_progress(exchange *halos, team *ranks, const layout *place);

void hadvppm_mpi_unpad(const layout *place, const float *padded, float *block, size_t planes);

/* A halo that reaches the domain's ring is swept there, though the ring never is. These put
 * harmless values where the undivided domain reads none. */
void hadvppm_mpi_zero_ring_wind(const layout *place, int axis, float *wind, size_t planes);
void hadvppm_mpi_fill_corners(const layout *place, float *padded, size_t planes);

#endif
