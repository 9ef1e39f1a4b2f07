#include "gpu/runtime/pins.h"

#include "gpu/runtime/resources.h"

#include <map>
#include <mutex>
#include <unistd.h>

namespace {

struct Entry {
    char *begin;
    std::weak_ptr<Registration> owner;
};

struct Table {
    std::recursive_mutex mutex;
    std::map<char *, Entry> by_end;
};

// The table is never destroyed: a host may finalise a solver from an exit handler.
Table &table() {
    static Table *const one = new Table;
    return *one;
}

} // namespace

struct Registration {
    char *begin = nullptr, *end = nullptr;

    ~Registration() {
        if (!begin)
            return;
        const std::lock_guard<std::recursive_mutex> lock(table().mutex);
        if (!objects_are_gone())
            check_later(GPU(HostUnregister)(begin));
        table().by_end.erase(end);
    }
};

namespace {

bool may_be_pageable(const char *address) {
    const MemoryKind::Type type = memory_kind(address).type;
    return type == MemoryKind::PAGEABLE || type == MemoryKind::UNTOLD;
}

// Gives null where the host has pinned some of it. HIP does not document registering twice, so ask.
std::shared_ptr<Registration> register_gap(const HostRange &gap) {
    if (!may_be_pageable(gap.begin) || !may_be_pageable(gap.begin + gap.bytes - 1))
        return nullptr;
    auto made = std::make_shared<Registration>();
    const gpu_error error =
        hidden_from_host(GPU(HostRegister)(gap.begin, gap.bytes, GPU(HostRegisterPortable)));
    if (error == GPU(ErrorHostMemoryAlreadyRegistered))
        return nullptr;
    if (error != GPU(Success))
        fail(HADVPPM_NO_MEMORY,
             GPU_BACKEND " could not pin %zu bytes: %s; the array can be used unpinned", gap.bytes,
             GPU(GetErrorString)(error));
    made->begin = gap.begin;
    made->end = gap.begin + gap.bytes;
    table().by_end[made->end] = {made->begin, made};
    return made;
}

} // namespace

Pin pin_array(const void *array, size_t bytes) {
    const uintptr_t page = sysconf(_SC_PAGESIZE);
    const size_t head = std::min<size_t>(bytes, -reinterpret_cast<uintptr_t>(array) % page);
    const char *first_page = static_cast<const char *>(array) + head;
    const std::lock_guard<std::recursive_mutex> lock(table().mutex);
    Pin pin;
    for (const HostRange &range : split_at_registrations(first_page, (bytes - head) / page * page))
        pin.push_back(range.ours ? range.registration : register_gap(range));
    return pin;
}

std::vector<HostRange> split_at_registrations(const void *array, size_t bytes) {
    std::vector<HostRange> ranges;
    const std::lock_guard<std::recursive_mutex> lock(table().mutex);
    char *next = static_cast<char *>(const_cast<void *>(array)), *const end = next + bytes;
    auto entry = table().by_end.upper_bound(next);
    while (next < end) {
        const bool more = entry != table().by_end.end();
        const bool ours = more && entry->second.begin <= next;
        char *stop = std::min(end, !more ? end : ours ? entry->first : entry->second.begin);
        ranges.push_back(
            {next, size_t(stop - next), ours, ours ? (entry++)->second.owner.lock() : nullptr});
        next = stop;
    }
    return ranges;
}
