// Streams and events. Work waits until something needs it, except that now and then a stream that
// nothing waits for runs first.
#include "inside.h"

#include "common/clock.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <set>
#include <thread>
#include <vector>

namespace {

struct Queue {
    FakeContext *context = nullptr;
    std::deque<std::function<void()>> work;
    size_t done = 0;
};

// A place in a queue.
struct Mark {
    std::shared_ptr<Queue> queue;
    size_t after = 0;
};

std::vector<std::shared_ptr<Queue>> queues;
std::atomic<std::thread::id> holder;

std::shared_ptr<Queue> new_queue() {
    queues.push_back(std::make_shared<Queue>());
    queues.back()->context = current_context();
    return queues.back();
}

Mark end_of(const std::shared_ptr<Queue> &queue) {
    return {queue, queue->done + queue->work.size()};
}

void run_until(const Mark &mark) {
    while (mark.queue && mark.queue->done < mark.after) {
        const std::function<void()> work = std::move(mark.queue->work.front());
        mark.queue->work.pop_front();
        if (!device_is_lost())
            work();
        mark.queue->done++;
        fake_gpu.queued_work--;
    }
}

void wait_for(const Mark &mark) {
    if (!mark.queue || mark.queue->done >= mark.after)
        return;
    const DeviceAccess access;
    if (chance(4) == 0)
        run_until(end_of(queues[chance(queues.size())]));
    run_until(mark);
}

void wait_while_held() {
    while (holder != std::thread::id() && holder != std::this_thread::get_id())
        std::this_thread::yield();
}

} // namespace

struct FakeStream {
    std::shared_ptr<Queue> queue = new_queue();
    int resets_before = current_context()->resets;
};

struct FakeEvent {
    FakeContext *context = current_context();
    Mark mark;
    std::shared_ptr<double> time;
};

// Those that a reset has destroyed stay here, so that a later use can be caught.
// NOLINTNEXTLINE(cert-err58-cpp)
static std::set<const void *> &streams_and_events = *new std::set<const void *>;

static const std::shared_ptr<Queue> &queue_of(cudaStream_t stream) {
    cudaStream_t &by_default = current_context()->default_stream;
    if (!by_default)
        by_default = new FakeStream;
    // 1 and 2 are the handles of the legacy and the per-thread default stream.
    const FakeStream &which = reinterpret_cast<uintptr_t>(stream) > 2 ? *stream : *by_default;
    require(which.queue->context == current_context(), "the stream is another context's");
    require(&which == by_default || which.resets_before == current_context()->resets,
            "a reset has destroyed the stream");
    return which.queue;
}

void queue_work(cudaStream_t stream, std::function<void()> work) {
    queue_of(stream)->work.push_back(std::move(work));
    fake_gpu.queued_work++;
}

void finish_stream(cudaStream_t stream) { wait_for(end_of(queue_of(stream))); }

void finish_all_work() {
    for (const auto &queue : queues)
        wait_for(end_of(queue));
}

void fake_gpu_hold_work(bool hold) {
    holder = hold ? std::this_thread::get_id() : std::thread::id();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    return runtime_call([&] {
        streams_and_events.insert(*stream = new FakeStream);
        fake_gpu.live_objects++;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return releasing_call([&] {
        finish_stream(stream);
        queues.erase(std::find(queues.begin(), queues.end(), stream->queue));
        streams_and_events.erase(stream);
        delete stream;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    wait_while_held();
    return runtime_call([&] {
        finish_stream(stream);
        return cudaSuccess;
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
    return runtime_call([&] {
        queue_work(stream, [mark = event->mark] { run_until(mark); });
        return cudaSuccess;
    });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
    return runtime_call([&] {
        streams_and_events.insert(*event = new FakeEvent);
        fake_gpu.live_objects++;
        return cudaSuccess;
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return releasing_call([&] {
        streams_and_events.erase(event);
        delete event;
    });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return runtime_call([&] {
        require(event->context == current_context(), "the event is another context's");
        event->time = std::make_shared<double>();
        queue_work(stream, [time = event->time] { *time = monotonic_seconds(); });
        event->mark = end_of(queue_of(stream));
        return cudaSuccess;
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    wait_while_held();
    return runtime_call([&] {
        wait_for(event->mark);
        return cudaSuccess;
    });
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t begin, cudaEvent_t end) {
    return runtime_call([&] {
        require(begin->time && end->time, "an event was never recorded");
        if (*begin->time == 0 || *end->time == 0)
            return cudaErrorNotReady;
        *milliseconds = float(1e3 * (*end->time - *begin->time));
        return cudaSuccess;
    });
}
