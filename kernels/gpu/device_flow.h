// Brings a flow's winds and depths to the device, and keeps the latest there.
#pragma once

#include "gpu/device/kernels.h"
#include "gpu/pipeline.h"

class DeviceFlow {
  public:
    DeviceFlow(const checked_grid &grid, Pipeline &pipeline);

    // Queues the upload, unless the flow is on the device already. Work that follows it on the
    // stream may add its marks to timeline().
    FlowArrays bring(const flow_fields &flow, gpu_stream stream);
    Timeline &timeline() { return chunks[latest].timeline; }
    void finish();
    // Drops the uploads in flight. The pipeline must have been drained.
    void forget();

    // The upload is done when it returns.
    void upload_constants(float *device, const float *values, size_t count);

  private:
    // One buffer is filled while the other is uploaded.
    static constexpr size_t CHUNKS = 2;

    struct Chunk {
        PinnedArray<char> buffer;
        Transfer transfer;
        Timeline timeline;
    };

    Chunk &next_chunk();
    void upload_fields(const std::vector<HostArray> &arrays, gpu_stream stream);
    void upload(float *device, const HostArray &array, gpu_stream stream);
    void upload_together(const std::vector<HostArray> &arrays, gpu_stream stream);

    Pipeline &pipeline;
    size_t cells, chunk_bytes;
    DeviceArray<float> fields;
    uint64_t fields_of = 0; // the flow's serial number
    Chunk chunks[CHUNKS];
    size_t latest = 0;
};
