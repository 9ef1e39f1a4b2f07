// Stands in for HIP 5's header. Where HIP behaves as CUDA does, its name is CUDA's.
#pragma once

#include "../cuda_runtime.h"

#include <stdlib.h>

#define HIP_VERSION_MAJOR 5
#define HIP_VERSION_MINOR 2
#define __gfx90a__
#define AMD_ARCHITECTURES gfx90a
inline const char *fake_system_root() {
    const char *root = getenv("FAKE_GPU_ROOT");
    return root ? root : "/dev/null";
}
#define SYSTEM_ROOT fake_system_root()

#define hipError_t cudaError_t
#define hipStream_t cudaStream_t
#define hipEvent_t cudaEvent_t
#define hipFuncAttributes cudaFuncAttributes
#define hipSuccess cudaSuccess
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipErrorMemoryAllocation cudaErrorMemoryAllocation
#define hipErrorHostMemoryAlreadyRegistered cudaErrorHostMemoryAlreadyRegistered
#define hipHostRegisterPortable cudaHostRegisterPortable
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipEventBlockingSync cudaEventBlockingSync
#define hipMemcpyDefault cudaMemcpyDefault
#define hipGetLastError cudaGetLastError
#define hipGetErrorString cudaGetErrorString
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipGetDevice cudaGetDevice
#define hipSetDevice cudaSetDevice
#define hipMalloc cudaMalloc
#define hipFree cudaFree
#define hipHostRegister cudaHostRegister
#define hipHostUnregister cudaHostUnregister
#define hipMemcpyAsync cudaMemcpyAsync
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamSynchronize cudaStreamSynchronize
#define hipStreamWaitEvent cudaStreamWaitEvent
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDestroy cudaEventDestroy
#define hipEventRecord cudaEventRecord
#define hipEventSynchronize cudaEventSynchronize
#define hipEventElapsedTime cudaEventElapsedTime
#define hipFuncGetAttributes cudaFuncGetAttributes
#define hipLaunchKernel cudaLaunchKernel
#define hipDeviceProp_t cudaDeviceProp
#define hipHostMalloc cudaHostAlloc
#define hipHostMallocCoherent cudaHostAllocDefault
#define hipHostFree cudaFreeHost

enum hipMemoryType { hipMemoryTypeHost, hipMemoryTypeDevice };

struct hipPointerAttribute_t {
    hipMemoryType memoryType;
    int device, isManaged;
};

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address);
hipError_t hipMemPtrGetInfo(void *address, size_t *bytes);

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are HIP's names
extern "C" void **__hipRegisterFatBinary(const void *binary);
extern "C" void __hipRegisterFunction(void **handle, const void *, char *, const char *, unsigned,
                                      void *, void *, void *, void *, int *);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
