// This covers where HIP differs from CUDA by more than a prefix.
#pragma once

#include "gpu/runtime/memory_kind.h"

#include <hip/hip_runtime.h>
#include <stdint.h>

#define GPU(name) hip##name
#define GPU_BACKEND "hip"
#define GPU_TOOLKIT "HIP"

constexpr int TOOLKIT_MAJOR = HIP_VERSION_MAJOR, TOOLKIT_MINOR = HIP_VERSION_MINOR;

// Further streams share a queue, and wait for each other's work (GPU_MAX_HW_QUEUES).
constexpr int HARDWARE_QUEUES = 4;

using DeviceProperties = hipDeviceProp_t;

// The memory is coherent, as kernels write their small results there.
inline hipError_t allocate_pinned(void **memory, size_t bytes) {
    return hipHostMalloc(memory, bytes, hipHostMallocCoherent);
}

inline hipError_t free_pinned(void *memory) { return hipHostFree(memory); }

// A device has only one context, so its number stands for it.
using Context = int;

inline hipError_t get_context(Context *context) { return hipGetDevice(context); }
inline hipError_t set_context(Context context) { return hipSetDevice(context); }
inline bool is_context(Context) { return true; }

inline hipError_t reported_memory_kind(const void *address, MemoryKind *kind) {
    hipPointerAttribute_t attributes{};
    const hipError_t error = hipPointerGetAttributes(&attributes, address);
    *kind = {MemoryKind::PAGEABLE, attributes.device};
    if (error == hipErrorInvalidValue) { // how HIP 5 says that it does not know the address
        (void)hipGetLastError();
        return hipSuccess;
    }
#if HIP_VERSION_MAJOR >= 6
    const hipMemoryType type = attributes.type;
#else
    const hipMemoryType type = attributes.memoryType;
#endif
    if (attributes.isManaged)
        kind->type = MemoryKind::MANAGED;
    else if (type == hipMemoryTypeHost)
        kind->type = MemoryKind::PINNED;
    else if (type == hipMemoryTypeDevice)
        kind->type = MemoryKind::DEVICE;
    return error;
}

// What a card can reach but HIP did not allocate, HIP reports as one endless allocation on device
// 0. Up to ROCm 6.2 that takes in OpenMP target's memory on any device, and up to 5.6, with
// HSA_XNACK=1, all of the host's.
inline hipError_t find_memory_kind(const void *address, MemoryKind *kind) {
    hipError_t error = reported_memory_kind(address, kind);
    size_t bytes = 0;
    if (error == hipSuccess && kind->type == MemoryKind::DEVICE)
        error = hipMemPtrGetInfo(const_cast<void *>(address), &bytes);
    if (error != hipSuccess || bytes != SIZE_MAX)
        return error;
    MemoryKind of_stack;
    error = reported_memory_kind(&of_stack, &of_stack);
    *kind = {of_stack.type == MemoryKind::DEVICE ? MemoryKind::UNTOLD : MemoryKind::DEVICE};
    return error;
}
