// Where HIP differs from CUDA by more than a prefix.
#pragma once

#include "memory_kind.h"

#include <hip/hip_runtime.h>

#define GPU(name) hip##name
#define GPU_BACKEND "hip"
#define GPU_KERNEL(kernel) reinterpret_cast<const void *>(kernel)
#define SWEEP_BOUNDS(threads) __launch_bounds__(threads)

using DeviceProperties = hipDeviceProp_t;

inline hipError_t allocate_pinned(void **memory, size_t bytes) {
    return hipHostMalloc(memory, bytes, hipHostMallocDefault);
}

inline hipError_t free_pinned(void *memory) { return hipHostFree(memory); }

inline hipError_t find_memory_kind(const void *address, MemoryKind *kind) {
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

using DeviceChoice = int;

inline hipError_t save_device_choice(DeviceChoice *choice) { return hipGetDevice(choice); }
inline hipError_t restore_device_choice(DeviceChoice choice) { return hipSetDevice(choice); }
