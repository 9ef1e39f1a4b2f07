/* A solver's ranks, and how they come to agree on success or on one failure. */
#ifndef HADVPPM_MPI_TEAM_H
#define HADVPPM_MPI_TEAM_H

#include "common/status.h"

#include <hadvppm_mpi.h>

#define BAD_ARGUMENT(...) hadvppm_fail(HADVPPM_BAD_ARGUMENT, __VA_ARGS__)

/* For a call into libhadvppm, whose message becomes this library's. */
hadvppm_status hadvppm_mpi_with_message(hadvppm_status status);

typedef struct {
    MPI_Comm comm;
    int rank, size;
    int mpi_error; /* the first; MPI gives one back only if the host's error handler does */
} team;

static inline void note_mpi(team *ranks, int error) {
    if (ranks->mpi_error == MPI_SUCCESS)
        ranks->mpi_error = error;
}

int hadvppm_mpi_is_running(void);
hadvppm_status hadvppm_mpi_join(team *ranks, MPI_Comm comm);
void hadvppm_mpi_leave(team *ranks);

/* Every rank gets one status and message: those of a rank that failed, if any did. */
hadvppm_status hadvppm_mpi_agree(team *ranks, hadvppm_status own);

typedef struct {
    const char *name;
    int64_t value;
} setting;

enum { MOST_SETTINGS = 10 };

/* As hadvppm_mpi_agree, and then refuses if ranks differ in any of the settings. */
hadvppm_status hadvppm_mpi_agree_on(team *ranks, hadvppm_status own, const setting *settings,
                                    size_t count);

/* Gives every rank the same sums. */
void hadvppm_mpi_sum(team *ranks, double *values, int count);

/* Floats are compared by their bits, so that a NaN sets off no trap. */
int32_t hadvppm_mpi_bits(float value);

#endif
