#include "gpu/runtime/resources.h"

#include "gpu/runtime/profiler.h"

namespace {

void check_allocation(gpu_error error, size_t bytes, const char *where, const char *purpose) {
    char action[200];
    (void)snprintf(action, sizeof action, "allocate %zu bytes of %s memory for %s", bytes, where,
                   purpose);
    check(error, action);
}

} // namespace

void *allocate_on_device(size_t bytes, const char *purpose) {
    void *memory = nullptr;
    check_allocation(GPU(Malloc)(&memory, bytes), bytes, "device", purpose);
    return memory;
}

void *allocate_on_host(size_t bytes, const char *purpose) {
    void *memory = nullptr;
    check_allocation(allocate_pinned(&memory, bytes), bytes, "pinned", purpose);
    return memory;
}

Stream new_stream() {
    gpu_stream stream = nullptr;
    check(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)), "create a stream");
    return Stream(stream);
}

MemoryKind memory_kind(const void *address) {
    MemoryKind kind;
    check(find_memory_kind(address, &kind), "tell where an array is");
    return kind;
}

Timeline::Timeline() {
    for (Event &owned : events) {
        gpu_event event = nullptr;
        // Waiting for it leaves the core to the host's other work.
        check(GPU(EventCreateWithFlags)(&event, GPU(EventBlockingSync)), "create an event");
        owned = Event(event);
    }
}

void Timeline::mark(gpu_stream stream, double *account) {
    check(GPU(EventRecord)(events[marks].get(), stream), "record an event");
    accounts[marks++] = account;
}

void Timeline::hold_back(gpu_stream stream) const {
    check(GPU(StreamWaitEvent)(stream, events[marks - 1].get(), 0), "order its work");
}

void Timeline::finish() {
    const int made = std::exchange(marks, 0);
    if (made == 0)
        return;
    const ProfiledRange range("hadvppm wait");
    check(GPU(EventSynchronize)(events[made - 1].get()), "finish its work");
    for (int n = 1; n < made; n++) {
        if (!accounts[n])
            continue;
        float milliseconds = 0;
        check(GPU(EventElapsedTime)(&milliseconds, events[n - 1].get(), events[n].get()),
              "time its work");
        *accounts[n] += 1e-3 * milliseconds;
    }
}
