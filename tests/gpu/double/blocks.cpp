// Runs kernels. Each thread of a block is a fibre that runs as far ahead as the barriers let it,
// and blocks and threads take their turns in a shuffled order.
#include "inside.h"

#include "common/fp_state.h"

#include <numeric>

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
        running->thread();
        double_barrier(FINISHED);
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
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), chance());
    return order;
}

void run_block() {
    do {
        for (const unsigned thread : shuffled(running->threads)) {
            if (!fibres[thread].stack)
                make_fibre(thread);
            threadIdx.x = thread;
            switch_to(scheduler, fibres[thread]);
        }
        for (unsigned thread = 1; thread < running->threads; thread++)
            require(fibres[thread].barrier == fibres[0].barrier, "threads diverge at a barrier");
    } while (fibres[0].barrier != FINISHED);
}

// Where Linux on x86-64 puts heaps, stacks and mappings.
bool looks_like_an_address(const void *word) {
    const uintptr_t top_bits = reinterpret_cast<uintptr_t>(word) >> 44;
    return top_bits >= 5 && top_bits <= 7;
}

} // namespace

void double_barrier(int line) {
    fibres[threadIdx.x].barrier = line;
    switch_to(fibres[threadIdx.x], scheduler);
}

cudaError_t double_launch(const Launch &launch, cudaStream_t stream) {
    return runtime_call([&] {
        require(launch.blocks > 0 && launch.threads > 0 && launch.threads <= MOST_THREADS,
                "a launch has a bad size");
        for (const void *word : launch.argument_words)
            require(!looks_like_an_address(word) || on_current_device(word) ||
                        all_memory_is_managed(),
                    "a kernel was given memory that is not its device's");
        the_double.most_queued_kernels =
            std::max(the_double.most_queued_kernels, ++the_double.queued_kernels);
        queue_work(stream, [launch] {
            running = &launch;
            gridDim.x = launch.blocks;
            const fp_state hosts = fp_get();
            fp_set(FP_TRAPS_MASKED | (launch.flush_subnormals ? FP_FLUSH : 0));
            for (const unsigned block : shuffled(launch.blocks)) {
                blockIdx.x = block;
                run_block();
            }
            fp_set(hosts);
            the_double.queued_kernels--;
        });
        return cudaSuccess;
    });
}
