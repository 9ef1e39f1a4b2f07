#include "team.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

const char *hadvppm_mpi_last_error(void) { return hadvppm_message(); }

hadvppm_status hadvppm_mpi_with_message(hadvppm_status status) {
    if (status == HADVPPM_OK)
        return status;
    /* Linked statically, the two libraries share one message. */
    char copy[LONGEST_MESSAGE];
    (void)snprintf(copy, sizeof copy, "%s", hadvppm_last_error());
    return hadvppm_fail(status, "%s", copy);
}

int hadvppm_mpi_is_running(void) {
    int started = 0, ended = 1;
    return MPI_Initialized(&started) == MPI_SUCCESS && MPI_Finalized(&ended) == MPI_SUCCESS &&
           started && !ended;
}

static hadvppm_status mpi_failure(int error) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    (void)MPI_Error_string(error, text, &length);
    return hadvppm_fail(HADVPPM_DEVICE_ERROR, "MPI failed: %s", text);
}

hadvppm_status hadvppm_mpi_join(team *ranks, MPI_Comm comm) {
    *ranks = (team){.comm = MPI_COMM_NULL, .mpi_error = MPI_SUCCESS};
    if (!hadvppm_mpi_is_running())
        return BAD_ARGUMENT("MPI is not running; call this between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return BAD_ARGUMENT("the communicator is MPI_COMM_NULL");
    int inter = 0;
    note_mpi(ranks, MPI_Comm_test_inter(comm, &inter));
    if (inter)
        return BAD_ARGUMENT("the communicator is an inter-communicator; merge it first");
    note_mpi(ranks, MPI_Comm_rank(comm, &ranks->rank));
    note_mpi(ranks, MPI_Comm_size(comm, &ranks->size));
    if (ranks->mpi_error == MPI_SUCCESS)
        note_mpi(ranks, MPI_Comm_dup(comm, &ranks->comm));
    return ranks->mpi_error == MPI_SUCCESS ? HADVPPM_OK : mpi_failure(ranks->mpi_error);
}

void hadvppm_mpi_leave(team *ranks) {
    if (hadvppm_mpi_is_running())
        (void)MPI_Comm_free(&ranks->comm);
}

static hadvppm_status share_failure(team *ranks, int failed_rank, hadvppm_status own) {
    struct {
        hadvppm_status status;
        char message[LONGEST_MESSAGE];
    } failure = {own, ""};
    (void)snprintf(failure.message, sizeof failure.message, "%s", hadvppm_message());
    const int error = MPI_Bcast(&failure, sizeof failure, MPI_BYTE, failed_rank, ranks->comm);
    if (error != MPI_SUCCESS)
        return mpi_failure(error);
    return hadvppm_fail(failure.status, "rank %d: %s", failed_rank, failure.message);
}

hadvppm_status hadvppm_mpi_agree_on(team *ranks, hadvppm_status own, const setting *settings,
                                    size_t count) {
    if (ranks->mpi_error != MPI_SUCCESS)
        own = mpi_failure(ranks->mpi_error);
    /* A device error comes first, because it alone says that conc may have changed. */
    const int64_t precedence = own == HADVPPM_DEVICE_ERROR ? 0 : own != HADVPPM_OK ? 1 : 2;
    int64_t least[1 + 2 * MOST_SETTINGS] = {precedence * ranks->size + ranks->rank};
    for (size_t n = 0; n < count; n++) {
        least[1 + 2 * n] = settings[n].value;
        least[2 + 2 * n] = -settings[n].value;
    }
    const int error =
        MPI_Allreduce(MPI_IN_PLACE, least, (int)(1 + 2 * count), MPI_INT64_T, MPI_MIN, ranks->comm);
    if (error != MPI_SUCCESS)
        return mpi_failure(error);
    if (least[0] / ranks->size < 2)
        return share_failure(ranks, (int)(least[0] % ranks->size), own);
    for (size_t n = 0; n < count; n++)
        if (least[1 + 2 * n] != -least[2 + 2 * n])
            return BAD_ARGUMENT("%s must be the same on every rank", settings[n].name);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_mpi_agree(team *ranks, hadvppm_status own) {
    return hadvppm_mpi_agree_on(ranks, own, NULL, 0);
}

/* MPI_Allreduce need not give every rank the same bits. */
void hadvppm_mpi_sum(team *ranks, double *values, int count) {
    const bool root = ranks->rank == 0;
    note_mpi(ranks, MPI_Reduce(root ? MPI_IN_PLACE : values, root ? values : NULL, count,
                               MPI_DOUBLE, MPI_SUM, 0, ranks->comm));
    note_mpi(ranks, MPI_Bcast(values, count, MPI_DOUBLE, 0, ranks->comm));
}

int32_t hadvppm_mpi_bits(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
