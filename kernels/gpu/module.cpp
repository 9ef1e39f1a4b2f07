// The back-end interface of a GPU module: each call selects the device, works, and turns any
// failure into a status and a message.
#include "common/clock.h"
#include "gpu/advection.h"
#include "gpu/runtime/profiler.h"

#include <atomic>
#include <map>
#include <thread>

namespace {

std::atomic<const core_services *> core;

// Gives false if the runtime cannot tell.
bool is_of_type(const void *address, MemoryKind::Type type) {
    MemoryKind kind;
    return hidden_from_host(find_memory_kind(address, &kind)) == GPU(Success) && kind.type == type;
}

// These parts must be made and destroyed with the device current.
struct OnDevice {
    OnDevice(const Device &device, const checked_grid &grid, const backend_settings &settings)
        : pipeline(device, settings, core), advection(grid, pipeline) {}

    // cudaDeviceReset destroys our streams and memory without a word, and using one may crash.
    bool was_reset() const { return is_of_type(witness.get(), MemoryKind::PAGEABLE); }

    DeviceArray<char> witness = device_array<char>(1, "the solver");
    Pipeline pipeline;
    Advection advection;
    std::multimap<const void *, Pin> pins;
};

struct Solver {
    Device device;
    std::unique_ptr<OnDevice> parts;
    std::thread worker; // drives a job that was started in the background
    Failure outcome{};  // of the latest job
    double ended = 0;
};

Solver &solver_of(void *state) { return *static_cast<Solver *>(state); }

template <typename Work> Failure attempt(Work work) noexcept {
    cleanup_error() = GPU(Success);
    try {
        work();
        check(cleanup_error(), "release what it held");
        return {HADVPPM_OK, ""};
    } catch (const Failure &failure) {
        return failure;
    } catch (const std::bad_alloc &) {
        return {HADVPPM_NO_MEMORY, "out of host memory"};
    }
}

// Goes ahead even if the device cannot be selected, which is how a failed device may answer.
template <typename Work> void clean_up(const Solver &solver, Work work) noexcept {
    (void)attempt([&] {
        const CallersContext callers;
        check_later(solver.device.select());
        objects_are_gone() = solver.parts->was_reset();
        work();
    });
    objects_are_gone() = false;
}

template <typename Work> Failure on_device(Solver &solver, placement where, Work work) noexcept {
    const Failure outcome = attempt([&] {
        const CallersContext callers;
        check(solver.device.select(), "select the device");
        if (solver.parts && solver.parts->was_reset())
            fail(HADVPPM_DEVICE_ERROR, "the device was reset, which destroyed this solver's "
                                       "memory; finalise the solver, and make another");
        work();
    });
    // An earlier call may have left work queued, even when this one's never began.
    if (outcome.status != HADVPPM_OK && solver.parts)
        clean_up(solver, [&] { solver.parts->advection.abandon(where); });
    return outcome;
}

hadvppm_status report(const Failure &outcome) {
    if (outcome.status == HADVPPM_OK)
        return HADVPPM_OK;
    return core.load()->fail(outcome.status, "%s", outcome.message);
}

template <typename Work> hadvppm_status call(void *state, placement where, Work work) {
    Solver &solver = solver_of(state);
    return report(on_device(solver, where, [&] { work(*solver.parts); }));
}

void destroy(void *state) {
    const std::unique_ptr<Solver> solver(&solver_of(state));
    if (solver->worker.joinable())
        solver->worker.join();
    if (solver->parts)
        clean_up(*solver, [&] { solver->parts.reset(); });
}

hadvppm_status create(void **state, const checked_grid *grid, const backend_settings *settings,
                      backend_names *names) {
    std::unique_ptr<Solver> solver;
    Failure outcome = attempt([&] {
        solver = std::make_unique<Solver>();
        solver->device = choose_device(*settings, *names);
    });
    if (outcome.status == HADVPPM_OK)
        outcome = on_device(*solver, {}, [&] {
            solver->parts = std::make_unique<OnDevice>(solver->device, *grid, *settings);
        });
    if (outcome.status == HADVPPM_OK)
        *state = solver.release();
    else if (solver)
        destroy(solver.release());
    if (outcome.status == HADVPPM_DEVICE_ERROR)
        outcome.status = HADVPPM_NO_BACKEND;
    return report(outcome);
}

bool takes(const transport_job *job) { return job->op == HORIZONTAL_STEP && !job->tracers; }

hadvppm_status scan_flow(void *state, const flow_fields *flow, const transport_job *job,
                         row_min_max *rows) {
    return call(state, job->where,
                [&](OnDevice &parts) { parts.advection.scan_flow(*flow, *job, rows); });
}

hadvppm_status sample(void *state, const transport_job *job, cell_samples cells,
                      const float **values) {
    return call(state, job->where,
                [&](OnDevice &parts) { *values = parts.advection.sample(*job, cells); });
}

void abandon(void *state) {
    const Solver &solver = solver_of(state);
    clean_up(solver, [&] { solver.parts->advection.abandon({}); });
}

// Whatever the cause of a failure here, conc is part done.
void run_job(Solver &solver, placement where) {
    solver.outcome = on_device(solver, where, [&] { solver.parts->advection.run(); });
    if (solver.outcome.status != HADVPPM_OK)
        solver.outcome.status = HADVPPM_DEVICE_ERROR;
    solver.ended = monotonic_seconds();
}

hadvppm_status start(void *state, const transport_job *job) {
    Solver &solver = solver_of(state);
    const Failure refusal =
        on_device(solver, job->where, [&] { solver.parts->advection.make_ready(*job); });
    if (refusal.status != HADVPPM_OK)
        return report(refusal);
    try {
        if (job->in_background)
            solver.worker = std::thread([&solver, where = job->where] { run_job(solver, where); });
    } catch (const std::exception &) { // no thread is to be had, so the caller's does the work
    }
    if (!solver.worker.joinable())
        run_job(solver, job->where);
    return HADVPPM_OK;
}

hadvppm_status wait(void *state, hadvppm_timings *timings, double *ended) {
    Solver &solver = solver_of(state);
    if (solver.worker.joinable())
        solver.worker.join();
    *timings = std::exchange(solver.parts->pipeline.timings, {});
    *ended = solver.ended;
    return report(solver.outcome);
}

hadvppm_status pin(void *state, const void *array, size_t bytes) {
    return call(state, {},
                [&](OnDevice &parts) { parts.pins.emplace(array, pin_array(array, bytes)); });
}

hadvppm_status unpin(void *state, const void *array) {
    return call(state, {}, [&](OnDevice &parts) {
        if (parts.pins.erase(array) == 0)
            fail(HADVPPM_BAD_ARGUMENT, "this solver has not pinned an array at %p", array);
    });
}

hadvppm_status allocate(void *state, size_t bytes, void **memory) {
    return call(state, {}, [&](OnDevice &) { *memory = allocate_on_device(bytes, "the caller"); });
}

hadvppm_status release(void *state, void *memory) {
    return call(state, {}, [&](OnDevice &) { check(GPU(Free)(memory), "free device memory"); });
}

hadvppm_status copy(void *state, const hadvppm_copy *copies, int count) {
    return call(state, {}, [&](OnDevice &parts) { parts.pipeline.copy(copies, count); });
}

bool in_device_memory(const void *address) { return is_of_type(address, MemoryKind::DEVICE); }

const backend *open_module(const core_services *services) {
    // clang-format off
    static const backend calls = {
        create, destroy, takes, scan_flow, start, wait, pin, unpin, abandon, allocate, release,
        copy, sample, in_device_memory, push_range, pop_range};
    // clang-format on
    core = services;
    return &calls;
}

} // namespace

extern "C" HADVPPM_API const gpu_module hadvppm_gpu_module = {HADVPPM_VERSION, open_module};
