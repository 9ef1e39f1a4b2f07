// Inside the module a failure is an exception. None leaves it.
#pragma once

#include "gpu/runtime/runtime.h"
#include "hadvppm.h"

#include <stdarg.h>
#include <stdio.h>

struct Failure {
    hadvppm_status status;
    char message[400];
};

[[noreturn]] __attribute__((format(printf, 2, 3))) inline void fail(hadvppm_status status,
                                                                    const char *format, ...) {
    Failure failure{status, ""};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    throw Failure(failure);
}

// The runtime keeps an error until it is read, and the host must not find ours.
inline gpu_error hidden_from_host(gpu_error error) {
    if (error != GPU(Success))
        (void)GPU(GetLastError)();
    return error;
}

inline void check(gpu_error error, const char *action) {
    if (hidden_from_host(error) != GPU(Success))
        fail(error == GPU(ErrorMemoryAllocation) ? HADVPPM_NO_MEMORY : HADVPPM_DEVICE_ERROR,
             GPU_BACKEND " could not %s: %s", action, GPU(GetErrorString)(error));
}

// Destructors cannot throw, so their first error waits here for the end of the call.
inline gpu_error &cleanup_error() {
    static thread_local gpu_error error = GPU(Success);
    return error;
}

inline void check_later(gpu_error error) {
    if (hidden_from_host(error) != GPU(Success) && cleanup_error() == GPU(Success))
        cleanup_error() = error;
}
