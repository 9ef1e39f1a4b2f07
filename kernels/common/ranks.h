/* What the MPI library lends to the core, so that one body of code transports a whole domain or a
 * rank's subdomain. Every function but unpad is collective. */
#ifndef HADVPPM_COMMON_RANKS_H
#define HADVPPM_COMMON_RANKS_H

#include "hadvppm.h"

/* The caller's planes hold the rank's block. Padded planes, which are the solver's, add halos. */
typedef struct {
    void *context;
    size_t block_cells;    /* in one plane */
    int32_t batch_species; /* 0 leaves the choice to the core */
    int32_t halo;          /* its width, which is the same on every rank */

    /* Gives every rank one status, and if that is success, the greatest of each value. */
    hadvppm_status (*agree)(void *context, hadvppm_status own, double *values, int32_t count);
    void (*sum)(void *context, double *values, int32_t count);

    void (*pad)(void *context, const float *block, float *padded, size_t planes);
    void (*exchange_halos)(void *context, float *padded, size_t planes);
    void (*unpad)(void *context, const float *padded, float *block, size_t planes);
} rank_services;

/* Where a rank's block lies in the solver's grid. */
typedef struct {
    int32_t west, south, nx, ny;
} block_place;

/* These are exported for the MPI library of the same release, and are no part of the interface. */

/* Refuses the values that a step of the padded block would. */
HADVPPM_API hadvppm_status hadvppm_check_unit_for_mpi(hadvppm_solver *solver, float *conc,
                                                      int32_t species, block_place block);
HADVPPM_API hadvppm_status hadvppm_transport_for_mpi(hadvppm_solver *solver,
                                                     const hadvppm_transport_step *step,
                                                     float *field, int32_t species,
                                                     hadvppm_budget *budget,
                                                     const rank_services *ranks);

#endif
