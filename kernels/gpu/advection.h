// Turns the horizontal step into work for the pipeline. Its work unit is a plane.
#pragma once

#include "gpu/device_flow.h"

class Advection final : BatchWork {
  public:
    Advection(const checked_grid &grid, Pipeline &pipeline);

    void scan_flow(const flow_fields &fields, const transport_job &coming, row_min_max *result);
    const float *sample(const transport_job &coming, cell_samples cells);
    // Does all that may refuse the job, and takes the caller's subnormal mode.
    void make_ready(const transport_job &next);
    void run();
    // Cancels the job between the calls above, or cleans up after one of them has failed.
    void abandon(placement where);

  private:
    void shape_sweep(Direction direction, index_range lines, int32_t length);
    DeviceGrid swept_grid() const;
    void queue_sweeps(const BatchArguments &batch, gpu_stream stream);
    void begin_batches(const transport_job &next);
    bool has_geometry() const { return geometry_of == job.flow->serial && geometry_by == kernels; }

    void queue_setup(gpu_stream stream) override;
    void queue_kernels(const Batch &batch, gpu_stream stream) override;
    void collect(const Batch &batch) override;

    const checked_grid &grid;
    Pipeline &pipeline;
    DeviceFlow flow;
    DeviceGrid on{};
    DeviceArray<float> lengths;
    DeviceArray<GroupGeometry> geometry[DIRECTIONS];
    DeviceArray<Layer> layers;
    PinnedArray<Layer> host_layers;
    PinnedArray<row_min_max> rows;
    PinnedArray<float> samples;
    size_t sample_room = 0;
    uint64_t scanned = 0, geometry_of = 0; // flows' serial numbers
    const KernelSet *geometry_by = nullptr;

    // These describe the job in hand.
    transport_job job{};
    const KernelSet *kernels = nullptr;
    FlowArrays arrays{};
};
