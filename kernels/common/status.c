#include "common/status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[LONGEST_MESSAGE];

hadvppm_status hadvppm_fail(hadvppm_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    return status;
}

const char *hadvppm_message(void) { return last_error; }
