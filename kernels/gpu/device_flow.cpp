#include "gpu/device_flow.h"

#include "gpu/runtime/profiler.h"

#include <algorithm>

namespace {

constexpr size_t MOST_CHUNK_BYTES = size_t(8) << 20;
// Up to this size, gathering a flow on the host costs less than the calls that it saves.
constexpr size_t SMALL_FLOW_BYTES = size_t(512) << 10;

} // namespace

DeviceFlow::DeviceFlow(const checked_grid &grid, Pipeline &pipeline)
    : pipeline(pipeline), cells(grid.plane * grid.nz),
      chunk_bytes(std::clamp(cells * sizeof(float), SMALL_FLOW_BYTES, MOST_CHUNK_BYTES)) {
    for (Chunk &chunk : chunks)
        chunk.buffer = pinned_array<char>(chunk_bytes, "uploading flows");
}

FlowArrays DeviceFlow::bring(const flow_fields &flow, gpu_stream stream) {
    FlowArrays arrays = {flow.u, flow.v, flow.depth};
    if (!flow.on_device && !fields.get())
        fields = device_array<float>(FLOW_ARRAYS * cells, "winds and depths");
    std::vector<HostArray> missing;
    float *room = fields.get();
    for (const auto &[name, array] :
         {std::pair{"u", &arrays.u}, {"v", &arrays.v}, {"depth", &arrays.depth}}) {
        if (*array && flow.on_device) {
            check_on_device(name, *array, pipeline.device);
        } else if (*array) {
            if (fields_of != flow.serial)
                missing.push_back(host_array(*array, cells * sizeof(float)));
            *array = std::exchange(room, room + cells);
        }
    }
    if (flow.on_device) {
        timeline().mark(stream);
    } else if (!missing.empty()) {
        fields_of = 0;
        upload_fields(missing, stream);
        fields_of = flow.serial;
    }
    return arrays;
}

void DeviceFlow::upload_fields(const std::vector<HostArray> &arrays, gpu_stream stream) {
    const size_t bytes = arrays.size() * cells * sizeof(float);
    if (bytes <= SMALL_FLOW_BYTES)
        upload_together(arrays, stream);
    else
        for (size_t n = 0; n < arrays.size(); n++)
            upload(fields.get() + n * cells, arrays[n], stream);
    pipeline.timings.bytes_uploaded += bytes;
}

void DeviceFlow::finish() {
    for (size_t n = 0; n < CHUNKS; n++)
        next_chunk();
}

void DeviceFlow::forget() {
    for (Chunk &chunk : chunks) {
        chunk.transfer = {};
        chunk.timeline.forget();
    }
}

void DeviceFlow::upload_constants(float *device, const float *values, size_t count) {
    upload(device, {reinterpret_cast<const char *>(values), count * sizeof *values, false},
           pipeline.first_stream({}));
    finish();
}

DeviceFlow::Chunk &DeviceFlow::next_chunk() {
    latest = (latest + 1) % CHUNKS;
    chunks[latest].timeline.finish();
    chunks[latest].transfer = {};
    return chunks[latest];
}

void DeviceFlow::upload(float *device, const HostArray &array, gpu_stream stream) {
    for (size_t done = 0; done < array.bytes; done += chunk_bytes) {
        Chunk &chunk = next_chunk();
        chunk.transfer =
            Transfer(array.piece(done, std::min(chunk_bytes, array.bytes - done)),
                     device + done / sizeof *device, chunk.buffer.get(), pipeline.stager);
        chunk.timeline.mark(stream);
        chunk.transfer.queue_upload(stream);
        chunk.timeline.mark(stream, &pipeline.timings.upload);
    }
}

void DeviceFlow::upload_together(const std::vector<HostArray> &arrays, gpu_stream stream) {
    Chunk &chunk = next_chunk();
    size_t bytes = 0;
    for (const HostArray &array : arrays) {
        pipeline.stager.fill(chunk.buffer.get() + bytes, array.begin, array.bytes);
        bytes += array.bytes;
    }
    const ProfiledRange range("hadvppm upload");
    chunk.timeline.mark(stream);
    check(queue_copy(fields.get(), chunk.buffer.get(), bytes, stream), "upload a flow");
    chunk.timeline.mark(stream, &pipeline.timings.upload);
}
