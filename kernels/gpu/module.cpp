// The back-end interface of a GPU module: each call selects the device, works, and turns any
// failure into a status and a message.
#include "common/clock.h"
#include "common/fp_state.h"
#include "device_choice.h"
#include "pipeline.h"

#include <atomic>
#include <system_error>
#include <thread>

namespace {

std::atomic<const core_services *> core;

struct Solver {
    int device = 0;
    std::optional<Pipeline> pipeline;
    std::multimap<const void *, Registration::Holds> pins;
    std::thread worker; // drives a step that was started in the background
    Failure outcome{};  // of the latest step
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
        const CallersDevice callers;
        check_later(GPU(SetDevice)(solver.device));
        work();
    });
}

template <typename Work> Failure on_device(Solver &solver, placement where, Work work) noexcept {
    const Failure outcome = attempt([&] {
        const CallersDevice callers;
        check(GPU(SetDevice)(solver.device), "select the device");
        work();
    });
    // Even when the work never began: an earlier call may have left some queued.
    if (outcome.status != HADVPPM_OK && solver.pipeline)
        clean_up(solver, [&] { solver.pipeline->drain(where); });
    return outcome;
}

hadvppm_status report(const Failure &outcome) {
    if (outcome.status == HADVPPM_OK)
        return HADVPPM_OK;
    return core.load()->fail(outcome.status, "%s", outcome.message);
}

template <typename Work> hadvppm_status call(void *state, Work work) {
    return report(on_device(solver_of(state), placement{}, work));
}

const KernelSet &callers_kernels() {
    return fp_flushes(fp_get()) ? flushing_subnormals::kernels() : keeping_subnormals::kernels();
}

void check_place(const Solver &solver, const char *name, const void *array, placement where) {
    const MemoryKind kind = memory_kind(array);
    const bool in_device = kind.type == MemoryKind::DEVICE;
    if (!where.on_device && in_device)
        fail(HADVPPM_BAD_ARGUMENT, "%s is in device memory; use the call that ends in _device",
             name);
    if (where.on_device && !in_device && kind.type != MemoryKind::MANAGED)
        fail(HADVPPM_BAD_ARGUMENT, "%s is in host memory; use the call without _device", name);
    if (in_device && kind.device != solver.device)
        fail(HADVPPM_BAD_ARGUMENT, "%s is on device %d, but the solver is on device %d", name,
             kind.device, solver.device);
}

void destroy(void *state) {
    const std::unique_ptr<Solver> solver(&solver_of(state));
    if (solver->worker.joinable())
        solver->worker.join();
    clean_up(*solver, [&] {
        solver->pins.clear();
        solver->pipeline.reset();
    });
}

hadvppm_status create(void **state, const checked_grid *grid, const backend_settings *settings,
                      backend_names *names) {
    std::unique_ptr<Solver> solver;
    Failure outcome = attempt([&] {
        solver = std::make_unique<Solver>();
        solver->device = choose_device(*settings, *names);
    });
    if (outcome.status == HADVPPM_OK)
        outcome = on_device(*solver, placement{}, [&] {
            solver->pipeline.emplace(*grid, *settings, HostCopier{core, settings->threads});
            solver->pipeline->probe();
        });
    if (outcome.status == HADVPPM_OK)
        *state = solver.release();
    else if (solver && solver->pipeline)
        destroy(solver.release());
    if (outcome.status == HADVPPM_DEVICE_ERROR)
        outcome.status = HADVPPM_NO_BACKEND;
    return report(outcome);
}

bool takes(const checked_grid *, const transport_job *job) { return job->op == HORIZONTAL_STEP; }

hadvppm_status survey(void *state, const flow_fields *flow, const transport_job *job,
                      row_extremes *rows) {
    const placement where = job->where;
    Solver &solver = solver_of(state);
    return report(on_device(solver, where, [&] {
        check_place(solver, "u", flow->u, where);
        check_place(solver, "v", flow->v, where);
        check_place(solver, "depth", flow->depth, where);
        solver.pipeline->survey(callers_kernels(), *flow, where, rows);
    }));
}

hadvppm_status start(void *state, const transport_job *job) {
    Solver &solver = solver_of(state);
    const KernelSet &kernels = callers_kernels();
    const Failure refusal = on_device(solver, job->where, [&] {
        if (job->species > 0)
            check_place(solver, "conc", job->conc, job->where);
        solver.pipeline->make_ready(kernels, *job);
    });
    if (refusal.status != HADVPPM_OK)
        return report(refusal);

    const auto run = [&solver, &kernels, job = *job] {
        solver.outcome = on_device(solver, job.where, [&] { solver.pipeline->run(kernels, job); });
        if (solver.outcome.status != HADVPPM_OK) // whatever the cause, conc is part done
            solver.outcome.status = HADVPPM_DEVICE_ERROR;
        solver.ended = monotonic_seconds();
    };
    try {
        if (job->in_background)
            solver.worker = std::thread(run);
    } catch (const std::exception &) { // no thread is to be had, so the caller's does the work
    }
    if (!solver.worker.joinable())
        run();
    return HADVPPM_OK;
}

hadvppm_status wait(void *state, hadvppm_timings *timings, double *ended) {
    Solver &solver = solver_of(state);
    if (solver.worker.joinable())
        solver.worker.join();
    *timings = solver.pipeline->timings;
    *ended = solver.ended;
    return report(solver.outcome);
}

hadvppm_status pin(void *state, const void *array, size_t bytes) {
    return call(state,
                [&] { solver_of(state).pins.emplace(array, Registration::pin(array, bytes)); });
}

hadvppm_status unpin(void *state, const void *array) {
    return call(state, [&] {
        if (solver_of(state).pins.erase(array) == 0)
            fail(HADVPPM_BAD_ARGUMENT, "this solver has not pinned an array at %p", array);
    });
}

hadvppm_status allocate(void *state, size_t bytes, void **memory) {
    return call(state, [&] { *memory = device_array<char>(bytes, "the caller").release(); });
}

hadvppm_status release(void *state, void *memory) {
    return call(state, [&] { check(GPU(Free)(memory), "free device memory"); });
}

hadvppm_status copy(void *state, const hadvppm_copy *copies, int count) {
    return call(state, [&] { solver_of(state).pipeline->copy(copies, count); });
}

const backend *open_module(const core_services *services) {
    static const backend calls = {create, destroy, takes,         survey,   start,   wait,
                                  pin,    unpin,   [](void *) {}, allocate, release, copy};
    core = services;
    return &calls;
}

} // namespace

extern "C" HADVPPM_API const gpu_module hadvppm_gpu_module = {MODULE_VERSION, open_module};
