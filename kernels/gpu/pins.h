// Host memory registered for direct transfer. The runtime's registrations belong to the whole
// process and may not overlap, so all solvers share one table of them.
#pragma once

#include "resources.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <unistd.h>
#include <vector>

class Registration;

// Part of an array, with no edge of one of our registrations inside it.
struct Stretch {
    char *begin;
    size_t bytes;
    bool ours;
    std::shared_ptr<Registration> registration; // null if not ours, or ours but on its way out
};

class Registration {
  public:
    using Holds = std::vector<std::shared_ptr<Registration>>;

    static std::vector<Stretch> split(const void *array, size_t bytes) {
        std::vector<Stretch> stretches;
        const std::lock_guard<std::recursive_mutex> lock(table().mutex);
        char *next = static_cast<char *>(const_cast<void *>(array)), *const end = next + bytes;
        auto entry = table().by_end.upper_bound(next);
        while (next < end) {
            const bool more = entry != table().by_end.end();
            const bool ours = more && entry->second.begin <= next;
            char *stop = std::min(end, !more ? end : ours ? entry->first : entry->second.begin);
            stretches.push_back(
                {next, size_t(stop - next), ours, ours ? (entry++)->second.owner.lock() : nullptr});
            next = stop;
        }
        return stretches;
    }

    // Registers only the pages wholly inside the array: a neighbour that began in a registered
    // page and ran on past it could no longer be copied by the host.
    static Holds pin(const void *array, size_t bytes) {
        const uintptr_t page = sysconf(_SC_PAGESIZE);
        const size_t head = std::min<size_t>(bytes, -reinterpret_cast<uintptr_t>(array) % page);
        const std::lock_guard<std::recursive_mutex> lock(table().mutex);
        Holds holds;
        for (const Stretch &stretch :
             split(static_cast<const char *>(array) + head, (bytes - head) / page * page))
            holds.push_back(stretch.ours ? stretch.registration : add(stretch));
        return holds;
    }

    ~Registration() {
        if (!begin)
            return;
        const std::lock_guard<std::recursive_mutex> lock(table().mutex);
        check_later(GPU(HostUnregister)(begin));
        table().by_end.erase(end);
    }

  private:
    struct Entry {
        char *begin;
        std::weak_ptr<Registration> owner;
    };
    struct Table {
        std::recursive_mutex mutex;
        std::map<char *, Entry> by_end;
    };

    // Never destroyed: a host may finalise a solver from an exit handler.
    static Table &table() {
        static Table *const one = new Table;
        return *one;
    }

    // Null where the host has pinned some of it. HIP does not document registering twice, so ask.
    static std::shared_ptr<Registration> add(const Stretch &gap) {
        if (memory_kind(gap.begin).type != MemoryKind::PAGEABLE ||
            memory_kind(gap.begin + gap.bytes - 1).type != MemoryKind::PAGEABLE)
            return nullptr;
        auto made = std::make_shared<Registration>();
        const gpu_error error =
            taken(GPU(HostRegister)(gap.begin, gap.bytes, GPU(HostRegisterPortable)));
        if (error == GPU(ErrorHostMemoryAlreadyRegistered))
            return nullptr;
        if (error != GPU(Success))
            fail(HADVPPM_NO_MEMORY,
                 GPU_BACKEND " could not pin %zu bytes: %s; the array can be used unpinned",
                 gap.bytes, GPU(GetErrorString)(error));
        made->begin = gap.begin;
        made->end = gap.begin + gap.bytes;
        table().by_end[made->end] = {made->begin, made};
        return made;
    }

    char *begin = nullptr, *end = nullptr;
};
