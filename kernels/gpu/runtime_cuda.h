// Where CUDA differs from HIP by more than a prefix.
#pragma once

#include "memory_kind.h"

#include <cuda_runtime.h>
#include <dlfcn.h>

#define GPU(name) cuda##name
#define GPU_BACKEND "cuda"
#define GPU_KERNEL(kernel) kernel
// Without a block count, nvcc aims for more blocks at once than the sweeps' registers allow.
#define SWEEP_BOUNDS(threads) __launch_bounds__(threads, 4)

#ifndef CUDA_DRIVER
#define CUDA_DRIVER "libcuda.so.1"
#endif

using DeviceProperties = cudaDeviceProp;

inline cudaError_t allocate_pinned(void **memory, size_t bytes) {
    return cudaHostAlloc(memory, bytes, cudaHostAllocDefault);
}

inline cudaError_t free_pinned(void *memory) { return cudaFreeHost(memory); }

inline cudaError_t find_memory_kind(const void *address, MemoryKind *kind) {
    cudaPointerAttributes attributes{};
    const cudaError_t error = cudaPointerGetAttributes(&attributes, address);
    *kind = {attributes.type == cudaMemoryTypeHost      ? MemoryKind::PINNED
             : attributes.type == cudaMemoryTypeDevice  ? MemoryKind::DEVICE
             : attributes.type == cudaMemoryTypeManaged ? MemoryKind::MANAGED
                                                        : MemoryKind::PAGEABLE,
             attributes.device};
    return error;
}

// A thread that has chosen no device reports device 0, and since CUDA 12 setting a device makes a
// context on it. So what is saved and restored is the driver's context, which may be none.
using DeviceChoice = void *;

template <typename Argument> cudaError_t call_driver(void *function, Argument argument) {
    const bool done = function && reinterpret_cast<int (*)(Argument)>(function)(argument) == 0;
    return done ? cudaSuccess : cudaErrorInitializationError;
}

inline void *driver_function(const char *name) {
    static void *const driver = dlopen(CUDA_DRIVER, RTLD_NOW | RTLD_LOCAL);
    return driver ? dlsym(driver, name) : nullptr;
}

inline cudaError_t save_device_choice(DeviceChoice *choice) {
    static void *const get_context = driver_function("cuCtxGetCurrent");
    return call_driver(get_context, choice);
}

inline cudaError_t restore_device_choice(DeviceChoice choice) {
    static void *const set_context = driver_function("cuCtxSetCurrent");
    return call_driver(set_context, choice);
}
