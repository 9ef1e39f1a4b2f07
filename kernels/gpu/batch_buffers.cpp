#include "gpu/batch_buffers.h"

#include <algorithm>

namespace {

// Only the first upload and the last download overlap nothing, so a job wants many batches; but a
// small one is mostly latency.
constexpr size_t BATCHES_WANTED = 24, LEAST_BATCH_BYTES = size_t(2) << 20;
constexpr int MOST_JOBS_BETWEEN_RETRIES = 16;

size_t rounded_up_ratio(size_t a, size_t b) { return (a + b - 1) / b; }

} // namespace

void BatchBuffers::fit(const BatchLayout &wanted, bool on_device) {
    layout = wanted;
    layout.bytes = on_device ? 0 : wanted.bytes;
    if (device_bytes_per_unit() > limit)
        fail(
            HADVPPM_NO_MEMORY,
            "the smallest batch needs %zu bytes of buffers, but device_memory allows %zu; raise it",
            device_bytes_per_unit(), limit);
    // A shortage may pass. Asking again is slow, so it is done less often while it lasts.
    if (jobs_until_retry > 0 && --jobs_until_retry == 0)
        affordable = limit;
    size_t budget = affordable;
    for (;; budget = device_need() / 2) {
        plan(budget, on_device);
        try {
            allocate();
            break;
        } catch (const Failure &failure) {
            if (failure.status != HADVPPM_NO_MEMORY || slots * batch_units == 1)
                throw;
        }
    }
    if (budget < affordable) {
        jobs_until_retry = patience = std::clamp(2 * patience, 1, MOST_JOBS_BETWEEN_RETRIES);
        affordable = budget;
    }
}

BatchBuffers::Slot BatchBuffers::slot(size_t n) const {
    const size_t all = slots * batch_units, first = n * batch_units;
    // The doubles come first, for their alignment.
    return {device.get() + all * layout.scratch_bytes + first * layout.bytes,
            device.get() + first * layout.scratch_bytes,
            host.get() + all * layout.result_bytes + first * layout.bytes,
            host.get() + first * layout.result_bytes};
}

void BatchBuffers::plan(size_t budget, bool on_device) {
    const size_t room = std::max<size_t>(budget / device_bytes_per_unit(), 1);
    const size_t batches =
        std::clamp<size_t>(layout.count * layout.bytes / LEAST_BATCH_BYTES, 1, BATCHES_WANTED);
    slots = on_device ? 1 : std::min(MOST_SLOTS, room);
    batch_units =
        std::min({rounded_up_ratio(layout.count, batches), room / slots, layout.most_in_batch});
    slots = std::min(slots, rounded_up_ratio(layout.count, batch_units));
}

void BatchBuffers::allocate() {
    if (device_need() > device_bytes) {
        device = DeviceArray<char>();
        device_bytes = 0;
        device = device_array<char>(device_need(), "batch buffers");
        device_bytes = device_need();
    }
    const size_t host_need = slots * batch_units * (layout.bytes + layout.result_bytes);
    if (host_need > host_bytes) {
        host = PinnedArray<char>();
        host_bytes = 0;
        host = pinned_array<char>(host_need, "batch buffers");
        host_bytes = host_need;
    }
}
