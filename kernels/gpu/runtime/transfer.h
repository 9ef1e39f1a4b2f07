// Transfers the caller's arrays to and from the device: directly where they are pinned, and through
// a pinned buffer of ours where they are not.
#pragma once

#include "gpu/runtime/device_choice.h"
#include "gpu/runtime/pins.h"

// Copies between the caller's memory and our pinned buffers, and counts that as transfer time.
struct Stager {
    const core_services *services;
    int32_t threads;
    hadvppm_timings *timings;

    void fill(void *buffer, const void *array, size_t bytes) const {
        copy(buffer, array, bytes, timings->upload);
    }
    void empty(void *array, const void *buffer, size_t bytes) const {
        copy(array, buffer, bytes, timings->download);
    }
    void copy(void *to, const void *from, size_t bytes, double &account) const;
};

// This is an array of the caller's, or a piece of one.
struct HostArray {
    const char *begin;
    size_t bytes;
    bool pinned_by_host;

    HostArray piece(size_t offset, size_t length) const {
        return {begin + offset, length, pinned_by_host};
    }
};

HostArray host_array(const void *begin, size_t bytes);
// Refuses an array that this device's kernels cannot reach.
void check_on_device(const char *name, const void *array, const Device &device);

// A transfer that is made with no arguments moves nothing.
class Transfer {
  public:
    Transfer() = default;
    // Fills the buffer, which is as large as the piece, and is this transfer's until it has
    // finished.
    Transfer(const HostArray &piece, void *device, void *buffer, Stager stager);

    void queue_upload(gpu_stream stream);
    void queue_download(gpu_stream stream) const;
    // Copies the staged parts to the array, once the download has finished.
    void empty_buffer() const;

  private:
    struct Part {
        HostRange host;
        char *device, *buffer;
        bool direct;
    };

    Stager stager{};
    std::vector<Part> parts;
};

// Queues the runtime's own copy between any two places. It is split at the edges of registrations,
// which the runtime refuses to cross.
void queue_bare_copy(const hadvppm_copy &copy, gpu_stream stream);
