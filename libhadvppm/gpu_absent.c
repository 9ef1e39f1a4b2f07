/* A statically linked program cannot load modules. */
#include "gpu_loader.h"

hadvppm_status hadvppm_open_gpu(gpu_vendor vendor, const checked_grid *grid,
                                const backend_settings *settings, open_backend *gpu) {
    (void)grid, (void)settings, (void)gpu;
    return hadvppm_fail(HADVPPM_NO_BACKEND,
                        "back end %s needs the shared libhadvppm, and this program has the static "
                        "one; link without -static",
                        hadvppm_gpu_names[vendor]);
}

bool hadvppm_forked_from_gpu_user(void) { return false; }

int32_t hadvppm_in_device_memory(const void *array) {
    (void)array;
    return 0;
}
