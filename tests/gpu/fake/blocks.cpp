// Runs kernels. Each thread of a block is a fibre that runs as far ahead as the barriers let it,
// and blocks and threads take their turns in a shuffled order.
#include "inside.h"

#include "common/fp_state.h"
#include "common/grid.h"

#include <climits>
#include <cstddef>
#include <cstdlib>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#define BEGIN_SWITCH(...) __sanitizer_start_switch_fiber(__VA_ARGS__)
#define END_SWITCH(...) __sanitizer_finish_switch_fiber(__VA_ARGS__)
#else
#define BEGIN_SWITCH(...) (void)0
#define END_SWITCH(...) (void)0
#endif

dim3 threadIdx, blockIdx, gridDim;

// swapcontext would do, but its system call at each switch is most of a test's time.
extern "C" void swap_stacks(void **from, void *to);
asm(R"(
    .pushsection .text
swap_stacks:
    .irp saved, rbp, rbx, r12, r13, r14, r15
    push %\saved
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp saved, r15, r14, r13, r12, rbx, rbp
    pop %\saved
    .endr
    ret
    .popsection
)");

namespace {

constexpr unsigned MOST_THREADS = 256;
constexpr size_t STACK_BYTES = 32 << 10;
constexpr int FINISHED = 0;

struct Fibre {
    void *stack_pointer;
    const void *stack;
    size_t stack_bytes;
    int barrier; // the line that it waits at
};

Fibre scheduler, fibres[MOST_THREADS];
FakeKernel kernels[sizeof(FakeContext::loaded_kernels) * CHAR_BIT];

struct Launch {
    const FakeKernel *kernel;
    unsigned blocks, threads;
    std::vector<const void *> argument;
};

const Launch *running;

void switch_to(Fibre &from, Fibre &to) {
    [[maybe_unused]] void *sanitizers = nullptr;
    BEGIN_SWITCH(&sanitizers, to.stack, to.stack_bytes);
    swap_stacks(&from.stack_pointer, to.stack_pointer);
    END_SWITCH(sanitizers, &to.stack, &to.stack_bytes);
}

void run_threads_for_ever() {
    END_SWITCH(nullptr, &scheduler.stack, &scheduler.stack_bytes);
    for (;;) {
        running->kernel->call(running->kernel->function, running->argument.data());
        fake_gpu_barrier(FINISHED);
    }
}

void make_fibre(unsigned thread) {
    // What swap_stacks pops, and then the return address that a call would have left.
    struct FirstFrame {
        void *saved[6];
        void (*entry)();
        void *caller;
    };
    alignas(64) static FirstFrame stacks[MOST_THREADS][STACK_BYTES / sizeof(FirstFrame)];
    FirstFrame *top = std::end(stacks[thread]) - 1;
    top->entry = run_threads_for_ever;
    fibres[thread] = {top, stacks[thread], STACK_BYTES, FINISHED};
}

std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    for (unsigned n = 0; n < count; n++) {
        order[n] = n;
        std::swap(order[n], order[chance(n + 1)]);
    }
    return order;
}

// Says how many barriers it passed.
int run_block() {
    int barriers = -1;
    do {
        barriers++;
        for (const unsigned thread : shuffled(running->threads)) {
            if (!fibres[thread].stack)
                make_fibre(thread);
            threadIdx.x = thread;
            switch_to(scheduler, fibres[thread]);
        }
        for (unsigned thread = 1; thread < running->threads; thread++)
            require(fibres[thread].barrier == fibres[0].barrier, "threads diverge at a barrier");
    } while (fibres[0].barrier != FINISHED);
    return barriers;
}

bool has_camx_rules(const Launch &launch) {
    const char *grid = reinterpret_cast<const char *>(launch.argument.data());
    return grid[offsetof(checked_grid, camx_rules)];
}

void run(const Launch &launch) {
    running = &launch;
    gridDim.x = launch.blocks;
    std::vector<int> barriers(launch.blocks);
    const fp_state hosts = fp_get();
    const auto has = [&](fake_gpu_fault fault) {
        const int spoiled = fake_gpu.spoiled_kernel;
        return fake_gpu.fault == fault && (spoiled < 0 || spoiled == launch.kernel - kernels + 1);
    };
    const bool rounds_to_zero = has(ROUNDS_TO_ZERO) ||
                                (has(WRONG_UNDER_GENERAL_RULES) && !has_camx_rules(launch)) ||
                                (has(WRONG_UNDER_CAMX_RULES) && has_camx_rules(launch));
    constexpr fp_state TOWARD_ZERO = 0x6000;
    fp_set(fp_with_flushing(FP_TRAPS_MASKED | (rounds_to_zero ? TOWARD_ZERO : 0),
                            launch.kernel->flushes_subnormals != has(SWAPS_SUBNORMAL_MODE)));
    for (const unsigned block : shuffled(launch.blocks)) {
        blockIdx.x = block;
        barriers[block] = block == 0 && has(SKIPS_A_BLOCK) ? 0 : run_block();
    }
    fp_set(hosts);
    int before = INT_MAX;
    for (const int passed : barriers) {
        fake_gpu.late_long_blocks += passed > before;
        before = passed ? passed : before;
    }
    fake_gpu.queued_kernels--;
}

// As from CUDA 12.2, a kernel takes its memory when it is first used in a context.
cudaError_t load(const FakeKernel *kernel) {
    constexpr size_t KERNEL_BYTES = 50000;
    const unsigned bit = 1U << (kernel - kernels);
    if (getenv("FAKE_GPU_NO_CODE"))
        return cudaErrorNoKernelImageForDevice;
    if (!(current_context()->loaded_kernels & bit) && !take_device_memory(KERNEL_BYTES))
        return cudaErrorMemoryAllocation;
    current_context()->loaded_kernels |= bit;
    return cudaSuccess;
}

// Where Linux on x86-64 puts heaps, stacks and mappings.
[[maybe_unused]] bool looks_like_an_address(const void *word) {
    const uintptr_t top_bits = reinterpret_cast<uintptr_t>(word) >> 44;
    return top_bits >= 5 && top_bits <= 7;
}

} // namespace

void fake_gpu_barrier(int line) {
    fibres[threadIdx.x].barrier = line;
    switch_to(fibres[threadIdx.x], scheduler);
}

const void *fake_gpu_kernel(const FakeKernel &kernel) {
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    FakeKernel *known = kernels;
    while (known->function && known->function != kernel.function)
        require(++known < std::end(kernels), "there are too many kernels");
    if (!known->function) {
        *known = kernel;
        fake_gpu.kernels++;
    }
    return known;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, const void *kernel) {
    return runtime_call([&] { return load(static_cast<const FakeKernel *>(kernel)); });
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                             size_t, cudaStream_t stream) {
    return runtime_call([&] {
        Launch launch{static_cast<const FakeKernel *>(kernel), blocks.x, threads.x, {}};
        require(launch.blocks > 0 && launch.threads > 0 && launch.threads <= MOST_THREADS,
                "a launch has a bad size");
        if (const cudaError_t error = load(launch.kernel))
            return error;
        launch.argument.resize(launch.kernel->argument_bytes / sizeof(void *));
        launch.kernel->copy_without_padding(launch.argument.data(), arguments[0]);
#if __has_builtin(__builtin_clear_padding)
        for (const void *word : launch.argument)
            require(!looks_like_an_address(word) || kernels_can_reach(word),
                    "a kernel was given memory that it cannot reach");
#endif
        fake_gpu.launches++;
        fake_gpu.most_queued_kernels =
            std::max(fake_gpu.most_queued_kernels, ++fake_gpu.queued_kernels);
        queue_work(stream, [launch] { run(launch); });
        return cudaSuccess;
    });
}
