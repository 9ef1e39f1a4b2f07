// Moves a piece of a caller's array over the link: directly where it is pinned, and through a
// pinned buffer of ours where it is not.
#pragma once

#include "pins.h"

struct HostCopier {
    const core_services *services;
    int32_t threads;

    void operator()(void *to, const void *from, size_t bytes) const {
        services->copy_with_threads(to, from, bytes, threads);
    }
};

class Transfer {
  public:
    // The buffer is as large as the piece, and is this transfer's until it has finished.
    Transfer(const void *host, void *device, size_t bytes, char *buffer)
        : host(static_cast<const char *>(host)), device(static_cast<char *>(device)),
          buffer(buffer) {
        for (Stretch &stretch : Registration::split(host, bytes)) {
            const bool direct = stretch.ours ? bool(stretch.registration) : host_pinned(stretch);
            parts.push_back({std::move(stretch), direct});
        }
    }

    // Comes first, so that the time of the upload is the link's alone.
    void fill_buffer(const HostCopier &copy) const {
        for (const Part &part : parts)
            if (!part.direct)
                copy(buffer + offset(part), part.of.begin, part.of.bytes);
    }

    void queue_upload(const HostCopier &copy, gpu_stream stream) {
        for (Part &part : parts) {
            char *to = device + offset(part), *staged = buffer + offset(part);
            if (part.direct) {
                const gpu_error error = queue_copy(to, part.of.begin, part.of.bytes, stream);
                // The runtime refuses a copy that spans two of the host's own registrations.
                part.direct = part.of.ours || taken(error) != GPU(ErrorInvalidValue);
                if (part.direct)
                    check(error, "upload an array");
                else
                    copy(staged, part.of.begin, part.of.bytes);
            }
            if (!part.direct)
                check(queue_copy(to, staged, part.of.bytes, stream), "upload an array");
        }
    }

    void queue_download(gpu_stream stream) const {
        for (const Part &part : parts)
            check(queue_copy(part.direct ? part.of.begin : buffer + offset(part),
                             device + offset(part), part.of.bytes, stream),
                  "download an array");
    }

    // After the download has finished.
    void empty_buffer(const HostCopier &copy) const {
        for (const Part &part : parts)
            if (!part.direct)
                copy(part.of.begin, buffer + offset(part), part.of.bytes);
    }

  private:
    struct Part {
        Stretch of;
        bool direct;
    };

    static bool host_pinned(const Stretch &stretch) {
        return memory_kind(stretch.begin).type == MemoryKind::PINNED &&
               memory_kind(stretch.begin + stretch.bytes - 1).type == MemoryKind::PINNED;
    }

    size_t offset(const Part &part) const { return size_t(part.of.begin - host); }

    const char *host;
    char *device, *buffer;
    std::vector<Part> parts;
};
