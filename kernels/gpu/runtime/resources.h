// These own the runtime's objects. Make and destroy them with the solver's device current.
#pragma once

#include "gpu/runtime/failure.h"

#include <utility>

// While this is set, owners forget their objects, which a reset of the device has destroyed.
inline bool &objects_are_gone() {
    static thread_local bool gone = false;
    return gone;
}

template <typename Handle, void (*free_it)(Handle)> class Owned {
  public:
    explicit Owned(Handle handle = nullptr) : handle(handle) {}
    Owned(Owned &&other) noexcept : handle(other.release()) {}
    Owned &operator=(Owned &&other) noexcept {
        std::swap(handle, other.handle);
        return *this;
    }
    ~Owned() {
        if (handle && !objects_are_gone())
            free_it(handle);
    }

    Handle get() const { return handle; }
    Handle release() { return std::exchange(handle, nullptr); }

  private:
    Handle handle;
};

template <typename T> void free_on_device(T *memory) { check_later(GPU(Free)(memory)); }
template <typename T> void free_on_host(T *memory) { check_later(free_pinned(memory)); }
inline void destroy_stream(gpu_stream stream) { check_later(GPU(StreamDestroy)(stream)); }
inline void destroy_event(gpu_event event) { check_later(GPU(EventDestroy)(event)); }

template <typename T> using DeviceArray = Owned<T *, free_on_device<T>>;
// Kernels can write to it too, which spares a small result its own copy.
template <typename T> using PinnedArray = Owned<T *, free_on_host<T>>;
using Stream = Owned<gpu_stream, destroy_stream>;
using Event = Owned<gpu_event, destroy_event>;

void *allocate_on_device(size_t bytes, const char *purpose);
void *allocate_on_host(size_t bytes, const char *purpose);

template <typename T> DeviceArray<T> device_array(size_t count, const char *purpose) {
    return DeviceArray<T>(static_cast<T *>(allocate_on_device(count * sizeof(T), purpose)));
}

template <typename T> PinnedArray<T> pinned_array(size_t count, const char *purpose) {
    return PinnedArray<T>(static_cast<T *>(allocate_on_host(count * sizeof(T), purpose)));
}

// The stream does not wait for the host's work on the default stream.
Stream new_stream();

inline gpu_error queue_copy(void *to, const void *from, size_t bytes, gpu_stream stream) {
    return GPU(MemcpyAsync)(to, from, bytes, GPU(MemcpyDefault), stream);
}

MemoryKind memory_kind(const void *address);

// A timeline puts events between successive pieces of queued work, to order and time them.
class Timeline {
  public:
    Timeline();

    // The time since the mark before goes to the account, if there is one.
    void mark(gpu_stream stream, double *account = nullptr);
    // Later work on the stream waits for the latest mark.
    void hold_back(gpu_stream stream) const;
    // Waits for the latest mark, adds the times to their accounts, and starts afresh.
    void finish();
    void forget() { marks = 0; }

  private:
    static constexpr int MOST_MARKS = 6;

    Event events[MOST_MARKS];
    double *accounts[MOST_MARKS] = {};
    int marks = 0;
};
