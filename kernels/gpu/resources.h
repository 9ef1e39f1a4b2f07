// Owners of the runtime's objects. Make and destroy them with the solver's device current.
#pragma once

#include "failure.h"

#include <memory>
#include <type_traits>

// Puts the caller's choice of device back.
class CallersDevice {
  public:
    CallersDevice() { check(save_device_choice(&callers), "find the current device"); }
    ~CallersDevice() { check_later(restore_device_choice(callers)); }
    CallersDevice(const CallersDevice &) = delete;
    CallersDevice &operator=(const CallersDevice &) = delete;

  private:
    DeviceChoice callers{};
};

struct FreeDevice {
    void operator()(void *memory) const { check_later(GPU(Free)(memory)); }
};
struct FreePinned {
    void operator()(void *memory) const { check_later(free_pinned(memory)); }
};
struct DestroyStream {
    void operator()(gpu_stream stream) const { check_later(GPU(StreamDestroy)(stream)); }
};
struct DestroyEvent {
    void operator()(GPU(Event_t) event) const { check_later(GPU(EventDestroy)(event)); }
};

template <typename T> using DeviceArray = std::unique_ptr<T, FreeDevice>;
template <typename T> using PinnedArray = std::unique_ptr<T, FreePinned>;
using Stream = std::unique_ptr<std::remove_pointer_t<gpu_stream>, DestroyStream>;
using Event = std::unique_ptr<std::remove_pointer_t<GPU(Event_t)>, DestroyEvent>;

inline void check_allocation(gpu_error error, size_t bytes, const char *where,
                             const char *purpose) {
    char action[200];
    (void)snprintf(action, sizeof action, "allocate %zu bytes of %s memory for %s", bytes, where,
                   purpose);
    check(error, action);
}

template <typename T> DeviceArray<T> device_array(size_t count, const char *purpose) {
    void *memory = nullptr;
    check_allocation(GPU(Malloc)(&memory, count * sizeof(T)), count * sizeof(T), "device", purpose);
    return DeviceArray<T>(static_cast<T *>(memory));
}

template <typename T> PinnedArray<T> pinned_array(size_t count, const char *purpose) {
    void *memory = nullptr;
    check_allocation(allocate_pinned(&memory, count * sizeof(T)), count * sizeof(T), "pinned",
                     purpose);
    return PinnedArray<T>(static_cast<T *>(memory));
}

// It does not wait for the host's work on the default stream.
inline Stream new_stream() {
    gpu_stream stream = nullptr;
    check(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)), "create a stream");
    return Stream(stream);
}

// Waiting for it leaves the core to the host's other work.
inline Event new_event() {
    GPU(Event_t) event = nullptr;
    check(GPU(EventCreateWithFlags)(&event, GPU(EventBlockingSync)), "create an event");
    return Event(event);
}

inline gpu_error queue_copy(void *to, const void *from, size_t bytes, gpu_stream stream) {
    return GPU(MemcpyAsync)(to, from, bytes, GPU(MemcpyDefault), stream);
}

inline MemoryKind memory_kind(const void *address) {
    MemoryKind kind{};
    check(find_memory_kind(address, &kind), "tell where an array is");
    return kind;
}

// A timed stretch of one stream's work.
class Span {
  public:
    template <typename Work> void queue(gpu_stream stream, Work work) {
        check(GPU(EventRecord)(begin.get(), stream), "record an event");
        work();
        check(GPU(EventRecord)(end.get(), stream), "record an event");
        queued = true;
    }

    GPU(Event_t) done() const { return end.get(); }

    // Waits for the work. Its time is given once, and after that it is 0.
    double finish() {
        if (!queued)
            return 0;
        queued = false;
        float milliseconds = 0;
        check(GPU(EventSynchronize)(end.get()), "finish its work");
        check(GPU(EventElapsedTime)(&milliseconds, begin.get(), end.get()), "time its work");
        return 1e-3 * milliseconds;
    }

  private:
    Event begin = new_event(), end = new_event();
    bool queued = false;
};
