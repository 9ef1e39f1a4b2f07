// Stands in for CUDA's header, so that the real kernels and pipeline compile for the host.
#pragma once

#include "double.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

struct dim3 {
    explicit dim3(unsigned x = 1) noexcept : x(x) {}
    unsigned x;
};

// One kernel runs at a time, and one of its threads.
extern dim3 threadIdx, blockIdx, gridDim;

struct Launch {
    unsigned blocks, threads;
    bool flush_subnormals;
    std::function<void()> thread;
    std::vector<const void *> argument_words;
};

cudaError_t double_launch(const Launch &launch, cudaStream_t stream);
void double_barrier(int line);
bool double_removed(const char *file, int line);

#ifdef FLUSH_SUBNORMALS
template <typename Argument>
static cudaError_t cudaLaunchKernel(void (*kernel)(Argument), dim3 blocks, dim3 threads,
                                    void **arguments, size_t, cudaStream_t stream) {
    Argument argument = *static_cast<Argument *>(arguments[0]);
    Launch launch{blocks.x, threads.x, FLUSH_SUBNORMALS, [=] { kernel(argument); }, {}};
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&argument);
    launch.argument_words.resize(sizeof argument / sizeof(void *));
    std::copy_n(reinterpret_cast<const char *>(&argument),
                launch.argument_words.size() * sizeof(void *),
                reinterpret_cast<char *>(launch.argument_words.data()));
#endif
    return double_launch(launch, stream);
}
#endif

#define UNLESS_REMOVED(call) (double_removed(__FILE__, __LINE__) ? cudaSuccess : (call))
#define cudaStreamWaitEvent(...) UNLESS_REMOVED(cudaStreamWaitEvent(__VA_ARGS__))
#define cudaEventSynchronize(...) UNLESS_REMOVED(cudaEventSynchronize(__VA_ARGS__))

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
#define __syncthreads() (double_removed(__FILE__, __LINE__) ? (void)0 : double_barrier(__LINE__))
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static

inline float __ldg(const float *address) { return *address; }

inline int __float_as_int(float value) {
    int bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float __int_as_float(int bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
// NOLINTEND(bugprone-reserved-identifier)

inline int min(int a, int b) { return std::min(a, b); }
inline int max(int a, int b) { return std::max(a, b); }
