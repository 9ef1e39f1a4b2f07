// What the parts of the fake GPU share.
#pragma once

#include "cuda_runtime.h"

#include <functional>
#include <mutex>

#undef cudaStreamWaitEvent
#undef cudaEventSynchronize

// Aborts unless the rule is kept.
void require(bool kept, const char *rule);
// Seeded.
unsigned chance(size_t limit);
bool all_memory_is_managed();

struct FakeContext {
    int device;
    cudaStream_t default_stream;
    unsigned loaded_kernels; // a bit for each
    int resets;
};

// Makes a context on device 0 if the thread has none, as CUDA does.
FakeContext *current_context();
bool device_is_lost();

// One call of the runtime. It may be the one that fails, with the given error.
cudaError_t runtime_call(const std::function<cudaError_t()> &work,
                         cudaError_t failure = cudaErrorLaunchFailure);
// A call that releases something even when it fails.
cudaError_t releasing_call(const std::function<void()> &release);

void queue_work(cudaStream_t stream, std::function<void()> work);
void finish_stream(cudaStream_t stream);
void finish_all_work();

// The host cannot touch device memory while none of these lives.
struct DeviceAccess {
    DeviceAccess();
    ~DeviceAccess();
    DeviceAccess(const DeviceAccess &) = delete;
    DeviceAccess &operator=(const DeviceAccess &) = delete;
};

// False if the device is too full.
bool take_device_memory(size_t bytes);
void free_memory_of(const FakeContext *context);
bool kernels_can_reach(const void *address);
