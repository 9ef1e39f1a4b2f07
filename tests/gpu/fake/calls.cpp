// Devices, contexts, errors and profilers.
#include "hip/hip_runtime.h"
#include "inside.h"
#include "nvtx3/nvToolsExt.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

fake_gpu_state fake_gpu;

namespace {

constexpr int MOST_DEVICES = 8, MOST_CONTEXTS = 2 * MOST_DEVICES;

std::recursive_mutex runtime_mutex;
FakeContext contexts[MOST_CONTEXTS]; // each device's primary one, and then others
thread_local FakeContext *current;
thread_local cudaError_t last_error;

int device_count() {
    const char *count = getenv("FAKE_GPU_DEVICES");
    return count ? int(strtol(count, nullptr, 10)) : 2;
}

} // namespace

void require(bool kept, const char *rule) {
    if (kept)
        return;
    (void)fprintf(stderr, "the fake GPU: %s\n", rule);
    abort();
}

unsigned chance(size_t limit) {
    static uint64_t state = 1984;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

bool all_memory_is_managed() { return getenv("FAKE_GPU_MANAGED"); }

bool fake_gpu_removed(const char *file, int line) {
    static const char *const removed = getenv("FAKE_GPU_REMOVE");
    return removed && removed == std::string(basename(file)) + ":" + std::to_string(line);
}

FakeContext *current_context() {
    if (!current)
        current = contexts;
    fake_gpu.contexts |= 1U << current->device;
    return current;
}

bool device_is_lost() {
    return fake_gpu.failure_lasts && fake_gpu.failing_call &&
           fake_gpu.calls >= fake_gpu.failing_call;
}

cudaError_t runtime_call(const std::function<cudaError_t()> &work, cudaError_t failure) {
    const std::lock_guard<std::recursive_mutex> lock(runtime_mutex);
    const bool fails = ++fake_gpu.calls == fake_gpu.failing_call;
    if (device_is_lost())
        finish_all_work();
    const cudaError_t error = device_is_lost() ? cudaErrorLaunchFailure : fails ? failure : work();
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t releasing_call(const std::function<void()> &release) {
    const std::lock_guard<std::recursive_mutex> lock(runtime_mutex);
    current_context();
    release();
    fake_gpu.live_objects--;
    return runtime_call([] { return cudaSuccess; });
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char *cudaGetErrorString(cudaError_t error) {
    static const char *const TEXTS[] = {"no error",
                                        "invalid argument",
                                        "out of memory",
                                        "initialization error",
                                        "no device",
                                        "not ready",
                                        "already registered",
                                        "unspecified launch failure",
                                        "no kernel image is available for execution on the device"};
    return TEXTS[error];
}

cudaError_t cudaGetDeviceCount(int *count) {
    return runtime_call([&] {
        if (device_count() == 0)
            return cudaErrorNoDevice;
        *count = device_count();
        return cudaSuccess;
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    return runtime_call([&] {
        (void)snprintf(properties->name, sizeof properties->name, "fake GPU %d", device);
        properties->pageableMemoryAccess = fake_gpu.unified;
        return cudaSuccess;
    });
}

cudaError_t cudaGetDevice(int *device) {
    *device = current ? current->device : 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    return runtime_call([&] {
        require(device >= 0 && device < device_count(), "there is no such device");
        current = &contexts[device];
        current->device = device;
        current_context();
        return cudaSuccess;
    });
}

int cuCtxCreate(void **context, unsigned, int device) {
    static int made = MOST_DEVICES;
    require(made < MOST_CONTEXTS, "there are too many contexts");
    *context = current = &contexts[made++];
    current->device = device;
    return 0;
}

int cuCtxGetCurrent(void **context) {
    *context = current;
    return 0;
}

int cuCtxSetCurrent(void *context) {
    current = static_cast<FakeContext *>(context);
    return 0;
}

cudaError_t cudaDeviceReset() {
    return runtime_call([] {
        finish_all_work();
        free_memory_of(current_context());
        fake_gpu.live_objects = 0;
        current_context()->resets++;
        return cudaSuccess;
    });
}

void **__hipRegisterFatBinary(const void *) { // NOLINT(*-reserved-identifier,cert-dcl*)
    static void *handle;
    fake_gpu.registered++;
    return &handle;
}

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*)
void __hipRegisterFunction(void **handle, const void *, char *, const char *, unsigned, void *,
                           void *, void *, void *, int *) {
    require(handle, "a kernel belongs to no binary");
    fake_gpu.registered++;
}

int nvtxRangePushA(const char *name) {
    const std::lock_guard<std::recursive_mutex> lock(runtime_mutex);
    const size_t used = strlen(fake_gpu.ranges);
    if (!strstr(fake_gpu.ranges, (std::string(name) + ";").c_str()))
        (void)snprintf(fake_gpu.ranges + used, sizeof fake_gpu.ranges - used, "%s;", name);
    return fake_gpu.open_ranges++;
}

int nvtxRangePop() {
    const std::lock_guard<std::recursive_mutex> lock(runtime_mutex);
    return --fake_gpu.open_ranges;
}

extern "C" int roctxRangePushA(const char *name) { return nvtxRangePushA(name); }
extern "C" int roctxRangePop() { return nvtxRangePop(); }
