/* Loads the GPU modules. The static library has gpu_absent.c in the place of gpu_loader.c. */
#ifndef HADVPPM_GPU_LOADER_H
#define HADVPPM_GPU_LOADER_H

#include "solver.h"

#include <unistd.h>

typedef enum { CUDA, HIP, GPU_VENDORS } gpu_vendor;

static const char *const hadvppm_gpu_names[GPU_VENDORS] = {"cuda", "hip"};

/* A driver shows by its device file, which under WSL is the same for all. */
static inline bool hadvppm_gpu_driver_is_there(gpu_vendor vendor) {
    return access(vendor == CUDA ? "/dev/nvidiactl" : "/dev/kfd", F_OK) == 0 ||
           access("/dev/dxg", F_OK) == 0;
}

/* Refuses a device that fails its self-test. The names are filled if a device was found. */
hadvppm_status hadvppm_open_gpu(gpu_vendor vendor, const checked_grid *grid,
                                const backend_settings *settings, open_backend *gpu);
bool hadvppm_forked_from_gpu_user(void);

static inline hadvppm_status hadvppm_refuse_forked_child(hadvppm_status status) {
    if (!hadvppm_forked_from_gpu_user())
        return HADVPPM_OK;
    return hadvppm_fail(status, "this process was forked after its parent opened a GPU runtime, "
                                "which does not survive a fork; fork before hadvppm_init, or use "
                                "back end \"cpu\" here");
}

#endif
