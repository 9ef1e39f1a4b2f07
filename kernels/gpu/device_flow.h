// The grid, the latest flow and its geometry, on the device.
#pragma once

#include "kernels.h"
#include "transfer.h"

#include <cstring>
#include <optional>

class DeviceFlow {
  public:
    DeviceFlow(const checked_grid &grid, HostCopier copier, gpu_stream stream)
        : copier(copier), cells(grid.plane * grid.nz), row_count(size_t(grid.ny) * grid.nz),
          chunk_cells(std::min(cells, MOST_CHUNK_CELLS)),
          lengths(device_array<float>(grid.plane + grid.ny, "the grid")),
          substeps(device_array<int32_t>(grid.nz, "the grid")),
          rows(device_array<row_extremes>(row_count, "checking flows")),
          host_substeps(pinned_array<int32_t>(grid.nz, "the grid")),
          host_rows(pinned_array<row_extremes>(row_count, "checking flows")),
          buffers(pinned_array<float>(CHUNKS * chunk_cells, "uploading flows")) {
        on.grid = grid;
        on.grid.map_scale = lengths.get();
        on.grid.dx = lengths.get() + grid.plane;
        on.substeps = substeps.get();
        shape_sweep(X, grid.swept_rows, grid.nx);
        shape_sweep(Y, grid.swept_columns, grid.ny);
        hadvppm_timings unused{};
        upload({{grid.map_scale, lengths.get(), grid.plane},
                {grid.dx, lengths.get() + grid.plane, size_t(grid.ny)}},
               stream, unused);
    }

    const DeviceGrid &device_grid() const { return on; }

    void survey(const KernelSet &kernels, const flow_fields &flow, gpu_stream stream,
                row_extremes *result, hadvppm_timings &timings) {
        const FlowArguments arguments = bring(flow, stream, timings);
        const size_t bytes = row_count * sizeof *result;
        surveying.queue(stream, [&] { check(kernels.survey(arguments, stream), "check a flow"); });
        fetching.queue(stream, [&] {
            check(queue_copy(host_rows.get(), rows.get(), bytes, stream), "check a flow");
        });
        timings.download += fetching.finish();
        timings.kernels += surveying.finish();
        timings.bytes_downloaded += bytes;
        memcpy(result, host_rows.get(), bytes);
    }

    // Queues the geometry's kernels, unless it is there already. loading.done() marks their end.
    void load_geometry(const KernelSet &kernels, const flow_fields &flow, gpu_stream stream,
                       hadvppm_timings &timings) {
        if (geometry_of == flow.serial && geometry_by == &kernels)
            return;
        geometry_of = 0;
        const FlowArguments arguments = bring(flow, stream, timings);
        const size_t bytes = on.grid.nz * sizeof(int32_t);
        memcpy(host_substeps.get(), flow.substeps, bytes);
        loading.queue(stream, [&] {
            check(queue_copy(substeps.get(), host_substeps.get(), bytes, stream), "load a flow");
            check(kernels.load_geometry(arguments, stream), "load a flow");
        });
        timings.bytes_uploaded += bytes;
        geometry_of = flow.serial;
        geometry_by = &kernels;
    }

    Span loading;

  private:
    static constexpr size_t CHUNKS = 2, MOST_CHUNK_CELLS = size_t(1) << 21;

    struct Field {
        const float *host;
        float *device;
        size_t cells;
    };

    void shape_sweep(Direction direction, index_range lines, int32_t length) {
        const int32_t strips = (lines.end - lines.first + STRIP_LINES - 1) / STRIP_LINES;
        geometry[direction] = device_array<StripGeometry>(
            size_t(on.grid.nz) * strips * (length - 1), "the grid's geometry");
        on.sweeps[direction] = {lines, strips, length, geometry[direction].get()};
    }

    FlowArguments bring(const flow_fields &flow, gpu_stream stream, hadvppm_timings &timings) {
        if (flow.on_device)
            return {on, flow.u, flow.v, flow.depth, flow.dt, rows.get()};
        if (!fields)
            fields = device_array<float>(3 * cells, "winds and depths");
        float *u = fields.get(), *v = u + cells, *depth = v + cells;
        if (fields_of != flow.serial) {
            fields_of = 0;
            upload({{flow.u, u, cells}, {flow.v, v, cells}, {flow.depth, depth, cells}}, stream,
                   timings);
            fields_of = flow.serial;
        }
        return {on, u, v, depth, flow.dt, rows.get()};
    }

    // One buffer is filled while the other crosses the link.
    void upload(std::initializer_list<Field> all, gpu_stream stream, hadvppm_timings &timings) {
        size_t turn = 0;
        for (const Field &field : all)
            for (size_t done = 0; done < field.cells; done += chunk_cells, turn++) {
                const size_t n = turn % CHUNKS;
                const size_t bytes = std::min(chunk_cells, field.cells - done) * sizeof(float);
                timings.upload += uploads[n].finish();
                transfers[n].emplace(field.host + done, field.device + done, bytes,
                                     reinterpret_cast<char *>(buffers.get() + n * chunk_cells));
                transfers[n]->fill_buffer(copier);
                uploads[n].queue(stream, [&] { transfers[n]->queue_upload(copier, stream); });
                timings.bytes_uploaded += bytes;
            }
        for (size_t n = 0; n < CHUNKS; n++) {
            timings.upload += uploads[n].finish();
            transfers[n].reset();
        }
    }

    HostCopier copier;
    size_t cells, row_count, chunk_cells;
    DeviceGrid on{};
    DeviceArray<float> lengths, fields;
    DeviceArray<int32_t> substeps;
    DeviceArray<row_extremes> rows;
    DeviceArray<StripGeometry> geometry[DIRECTIONS];
    PinnedArray<int32_t> host_substeps;
    PinnedArray<row_extremes> host_rows;
    PinnedArray<float> buffers;
    Span uploads[CHUNKS], surveying, fetching;
    std::optional<Transfer> transfers[CHUNKS];
    uint64_t fields_of = 0, geometry_of = 0; // flows' serial numbers
    const KernelSet *geometry_by = nullptr;
};
