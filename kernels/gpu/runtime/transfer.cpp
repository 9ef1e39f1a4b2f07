#include "gpu/runtime/transfer.h"

#include "common/clock.h"
#include "gpu/runtime/profiler.h"
#include "gpu/runtime/resources.h"

#include <string.h>

namespace {

// Gives false if the runtime refuses the copy for crossing the edge of a registration or an
// allocation.
bool try_copy(void *to, const void *from, size_t bytes, gpu_stream stream, const char *action) {
    const gpu_error error = hidden_from_host(queue_copy(to, from, bytes, stream));
    if (error != GPU(ErrorInvalidValue))
        check(error, action);
    return error == GPU(Success);
}

// This crosses the edges of the host's own registrations, which the runtime does not reveal.
void copy_through_buffer(char *to, const char *from, size_t bytes, gpu_stream stream) {
    const PinnedArray<char> buffer = pinned_array<char>(bytes, "a copy");
    const auto move = [&](char *target, const char *source, const char *callers) {
        if (memory_kind(callers).type != MemoryKind::DEVICE)
            memcpy(target, source, bytes);
        else if (try_copy(target, source, bytes, stream, "copy"))
            check(GPU(StreamSynchronize)(stream), "copy");
        else
            fail(HADVPPM_BAD_ARGUMENT,
                 "a copy of %zu bytes runs past the end of the device memory at %p", bytes,
                 static_cast<const void *>(callers));
    };
    move(buffer.get(), from, from);
    move(to, buffer.get(), to);
}

} // namespace

void Stager::copy(void *to, const void *from, size_t bytes, double &account) const {
    const ProfiledRange range("hadvppm staging");
    const double began = monotonic_seconds();
    services->copy_with_threads(to, from, bytes, threads);
    const double seconds = monotonic_seconds() - began;
    account += seconds;
    timings->staging += seconds;
}

HostArray host_array(const void *begin, size_t bytes) {
    const char *first = static_cast<const char *>(begin);
    const auto pinned = [](const char *at) { return memory_kind(at).type == MemoryKind::PINNED; };
    return {first, bytes, pinned(first) && pinned(first + bytes - 1)};
}

void check_on_device(const char *name, const void *array, const Device &device) {
    const MemoryKind kind = memory_kind(array);
    const bool on_host = kind.type == MemoryKind::PAGEABLE || kind.type == MemoryKind::PINNED;
    if (on_host && !device.reaches_host_memory)
        fail(HADVPPM_BAD_ARGUMENT, "%s is in host memory; use the call without _device", name);
    if (kind.type != MemoryKind::DEVICE || kind.device == MemoryKind::UNKNOWN_DEVICE)
        return;
    if (kind.device != device.number)
        fail(HADVPPM_BAD_ARGUMENT, "%s is on device %d, but the solver is on device %d", name,
             kind.device, device.number);
    if (kind.in_other_context)
        fail(HADVPPM_BAD_ARGUMENT,
             "%s belongs to another context than the solver; call hadvppm_init while that context "
             "is current, as it is inside an OpenACC or OpenMP data region",
             name);
}

Transfer::Transfer(const HostArray &piece, void *device, void *buffer, Stager stager)
    : stager(stager) {
    for (HostRange &range : split_at_registrations(piece.begin, piece.bytes)) {
        const ptrdiff_t offset = range.begin - piece.begin;
        const bool direct = range.ours ? bool(range.registration) : piece.pinned_by_host;
        char *staged = static_cast<char *>(buffer) + offset;
        if (!direct)
            stager.fill(staged, range.begin, range.bytes);
        parts.push_back({std::move(range), static_cast<char *>(device) + offset, staged, direct});
    }
}

void Transfer::queue_upload(gpu_stream stream) {
    const ProfiledRange range("hadvppm upload");
    for (Part &part : parts) {
        const HostRange &host = part.host;
        if (part.direct && try_copy(part.device, host.begin, host.bytes, stream, "upload an array"))
            continue;
        if (std::exchange(part.direct, false)) // it spans two of the host's own registrations
            stager.fill(part.buffer, host.begin, host.bytes);
        check(queue_copy(part.device, part.buffer, host.bytes, stream), "upload an array");
    }
}

void Transfer::queue_download(gpu_stream stream) const {
    const ProfiledRange range("hadvppm download");
    for (const Part &part : parts)
        check(queue_copy(part.direct ? part.host.begin : part.buffer, part.device, part.host.bytes,
                         stream),
              "download an array");
}

void Transfer::empty_buffer() const {
    for (const Part &part : parts)
        if (!part.direct)
            stager.empty(part.host.begin, part.buffer, part.host.bytes);
}

void queue_bare_copy(const hadvppm_copy &copy, gpu_stream stream) {
    const char *from = static_cast<const char *>(copy.from);
    for (const HostRange &target : split_at_registrations(copy.to, copy.bytes)) {
        char *to = target.begin;
        for (const HostRange &source : split_at_registrations(from, target.bytes)) {
            if (!try_copy(to, from, source.bytes, stream, "copy"))
                copy_through_buffer(to, from, source.bytes, stream);
            to += source.bytes;
            from += source.bytes;
        }
    }
}
