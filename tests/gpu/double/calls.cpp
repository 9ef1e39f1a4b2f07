// Devices, contexts and errors.
#include "inside.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

double_state the_double;

namespace {

std::recursive_mutex runtime_mutex;
int contexts[MOST_DEVICES];
thread_local int *current_context;
thread_local cudaError_t last_error;

int device_count() {
    const char *count = getenv("DOUBLE_DEVICES");
    return count ? int(strtol(count, nullptr, 10)) : 2;
}

} // namespace

void require(bool kept, const char *rule) {
    if (kept)
        return;
    (void)fprintf(stderr, "the runtime's double: %s\n", rule);
    abort();
}

std::mt19937 &chance() {
    static std::mt19937 seeded(1984);
    return seeded;
}

bool all_memory_is_managed() { return getenv("DOUBLE_MANAGED"); }

bool double_removed(const char *file, int line) {
    static const char *const removed = getenv("DOUBLE_REMOVE");
    return removed && removed == std::string(basename(file)) + ":" + std::to_string(line);
}

int current_device() {
    if (!current_context)
        current_context = contexts;
    const int device = int(current_context - contexts);
    the_double.contexts |= 1U << device;
    return device;
}

bool device_is_lost() {
    return the_double.failure_lasts && the_double.failing_call &&
           the_double.calls >= the_double.failing_call;
}

cudaError_t runtime_call(const std::function<cudaError_t()> &work, cudaError_t failure) {
    const std::lock_guard<std::recursive_mutex> lock(runtime_mutex);
    const bool fails = ++the_double.calls == the_double.failing_call;
    if (device_is_lost())
        finish_all_work();
    const cudaError_t error = device_is_lost() ? cudaErrorLaunchFailure : fails ? failure : work();
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t releasing_call(const std::function<void()> &release) {
    const std::lock_guard<std::recursive_mutex> lock(runtime_mutex);
    current_device();
    release();
    the_double.live_objects--;
    return runtime_call([] { return cudaSuccess; });
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char *cudaGetErrorString(cudaError_t error) {
    static const char *const TEXTS[] = {
        "no error",  "invalid argument", "out of memory",      "initialization error",
        "no device", "not ready",        "already registered", "unspecified launch failure"};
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
        (void)snprintf(properties->name, sizeof properties->name, "test double %d", device);
        return cudaSuccess;
    });
}

cudaError_t cudaSetDevice(int device) {
    return runtime_call([&] {
        require(device >= 0 && device < device_count(), "there is no such device");
        current_context = &contexts[device];
        current_device();
        return cudaSuccess;
    });
}

int cuCtxGetCurrent(void **context) {
    *context = current_context;
    return 0;
}

int cuCtxSetCurrent(void *context) {
    current_context = static_cast<int *>(context);
    return 0;
}
