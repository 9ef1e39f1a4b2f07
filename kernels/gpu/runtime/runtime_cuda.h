// This covers where CUDA differs from HIP by more than a prefix.
#pragma once

#include "gpu/runtime/memory_kind.h"

#include <cuda_runtime.h>
#include <dlfcn.h>
#include <stdint.h>

#define GPU(name) cuda##name
#define GPU_BACKEND "cuda"
#define GPU_TOOLKIT "CUDA"

constexpr int TOOLKIT_MAJOR = CUDART_VERSION / 1000, TOOLKIT_MINOR = CUDART_VERSION / 10 % 100;

#ifndef CUDA_DRIVER
#define CUDA_DRIVER "libcuda.so.1"
#endif

// Further streams share a queue, and wait for each other's work (CUDA_DEVICE_MAX_CONNECTIONS).
constexpr int HARDWARE_QUEUES = 8;

using DeviceProperties = cudaDeviceProp;

inline cudaError_t allocate_pinned(void **memory, size_t bytes) {
    return cudaHostAlloc(memory, bytes, cudaHostAllocDefault);
}

inline cudaError_t free_pinned(void *memory) { return cudaFreeHost(memory); }

// The module does not link the driver, so that it loads on a machine without one.
inline void *driver_function(const char *name) {
    static void *const driver = dlopen(CUDA_DRIVER, RTLD_NOW | RTLD_LOCAL);
    return driver ? dlsym(driver, name) : nullptr;
}

template <typename... Arguments> cudaError_t call_driver(void *function, Arguments... arguments) {
    const bool done =
        function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
    return done ? cudaSuccess : cudaErrorInitializationError;
}

// A thread that has chosen no device reports device 0, and since CUDA 12 setting a device makes a
// context on it. So what is saved and restored is the driver's context, which may be none.
using Context = void *;

inline cudaError_t get_context(Context *context) {
    static void *const function = driver_function("cuCtxGetCurrent");
    return call_driver(function, context);
}

inline cudaError_t set_context(Context context) {
    static void *const function = driver_function("cuCtxSetCurrent");
    return call_driver(function, context);
}

inline bool is_context(Context context) { return context != nullptr; }

// The driver is asked, as the runtime need not know the memory of a context that it did not make.
inline cudaError_t find_memory_kind(const void *address, MemoryKind *kind) {
    enum { CONTEXT = 1, MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9 }; // as in cuda.h
    enum { HOST = 1, DEVICE = 2 };
    static void *const function = driver_function("cuPointerGetAttributes");
    Context owner = nullptr, current = nullptr; // memory from a pool has no owner
    unsigned type = 0, managed = 0;
    int attributes[] = {CONTEXT, MEMORY_TYPE, IS_MANAGED, DEVICE_ORDINAL};
    void *values[] = {&owner, &type, &managed, &kind->device};
    cudaError_t error =
        call_driver(function, 4U, attributes, values, reinterpret_cast<uintptr_t>(address));
    kind->type = managed          ? MemoryKind::MANAGED
                 : type == HOST   ? MemoryKind::PINNED
                 : type == DEVICE ? MemoryKind::DEVICE
                                  : MemoryKind::PAGEABLE;
    if (error == cudaSuccess && kind->type == MemoryKind::DEVICE && owner) {
        error = get_context(&current);
        kind->in_other_context = owner != current;
    }
    return error;
}
