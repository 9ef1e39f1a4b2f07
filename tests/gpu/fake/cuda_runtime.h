// Stands in for CUDA's header, so that the real kernels and module compile for the host.
#pragma once

#include "fake_gpu.h"

#include <string.h>

#define CUDA_DRIVER "libfake-gpu.so"
#define CUDART_VERSION 12060

struct dim3 {
    explicit dim3(unsigned x = 1) noexcept : x(x) {}
    unsigned x;
};

// One kernel runs at a time, and one of its threads.
extern dim3 threadIdx, blockIdx, gridDim;

// What a kernel's address points at. Each kernel has one argument.
struct FakeKernel {
    void (*function)();
    void (*call)(void (*function)(), const void *argument);
    void (*copy_without_padding)(void *to, const void *argument);
    size_t argument_bytes;
    bool flushes_subnormals;
};

const void *fake_gpu_kernel(const FakeKernel &kernel);
void fake_gpu_barrier(int line);
bool fake_gpu_removed(const char *file, int line);

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                             size_t shared_bytes, cudaStream_t stream);

template <typename Argument> const void *fake_gpu_kernel(void (*kernel)(Argument), bool flushes) {
    const auto call = [](void (*function)(), const void *argument) {
        reinterpret_cast<decltype(kernel)>(function)(*static_cast<const Argument *>(argument));
    };
    const auto copy = [](void *to, const void *argument) {
        memcpy(to, argument, sizeof(Argument));
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(static_cast<Argument *>(to));
#endif
    };
    return fake_gpu_kernel(
        {reinterpret_cast<void (*)()>(kernel), call, copy, sizeof(Argument), flushes});
}
#define GPU_KERNEL(kernel) fake_gpu_kernel(kernel, FLUSH_SUBNORMALS)

#define UNLESS_REMOVED(call) (fake_gpu_removed(__FILE__, __LINE__) ? cudaSuccess : (call))
#define cudaStreamWaitEvent(...) UNLESS_REMOVED(cudaStreamWaitEvent(__VA_ARGS__))
#define cudaEventSynchronize(...) UNLESS_REMOVED(cudaEventSynchronize(__VA_ARGS__))

#define __syncthreads()                                                                            \
    (fake_gpu_removed(__FILE__, __LINE__) ? (void)0 : fake_gpu_barrier(__LINE__))
#define __global__ inline
#define __launch_bounds__(...)
#define __shared__ static

inline float __ldg(const float *address) { return *address; }
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
