// Moves an array through the GPU: batches go up, through some work's kernels and down, on several
// streams, so that all three overlap. It knows nothing of what the kernels do.
#pragma once

#include "gpu/batch_buffers.h"
#include "gpu/runtime/transfer.h"

struct Batch {
    size_t first, count;    // work units
    void *values, *scratch; // on the device
    void *results;          // the kernels write them, and the host reads them
};

class BatchWork {
  public:
    // This comes once for each job, and every batch's kernels follow it.
    virtual void queue_setup(gpu_stream stream) = 0;
    virtual void queue_kernels(const Batch &batch, gpu_stream stream) = 0;
    // Batches are collected in the array's order, which fixes the order of sums.
    virtual void collect(const Batch &batch) = 0;

  protected:
    ~BatchWork() = default;
};

class Pipeline {
  public:
    Pipeline(const Device &device, const backend_settings &settings, const core_services *core);

    // Gives the stream for work that comes before a job's batches.
    gpu_stream first_stream(placement where) const {
        return where.on_device ? static_cast<gpu_stream>(where.stream) : up.get();
    }

    // Does all that may refuse a job, and queues the first upload. That only reads the array.
    void begin(void *array, const BatchLayout &of, placement at);
    bool has_begun() const { return begun; }
    void run(BatchWork &work);
    // Waits for all queued work of a cancelled or failed job, so that none touches the array later.
    void drain(placement at);

    void copy(const hadvppm_copy *copies, int count);

    const Device device;
    hadvppm_timings timings{};
    const Stager stager;

  private:
    static constexpr size_t BATCH_STREAMS = HARDWARE_QUEUES - 1;

    struct InFlight {
        Batch batch{};
        Transfer transfer;
        Timeline timeline;
    };

    InFlight &in_flight(size_t turn) { return slots[turn % used_slots]; }
    void upload(size_t turn);
    void compute_and_download(size_t turn, BatchWork &work);
    void retire(size_t turn, BatchWork &work);

    bool no_overlap, begun = false;
    // Uploads take turns on one stream, so that the first batch arrives first.
    Stream up = new_stream(), batch_streams[BATCH_STREAMS];
    BatchBuffers buffers;
    InFlight slots[MOST_SLOTS];
    Timeline default_stream;

    // These describe the job in hand.
    HostArray host{};
    char *on_device = nullptr;
    BatchLayout layout{};
    placement where{};
    size_t used_slots = 0;
};
