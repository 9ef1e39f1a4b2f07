/* One rank's refusals, and the checks of arguments that lead to them. */
#ifndef HADVPPM_MPI_REFUSAL_H
#define HADVPPM_MPI_REFUSAL_H

#include <hadvppm_mpi.h>

enum { MESSAGE_BYTES = 640 };

/* Sets this thread's message, and gives the status back. */
hadvppm_status hadvppm_mpi_refuse(hadvppm_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define BAD_ARGUMENT(...) hadvppm_mpi_refuse(HADVPPM_BAD_ARGUMENT, __VA_ARGS__)

/* For a call into libhadvppm, whose message becomes ours. */
hadvppm_status hadvppm_mpi_adopt(hadvppm_status status);

/* Copies the caller's struct, which may be shorter or longer than ours, but has `least` bytes. */
hadvppm_status hadvppm_mpi_read_sized(const char *type, void *ours, size_t our_size, size_t least,
                                      const void *theirs);

#define RETURN_ON_FAILURE(call)                                                                    \
    do {                                                                                           \
        const hadvppm_status failure_ = (call);                                                    \
        if (failure_ != HADVPPM_OK)                                                                \
            return failure_;                                                                       \
    } while (0)

#endif
