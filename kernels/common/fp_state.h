/* A thread's floating-point control bits and flags. The library computes with traps masked and
 * rounding to nearest, in the caller's subnormal mode, and then puts everything back. */
#ifndef HADVPPM_COMMON_FP_STATE_H
#define HADVPPM_COMMON_FP_STATE_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

typedef uint32_t fp_state; /* MXCSR */

enum { FP_FLAGS = 0x3f, FP_TRAPS_MASKED = 0x1f80, FP_FLUSH = 0x8040 };

static inline fp_state fp_get(void) {
    fp_state state;
    __asm__ volatile("stmxcsr %0" : "=m"(state) : : "memory");
    return state;
}

static inline void fp_set(fp_state state) {
    if (fp_get() != state) /* writing is slow */
        __asm__ volatile("ldmxcsr %0" : : "m"(state) : "memory");
}

static inline fp_state fp_for_computing(fp_state caller) {
    return (caller & (FP_FLUSH | FP_FLAGS)) | FP_TRAPS_MASKED;
}

static inline bool fp_flushes(fp_state state) { return (state & FP_FLUSH) != 0; }

static inline fp_state fp_with_flushing(fp_state state, bool flush) {
    return (state & ~(fp_state)FP_FLUSH) | (flush ? FP_FLUSH : 0);
}

#elif defined(__aarch64__)

typedef struct {
    uint64_t control, status;
} fp_state;

enum { FP_FLUSH = 1 << 24 };

static inline fp_state fp_get(void) {
    fp_state state;
    __asm__ volatile("mrs %0, fpcr" : "=r"(state.control) : : "memory");
    __asm__ volatile("mrs %0, fpsr" : "=r"(state.status) : : "memory");
    return state;
}

static inline void fp_set(fp_state state) {
    const fp_state now = fp_get(); /* writing is slow */
    if (now.control != state.control)
        __asm__ volatile("msr fpcr, %0" : : "r"(state.control) : "memory");
    if (now.status != state.status)
        __asm__ volatile("msr fpsr, %0" : : "r"(state.status) : "memory");
}

static inline fp_state fp_for_computing(fp_state caller) {
    caller.control &= FP_FLUSH;
    return caller;
}

static inline bool fp_flushes(fp_state state) { return (state.control & FP_FLUSH) != 0; }

static inline fp_state fp_with_flushing(fp_state state, bool flush) {
    state.control = (state.control & ~(uint64_t)FP_FLUSH) | (flush ? FP_FLUSH : 0);
    return state;
}

#else
#error "hadvppm supports x86-64 and 64-bit Arm"
#endif

/* Returns what to give fp_set afterwards. Compilers may move arithmetic across these calls, so
 * the work between them must read its inputs from memory or be a call of its own. */
static inline fp_state fp_enter(void) {
    const fp_state caller = fp_get();
    fp_set(fp_for_computing(caller));
    return caller;
}

#endif
