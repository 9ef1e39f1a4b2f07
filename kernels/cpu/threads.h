/* All of the library's use of OpenMP. */
#ifndef HADVPPM_CPU_THREADS_H
#define HADVPPM_CPU_THREADS_H

#include <stddef.h>
#include <stdint.h>

/* 0 asks for OpenMP's default. Always 1 in a forked child, and in a build without OpenMP. */
int32_t hadvppm_thread_count(int32_t asked);

/* As many threads as this much work pays for, from 1 to most. */
int32_t hadvppm_threads_for(int32_t most, double cell_sweeps);

typedef void thread_task(void *context, int64_t task, int32_t thread);

/* Runs tasks 0 to tasks - 1, each in the calling thread's floating-point state. */
void hadvppm_run_tasks(int32_t threads, int64_t tasks, thread_task *run, void *context);

void hadvppm_copy_with_threads(void *to, const void *from, size_t bytes, int32_t threads);

#endif
