#include "cpu_choice.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { AVX512, AVX2, SSE2, NEON, SCALAR, CPU_BACKENDS }; /* widest first */

static const char *const NAMES[CPU_BACKENDS] = {"avx512", "avx2", "sse2", "neon", "scalar"};

static const cpu_kernels *if_usable(int which) {
#if defined(__x86_64__)
    /* These also ask whether the operating system saves the wide registers. */
    __builtin_cpu_init();
    if (which == AVX512 && __builtin_cpu_supports("avx512f"))
        return &hadvppm_avx512_kernels;
    if (which == AVX2 && __builtin_cpu_supports("avx2"))
        return &hadvppm_avx2_kernels;
    if (which == SSE2)
        return &hadvppm_sse2_kernels;
#else
    if (which == NEON)
        return &hadvppm_neon_kernels;
#endif
    return which == SCALAR ? &hadvppm_scalar_kernels : NULL;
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

const cpu_kernels *hadvppm_find_kernels(const char *name) {
    for (int which = 0; which < CPU_BACKENDS; which++)
        if (matches(name, which) && if_usable(which))
            return if_usable(which);
    return NULL;
}

const cpu_kernels *hadvppm_line_kernels(void) {
    static const cpu_kernels *_Atomic chosen;
    const cpu_kernels *kernels = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (!kernels) {
        const char *name = getenv("HADVPPM_BACKEND");
        kernels = name ? hadvppm_find_kernels(name) : NULL;
        if (!kernels)
            kernels = hadvppm_find_kernels("cpu");
        atomic_store_explicit(&chosen, kernels, memory_order_relaxed);
    }
    return kernels;
}
