#ifndef HADVPPM_GUARDED_H
#define HADVPPM_GUARDED_H

#include "common/fp_state.h"

/* The body of a public call: runs it in the library's floating-point state, then restores the
 * caller's. Mark the function that it calls GUARDED, so that no arithmetic leaks out of it. */
#define RETURN_GUARDED(call)                                                                       \
    do {                                                                                           \
        const fp_state caller_ = fp_enter();                                                       \
        const hadvppm_status result_ = (call);                                                     \
        fp_set(caller_);                                                                           \
        return result_;                                                                            \
    } while (0)

#define GUARDED static __attribute__((noinline))

#endif
