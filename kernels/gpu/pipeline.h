// One solver's steps on its GPU: batches of planes go up, through the kernels and down, on streams
// of their own, so that all three overlap.
#pragma once

#include "batch_buffers.h"
#include "device_flow.h"

class Pipeline {
  public:
    Pipeline(const checked_grid &grid, const backend_settings &settings, HostCopier copier)
        : grid(grid), copier(copier), no_overlap(settings.no_overlap), flow(grid, copier, up.get()),
          buffers(flow.device_grid(), settings.device_memory) {}

    // Fails if the module has no code for this device.
    void probe() {
        check(keeping_subnormals::kernels().probe(up.get()), "run a kernel");
        check(GPU(StreamSynchronize)(up.get()), "run a kernel");
    }

    void survey(const KernelSet &kernels, const flow_fields &fields, placement where,
                row_extremes *rows) {
        timings = {};
        flow.survey(kernels, fields, first_stream(where), rows, timings);
    }

    // Everything that may refuse a step.
    void make_ready(const KernelSet &kernels, const transport_job &job) {
        if (!job.flow_is_new)
            timings = {};
        if (job.species == 0)
            return;
        buffers.fit(plane_count(job), job.where.on_device);
        flow.load_geometry(kernels, *job.flow,
                           job.where.on_device ? first_stream(job.where) : loading.get(), timings);
    }

    void run(const KernelSet &kernels, const transport_job &job) {
        if (job.species == 0)
            return;
        if (job.totals)
            std::fill_n(job.totals, size_t(job.species) * MASSES_PER_SPECIES, 0.0);
        const size_t slots = no_overlap ? 1 : buffers.slots, planes = plane_count(job);
        size_t turn = 0;
        for (size_t first = 0; first < planes; first += buffers.batch_planes, turn++) {
            retire(turn % slots, job);
            submit(turn % slots, kernels, job, first,
                   std::min(buffers.batch_planes, planes - first));
        }
        for (size_t n = 0; n < slots; n++) // oldest first, which fixes the order of the sums
            retire((turn + n) % slots, job);
        timings.kernels += flow.loading.finish();
    }

    void copy(const hadvppm_copy *copies, int count) {
        const auto stream = [&](int n) { return n == 0 ? up.get() : down.get(); };
        for (int n = 0; n < count; n++)
            check(queue_copy(copies[n].to, copies[n].from, copies[n].bytes, stream(n)), "copy");
        for (int n = 0; n < count; n++)
            check(GPU(StreamSynchronize)(stream(n)), "copy");
    }

    // After a failure: nothing queued may touch the caller's arrays once the call has returned.
    void drain(placement where) {
        for (const gpu_stream stream : {first_stream(where), loading.get(), up.get()})
            check_later(GPU(StreamSynchronize)(stream));
        for (const Batch &batch : batches)
            check_later(GPU(StreamSynchronize)(batch.stream.get()));
        check_later(GPU(StreamSynchronize)(down.get()));
    }

    hadvppm_timings timings{};

  private:
    struct Batch {
        // A small batch does not fill the card, so each has a stream for its kernels.
        Stream stream = new_stream();
        Span upload, kernels, download;
        std::optional<Transfer> transfer;
        size_t first_plane = 0, planes = 0;
    };

    size_t plane_count(const transport_job &job) const { return size_t(job.species) * grid.nz; }

    gpu_stream first_stream(placement where) const {
        return where.on_device ? static_cast<gpu_stream>(where.stream) : up.get();
    }

    void submit(size_t n, const KernelSet &kernels, const transport_job &job, size_t first,
                size_t planes) {
        Batch &batch = batches[n];
        const BatchBuffers::Slot slot = buffers.slot(n);
        const bool on_host = !job.where.on_device;
        const gpu_stream compute = on_host ? batch.stream.get() : first_stream(job.where);
        const gpu_stream results = on_host ? down.get() : compute;
        float *conc = job.conc + first * grid.plane;
        batch.first_plane = first;
        batch.planes = planes;

        if (on_host) {
            const size_t bytes = planes * grid.plane * sizeof(float);
            batch.transfer.emplace(conc, slot.conc, bytes, slot.host_conc);
            batch.transfer->fill_buffer(copier);
            batch.upload.queue(up.get(), [&] { batch.transfer->queue_upload(copier, up.get()); });
            check(GPU(StreamWaitEvent)(compute, flow.loading.done(), 0), "order its work");
            check(GPU(StreamWaitEvent)(compute, batch.upload.done(), 0), "order its work");
            timings.bytes_uploaded += bytes;
            timings.bytes_downloaded += bytes;
        }
        const BatchArguments arguments = {flow.device_grid(),       on_host ? slot.conc : conc,
                                          int32_t(first % grid.nz), int32_t(planes),
                                          slot.strip_mass,          slot.plane_mass};
        batch.kernels.queue(compute, [&] { check(kernels.advect(arguments, compute), "advect"); });
        if (on_host)
            check(GPU(StreamWaitEvent)(results, batch.kernels.done(), 0), "order its work");
        batch.download.queue(results, [&] {
            if (on_host)
                batch.transfer->queue_download(results);
            if (job.totals) {
                const size_t bytes = planes * MASSES_PER_SPECIES * sizeof(double);
                check(queue_copy(slot.host_mass, slot.plane_mass, bytes, results),
                      "download the boundary mass");
                timings.bytes_downloaded += bytes;
            }
        });
    }

    // Waits for the slot's batch, if it has one, and hands over its results.
    void retire(size_t n, const transport_job &job) {
        Batch &batch = batches[n];
        timings.download += batch.download.finish();
        if (batch.transfer)
            batch.transfer->empty_buffer(copier);
        batch.transfer.reset();
        const double *mass = buffers.slot(n).host_mass;
        for (size_t plane = 0; job.totals && plane < batch.planes; plane++) {
            const size_t species = (batch.first_plane + plane) / grid.nz;
            for (size_t m = 0; m < MASSES_PER_SPECIES; m++, mass++)
                if (grid.at_edge[m / MASSES_PER_SIDE])
                    job.totals[species * MASSES_PER_SPECIES + m] += *mass;
        }
        batch.planes = 0;
        timings.kernels += batch.kernels.finish();
        timings.upload += batch.upload.finish();
    }

    const checked_grid &grid;
    HostCopier copier;
    bool no_overlap;
    Stream up = new_stream(), down = new_stream(), loading = new_stream();
    DeviceFlow flow;
    BatchBuffers buffers;
    Batch batches[MOST_SLOTS];
};
