// Device memory, pinned memory and copies. New memory holds NaN, and ends at an unmapped page.
#include "inside.h"

#include <map>
#include <sys/mman.h>

namespace {

constexpr size_t PAGE = 4096, ALIGNMENT = 16;

enum Kind { DEVICE, ALLOCATED, REGISTERED };

struct Region {
    Kind kind;
    int device;
    char *begin;
    size_t bytes;

    char *first_page() const { return begin - reinterpret_cast<uintptr_t>(begin) % PAGE; }
    size_t page_bytes() const { return (begin + bytes - first_page() + PAGE - 1) / PAGE * PAGE; }
};

std::map<const char *, Region> regions; // by their ends
int accessors;

// The first region that overlaps the range.
const Region *region_in(const void *address, size_t bytes = 1) {
    const auto found = regions.upper_bound(static_cast<const char *>(address));
    const bool overlaps =
        found != regions.end() && found->second.begin < static_cast<const char *>(address) + bytes;
    return overlaps ? &found->second : nullptr;
}

void add(Kind kind, char *begin, size_t bytes) {
    regions[begin + bytes] = {kind, current_device(), begin, bytes};
    the_double.live_objects++;
}

cudaError_t allocate(Kind kind, void **memory, size_t bytes) {
    const auto work = [&] {
        const size_t wanted = the_double.device_bytes + (kind == DEVICE ? bytes : 0);
        if (kind == DEVICE && the_double.device_limit && wanted > the_double.device_limit)
            return cudaErrorMemoryAllocation;
        const size_t room = (bytes + PAGE) / PAGE * PAGE;
        void *pages = mmap(nullptr, room + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED || mprotect(pages, room, PROT_READ | PROT_WRITE) != 0)
            return cudaErrorMemoryAllocation;
        memset(pages, 0xff, room);
        if (kind == DEVICE)
            mprotect(pages, room, PROT_NONE);
        *memory = static_cast<char *>(pages) + (room - bytes) / ALIGNMENT * ALIGNMENT;
        add(kind, static_cast<char *>(*memory), bytes);
        the_double.allocations++;
        the_double.device_bytes = wanted;
        the_double.most_device_bytes = std::max(the_double.most_device_bytes, wanted);
        return cudaSuccess;
    };
    return runtime_call(work, cudaErrorMemoryAllocation);
}

cudaError_t release(Kind kind, void *memory) {
    if (!memory)
        return cudaSuccess;
    return releasing_call([&] {
        const Region *found = region_in(memory);
        require(found && found->begin == memory && found->kind == kind, "that is not to be freed");
        const Region region = *found; // NOLINT(clang-analyzer-core.NonNullParamChecker): required
        if (kind != REGISTERED) {
            finish_all_work();
            munmap(region.first_page(), region.page_bytes() + PAGE);
        }
        the_double.registrations -= kind == REGISTERED;
        the_double.device_bytes -= kind == DEVICE ? region.bytes : 0;
        regions.erase(region.begin + region.bytes);
    });
}

void protect_device_memory(int access) {
    for (const auto &[end, region] : regions)
        if (region.kind == DEVICE)
            mprotect(region.first_page(), region.page_bytes(), access);
}

bool overruns(const Region *region, const void *address, size_t bytes) {
    return region && static_cast<const char *>(address) + bytes > region->begin + region->bytes;
}

} // namespace

DeviceAccess::DeviceAccess() {
    if (accessors++ == 0)
        protect_device_memory(PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
    if (--accessors == 0)
        protect_device_memory(PROT_NONE);
}

bool on_current_device(const void *address) {
    const Region *region = region_in(address);
    return region && region->kind == DEVICE && region->device == current_device();
}

cudaError_t cudaMalloc(void **memory, size_t bytes) { return allocate(DEVICE, memory, bytes); }
cudaError_t cudaFree(void *memory) { return release(DEVICE, memory); }
cudaError_t cudaFreeHost(void *memory) { return release(ALLOCATED, memory); }
cudaError_t cudaHostUnregister(void *memory) { return release(REGISTERED, memory); }

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned) {
    return allocate(ALLOCATED, memory, bytes);
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned) {
    return runtime_call([&] {
        if (bytes == 0)
            return cudaErrorInvalidValue;
        if (region_in(memory, bytes))
            return cudaErrorHostMemoryAlreadyRegistered;
        add(REGISTERED, static_cast<char *>(memory), bytes);
        the_double.registrations++;
        return cudaSuccess;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *address) {
    return runtime_call([&] {
        current_device();
        if (const Region *region = region_in(address))
            *attributes = {region->kind == DEVICE ? cudaMemoryTypeDevice : cudaMemoryTypeHost,
                           region->device};
        else
            *attributes = {
                all_memory_is_managed() ? cudaMemoryTypeManaged : cudaMemoryTypeUnregistered, -2};
        return cudaSuccess;
    });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, int, cudaStream_t stream) {
    return runtime_call([&] {
        const Region *target = region_in(to), *source = region_in(from);
        if (overruns(target, to, bytes) || overruns(source, from, bytes))
            return cudaErrorInvalidValue;
        const Region *host = target && target->kind == DEVICE ? source : target;
        the_double.link_bytes += !host || host->kind != DEVICE ? bytes : 0;
        the_double.registered_bytes += host && host->kind == REGISTERED ? bytes : 0;
        const bool pageable = !target || !source;
        queue_work(stream, [=] {
            require(pageable || (region_in(to) && region_in(from)), "a copy outlived its memory");
            memcpy(to, from, bytes);
        });
        if (pageable) { // the slowest that the rules allow
            the_double.pageable_bytes += bytes;
            finish_stream(stream);
        }
        return cudaSuccess;
    });
}
