// Device memory, pinned memory and copies. New memory holds NaN, and ends at an unmapped page.
#include "hip/hip_runtime.h"
#include "inside.h"

#include <cstdint>
#include <map>
#include <sys/mman.h>

namespace {

constexpr size_t PAGE = 4096, ALIGNMENT = 16;

enum Kind { DEVICE, ALLOCATED, REGISTERED };

struct Region {
    Kind kind;
    FakeContext *context;
    char *begin;
    size_t bytes;
    bool behind_hip = false;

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
    regions[begin + bytes] = {kind, current_context(), begin, bytes};
    fake_gpu.live_objects++;
}

cudaError_t allocate(Kind kind, void **memory, size_t bytes) {
    const auto work = [&] {
        if (kind == DEVICE && !take_device_memory(bytes))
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
        fake_gpu.allocations++;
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
        fake_gpu.registrations -= kind == REGISTERED;
        fake_gpu.device_bytes -= kind == DEVICE ? region.bytes : 0;
        regions.erase(region.begin + region.bytes);
    });
}

void protect_device_memory(int access) {
    for (const auto &[end, region] : regions)
        if (region.kind == DEVICE)
            mprotect(region.first_page(), region.page_bytes(), access);
}

bool crosses_an_edge(const void *address, size_t bytes) {
    const Region *region = region_in(address, bytes);
    const char *first = static_cast<const char *>(address);
    return region && (first < region->begin || first + bytes > region->begin + region->bytes);
}

// HIP has one endless allocation, on device 0, for all that it can reach but did not allocate.
bool in_hips_arena(const Region *region) { return region ? region->behind_hip : fake_gpu.xnack; }

} // namespace

DeviceAccess::DeviceAccess() {
    if (accessors++ == 0)
        protect_device_memory(PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
    if (--accessors == 0)
        protect_device_memory(PROT_NONE);
}

bool take_device_memory(size_t bytes) {
    if (fake_gpu.device_limit && fake_gpu.device_bytes + bytes > fake_gpu.device_limit)
        return false;
    fake_gpu.device_bytes += bytes;
    fake_gpu.most_device_bytes = std::max(fake_gpu.most_device_bytes, fake_gpu.device_bytes);
    return true;
}

void free_memory_of(const FakeContext *context) {
    for (auto at = regions.begin(); at != regions.end();) {
        const Region region = at->second;
        at = region.context == context ? regions.erase(at) : std::next(at);
        fake_gpu.registrations -= region.context == context && region.kind == REGISTERED;
        if (region.context == context && region.kind != REGISTERED)
            munmap(region.first_page(), region.page_bytes() + PAGE);
    }
}

bool kernels_can_reach(const void *address) {
    const Region *region = region_in(address);
    if (fake_gpu.unified && (!region || region->kind != DEVICE))
        return true;
    if (!region)
        return all_memory_is_managed() || fake_gpu.xnack;
    return region->kind == DEVICE ? region->context == current_context()
                                  : region->kind == ALLOCATED || all_memory_is_managed();
}

cudaError_t fake_gpu_allocate_behind_hip(void **memory, size_t bytes) {
    const cudaError_t error = allocate(DEVICE, memory, bytes);
    if (error == cudaSuccess)
        regions[static_cast<char *>(*memory) + bytes].behind_hip = true;
    return error;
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
        if (const char *pins = getenv("FAKE_GPU_PINS"); pins && *pins == '0')
            return cudaErrorMemoryAllocation;
        if (region_in(memory, bytes))
            return cudaErrorHostMemoryAlreadyRegistered;
        add(REGISTERED, static_cast<char *>(memory), bytes);
        fake_gpu.registrations++;
        return cudaSuccess;
    });
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **values, size_t address) {
    enum { CONTEXT = 1, MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9 };
    return runtime_call([&] {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are numbers
        const Region *region = region_in(reinterpret_cast<const void *>(address));
        for (unsigned n = 0; n < count; n++) {
            int *number = static_cast<int *>(values[n]);
            if (attributes[n] == CONTEXT)
                *static_cast<void **>(values[n]) = region ? region->context : nullptr;
            else if (attributes[n] == MEMORY_TYPE)
                *number = !region ? 0 : region->kind == DEVICE ? 2 : 1;
            else if (attributes[n] == IS_MANAGED)
                *number = !region && all_memory_is_managed();
            else if (attributes[n] == DEVICE_ORDINAL)
                *number = region ? region->context->device : -2;
            else
                return cudaErrorInvalidValue;
        }
        return cudaSuccess;
    });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address) {
    return runtime_call([&] {
        const Region *region = region_in(address);
        if (in_hips_arena(region))
            *attributes = {hipMemoryTypeDevice, 0, false};
        else if (region)
            *attributes = {region->kind == DEVICE ? hipMemoryTypeDevice : hipMemoryTypeHost,
                           region->context->device, false};
        else
            return hipErrorInvalidValue;
        return hipSuccess;
    });
}

hipError_t hipMemPtrGetInfo(void *address, size_t *bytes) {
    return runtime_call([&] {
        const Region *region = region_in(address);
        *bytes = in_hips_arena(region) ? SIZE_MAX : region ? region->bytes : 0;
        return *bytes ? hipSuccess : hipErrorInvalidValue;
    });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, int, cudaStream_t stream) {
    return runtime_call([&] {
        const Region *target = region_in(to), *source = region_in(from);
        if (crosses_an_edge(to, bytes) || crosses_an_edge(from, bytes))
            return cudaErrorInvalidValue;
        const Region *host = target && target->kind == DEVICE ? source : target;
        fake_gpu.transferred_bytes += !host || host->kind != DEVICE ? bytes : 0;
        fake_gpu.registered_bytes += host && host->kind == REGISTERED ? bytes : 0;
        const bool pageable = !target || !source;
        queue_work(stream, [=] {
            require(pageable || (region_in(to) && region_in(from)), "a copy outlived its memory");
            memcpy(to, from, bytes);
        });
        if (pageable) { // the slowest that the rules allow
            fake_gpu.pageable_bytes += bytes;
            finish_stream(stream);
        }
        return cudaSuccess;
    });
}
