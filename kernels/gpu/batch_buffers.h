// Decides how large a job's batches are, and holds their memory.
#pragma once

#include "gpu/runtime/resources.h"

// A batch's kernels take several times as long as its copies, and one does not fill a large card.
constexpr size_t MOST_SLOTS = 8;

// An array as a row of grains, which batches may split anywhere between.
struct Grains {
    size_t count, most_in_batch;
    // For each: its own, the kernels' scratch, and their results. The last two are whole doubles.
    size_t bytes, scratch_bytes, result_bytes;
};

class BatchBuffers {
  public:
    struct Slot {
        char *values, *scratch;  // on the device
        char *staging, *results; // pinned
    };

    explicit BatchBuffers(size_t limit) : limit(limit), affordable(limit) {}

    // An array that is on the device needs no room for its values.
    void fit(const Grains &wanted, bool on_device);
    Slot slot(size_t n) const;

    size_t slots = 0, batch_grains = 0;

  private:
    size_t device_bytes_per_grain() const { return grains.bytes + grains.scratch_bytes; }
    size_t device_need() const { return slots * batch_grains * device_bytes_per_grain(); }
    void plan(size_t budget, bool on_device);
    void allocate();

    Grains grains{};
    size_t limit, affordable; // the option, and what the card has been able to give
    int patience = 0, jobs_until_retry = 0;
    DeviceArray<char> device;
    PinnedArray<char> host;
    size_t device_bytes = 0, host_bytes = 0;
};
