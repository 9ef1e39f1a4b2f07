#include "gpu/pipeline.h"

Pipeline::Pipeline(const Device &device, const backend_settings &settings,
                   const core_services *core)
    : device(device), stager{core, settings.threads, &timings}, no_overlap(settings.no_overlap),
      buffers(settings.device_memory) {
    for (Stream &stream : batch_streams)
        stream = new_stream();
}

void Pipeline::begin(void *array, const BatchLayout &of, placement at) {
    if (begun)
        drain(where);
    layout = of;
    where = at;
    if (where.on_device) {
        check_on_device("conc", array, device);
        on_device = static_cast<char *>(array);
    } else {
        host = host_array(array, layout.count * layout.bytes);
    }
    buffers.fit(layout, where.on_device);
    used_slots = no_overlap ? 1 : buffers.slots;
    begun = true;
    upload(0);
}

void Pipeline::run(BatchWork &work) {
    begun = false;
    const gpu_stream first = first_stream(where);
    in_flight(0).timeline.mark(first);
    work.queue_setup(first);
    in_flight(0).timeline.mark(first, &timings.kernels);
    compute_and_download(0, work);

    size_t turn = 1;
    for (; turn * buffers.batch_units < layout.count; turn++) {
        retire(turn, work);
        upload(turn);
        compute_and_download(turn, work);
    }
    for (size_t n = 0; n < used_slots; n++) // oldest first
        retire(turn + n, work);
}

void Pipeline::upload(size_t turn) {
    InFlight &slot = in_flight(turn);
    const BatchBuffers::Slot room = buffers.slot(turn % used_slots);
    const size_t first = turn * buffers.batch_units, offset = first * layout.bytes;
    const size_t count = std::min(buffers.batch_units, layout.count - first);
    slot.batch = {first, count, where.on_device ? on_device + offset : room.values, room.scratch,
                  room.results};
    if (where.on_device) {
        slot.timeline.mark(first_stream(where));
        return;
    }
    const size_t bytes = count * layout.bytes;
    slot.transfer = Transfer(host.piece(offset, bytes), room.values, room.staging, stager);
    slot.timeline.mark(up.get());
    slot.transfer.queue_upload(up.get());
    slot.timeline.mark(up.get(), &timings.upload);
    timings.bytes_uploaded += bytes;
}

void Pipeline::compute_and_download(size_t turn, BatchWork &work) {
    InFlight &slot = in_flight(turn);
    const gpu_stream stream =
        where.on_device ? first_stream(where) : batch_streams[turn % BATCH_STREAMS].get();
    if (!where.on_device)
        slot.timeline.hold_back(stream);
    work.queue_kernels(slot.batch, stream);
    slot.timeline.mark(stream, &timings.kernels);
    if (where.on_device)
        return;
    slot.transfer.queue_download(stream);
    slot.timeline.mark(stream, &timings.download);
    timings.bytes_downloaded += slot.batch.count * layout.bytes;
}

// Waits for the batch in this turn's slot, if it has one, and hands over its results.
void Pipeline::retire(size_t turn, BatchWork &work) {
    InFlight &slot = in_flight(turn);
    slot.timeline.finish();
    std::exchange(slot.transfer, {}).empty_buffer();
    work.collect(std::exchange(slot.batch, {}));
}

void Pipeline::drain(placement at) {
    if (!objects_are_gone()) {
        for (const gpu_stream stream : {first_stream(at), up.get()})
            check_later(GPU(StreamSynchronize)(stream));
        for (const Stream &stream : batch_streams)
            check_later(GPU(StreamSynchronize)(stream.get()));
    }
    for (InFlight &slot : slots) {
        slot.batch = {};
        slot.transfer = {};
        slot.timeline.forget();
    }
    begun = false;
}

void Pipeline::copy(const hadvppm_copy *copies, int count) {
    // Our streams do not wait for the default stream by themselves, as the runtime's own copy does.
    default_stream.forget();
    default_stream.mark(nullptr);
    for (int n = 0; n < count; n++) {
        default_stream.hold_back(batch_streams[n].get());
        queue_bare_copy(copies[n], batch_streams[n].get());
    }
    for (int n = 0; n < count; n++)
        check(GPU(StreamSynchronize)(batch_streams[n].get()), "copy");
}
