// Decides how large a job's batches are, and holds their memory.
#pragma once

#include "gpu/runtime/resources.h"

// A batch's kernels take several times as long as its copies, and one does not fill a large card.
constexpr size_t MOST_SLOTS = 8;

// An array is a row of work units, and a batch may end after any of them.
struct BatchLayout {
    size_t count, most_in_batch;
    // A unit has values, scratch for the kernels, and results. The last two are whole doubles.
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
    void fit(const BatchLayout &wanted, bool on_device);
    Slot slot(size_t n) const;

    size_t slots = 0, batch_units = 0;

  private:
    size_t device_bytes_per_unit() const { return layout.bytes + layout.scratch_bytes; }
    size_t device_need() const { return slots * batch_units * device_bytes_per_unit(); }
    void plan(size_t budget, bool on_device);
    void allocate();

    BatchLayout layout{};
    size_t limit, affordable; // the option, and what the card has been able to give
    int patience = 0, jobs_until_retry = 0;
    DeviceArray<char> device;
    PinnedArray<char> host;
    size_t device_bytes = 0, host_bytes = 0;
};
