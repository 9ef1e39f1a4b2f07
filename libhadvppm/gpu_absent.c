/* A statically linked program cannot load modules. */
#include "gpu_loader.h"

hadvppm_status hadvppm_load_gpu_backend(gpu_vendor vendor, const backend **gpu) {
    *gpu = NULL;
    return hadvppm_fail(HADVPPM_NO_BACKEND,
                        "back end %s needs the shared libhadvppm, and this program has the static "
                        "one; link without -static",
                        hadvppm_gpu_names[vendor]);
}

bool hadvppm_forked_from_gpu_user(void) { return false; }
