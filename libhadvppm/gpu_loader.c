#define _GNU_SOURCE /* dladdr */
#include "gpu_loader.h"

#include "cpu/threads.h"
#include "gpu_self_test.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Atomic pid_t gpu_user;
static const backend *_Atomic with_devices[GPU_VENDORS];
static char library_folder[PATH_MAX];

/* This runs at load time, as the path may be relative and the program may change directory. */
__attribute__((constructor)) static void find_library_folder(void) {
    Dl_info library;
    if (dladdr(library_folder, &library) && realpath(library.dli_fname, library_folder))
        *strrchr(library_folder, '/') = '\0';
}

bool hadvppm_forked_from_gpu_user(void) {
    const pid_t user = gpu_user;
    return user && user != getpid();
}

static hadvppm_status load_module(gpu_vendor vendor, const backend **gpu) {
    static const core_services SERVICES = {hadvppm_fail, hadvppm_copy_with_threads};
    const char *name = hadvppm_gpu_names[vendor];
    RETURN_ON_FAILURE(hadvppm_refuse_forked_child(HADVPPM_NO_BACKEND));

    const char *folder = secure_getenv("HADVPPM_MODULE_DIR");
    char path[PATH_MAX + 64];
    if (folder && *folder)
        (void)snprintf(path, sizeof path, "%s/hadvppm-%s.so", folder, name);
    else
        (void)snprintf(path, sizeof path, "%s/hadvppm/hadvppm-%s.so", library_folder, name);
    if (access(path, F_OK) != 0)
        return hadvppm_fail(HADVPPM_NO_BACKEND,
                            "back end %s is not in this build (there is no %s); rebuild with %s on "
                            "the PATH",
                            name, path, vendor == CUDA ? "nvcc" : "hipcc");

    /* A module is never closed: the runtimes keep threads and exit handlers. */
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const gpu_module *module = handle ? dlsym(handle, "hadvppm_gpu_module") : NULL;
    if (!module)
        return hadvppm_fail(HADVPPM_NO_BACKEND, "back end %s cannot be loaded: %s", name,
                            dlerror());
    if (strcmp(module->version, HADVPPM_VERSION) != 0)
        return hadvppm_fail(HADVPPM_NO_BACKEND,
                            "%s is from hadvppm %s, but the library is version " HADVPPM_VERSION
                            "; install both from one build",
                            path, module->version);
    gpu_user = getpid();
    *gpu = module->open(&SERVICES);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_open_gpu(gpu_vendor vendor, const checked_grid *grid,
                                const backend_settings *settings, open_backend *gpu) {
    const backend *calls = NULL;
    hadvppm_status status = load_module(vendor, &calls);
    if (!calls)
        return status;
    status = create_backend(calls, grid, settings, gpu);
    if (*gpu->names.backend)
        with_devices[vendor] = calls;
    RETURN_ON_FAILURE(status);
    status = hadvppm_prove_gpu(gpu, settings);
    if (status != HADVPPM_OK) {
        calls->destroy(gpu->state);
        gpu->calls = NULL;
    }
    return status;
}

int32_t hadvppm_in_device_memory(const void *array) {
    for (gpu_vendor vendor = 0; array && vendor < GPU_VENDORS; vendor++) {
        const backend *runtime = with_devices[vendor];
        if (runtime && !hadvppm_forked_from_gpu_user() && runtime->in_device_memory(array))
            return 1;
    }
    return 0;
}
