#ifndef HADVPPM_COMMON_STATUS_H
#define HADVPPM_COMMON_STATUS_H

#include "hadvppm.h"

/* Each library that links status.c has a message of its own, for each thread. */
const char *hadvppm_message(void);

enum { LONGEST_MESSAGE = 1024 };

/* Sets this thread's message, and returns the status. */
hadvppm_status hadvppm_fail(hadvppm_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Refuses a null pointer by name. */
#define REQUIRE_POINTER(pointer)                                                                   \
    do {                                                                                           \
        if (!(pointer)) {                                                                          \
            hadvppm_fail(HADVPPM_BAD_ARGUMENT, "%s is a null pointer", #pointer);                  \
            return HADVPPM_BAD_ARGUMENT;                                                           \
        }                                                                                          \
    } while (0)

#define RETURN_ON_FAILURE(call)                                                                    \
    do {                                                                                           \
        const hadvppm_status status_ = (call);                                                     \
        if (status_ != HADVPPM_OK)                                                                 \
            return status_;                                                                        \
    } while (0)

#endif
