#include "cpu/choice.h"

#include "cpu/transport/loops.h"
#include "reference/kernels.h"

#include <string.h>

enum { AVX512, AVX2, SSE2, NEON, SCALAR, CPU_BACKENDS }; /* widest first */

static const char *const NAMES[CPU_BACKENDS] = {"avx512", "avx2", "sse2", "neon", "scalar"};

static vector_kernels *if_usable(int which) {
#if defined(__x86_64__)
    /* These also ask whether the operating system saves the wide registers. */
    __builtin_cpu_init();
    if (which == AVX512 && __builtin_cpu_supports("avx512f"))
        return hadvppm_use_avx512;
    if (which == AVX2 && __builtin_cpu_supports("avx2"))
        return hadvppm_use_avx2;
    return which == SSE2 ? hadvppm_use_sse2 : NULL;
#else
    return which == NEON ? hadvppm_use_neon : NULL;
#endif
}

static bool matches(const char *name, int which) {
    return strcmp(name, "cpu") == 0 || strcmp(name, NAMES[which]) == 0;
}

bool hadvppm_is_cpu_name(const char *name) {
    for (int which = 0; which < CPU_BACKENDS; which++)
        if (matches(name, which))
            return true;
    return false;
}

const char *hadvppm_find_kernels(const char *name, kernel_table *table) {
    *table = reference_kernels();
    table->transport = TRANSPORT_LOOPS;
    for (int which = 0; which < SCALAR; which++) {
        vector_kernels *const overwrite = if_usable(which);
        if (overwrite && matches(name, which)) {
            overwrite(table);
            return NAMES[which];
        }
    }
    return matches(name, SCALAR) ? NAMES[SCALAR] : NULL;
}
