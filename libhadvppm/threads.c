#include "threads.h"

#include "fp_state.h"

#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#include <stdatomic.h>
#include <unistd.h>

int32_t hadvppm_thread_count(int32_t asked) { return asked ? asked : omp_get_max_threads(); }

/* In a forked child, GNU OpenMP waits for ever for its parent's threads. */
static bool threads_can_start(void) {
    static _Atomic pid_t first_user;
    pid_t earlier = 0;
    const pid_t self = getpid();
    return atomic_compare_exchange_strong(&first_user, &earlier, self) || earlier == self;
}

static bool ran_on_threads(int32_t threads, int64_t tasks, thread_task *run, void *context) {
    if (threads < 2 || tasks < 2 || !threads_can_start())
        return false;
    const fp_state callers = fp_get();
#pragma omp parallel num_threads(threads)
    {
        /* A worker may be older than the caller's mode, and it serves the host afterwards. */
        const fp_state own = fp_get();
        fp_set(callers);
#pragma omp for schedule(dynamic) nowait
        for (int64_t task = 0; task < tasks; task++)
            run(context, task, omp_get_thread_num());
        fp_set(own);
    }
    return true;
}
#else
int32_t hadvppm_thread_count(int32_t asked) {
    (void)asked;
    return 1;
}
#endif

void hadvppm_run_tasks(int32_t threads, int64_t tasks, thread_task *run, void *context) {
#ifdef _OPENMP
    if (ran_on_threads(threads, tasks, run, context))
        return;
#endif
    (void)threads;
    for (int64_t task = 0; task < tasks; task++)
        run(context, task, 0);
}

enum { COPY_PIECE = 1 << 19 };

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} copy_job;

static void copy_piece(void *context, int64_t piece, int32_t thread) {
    (void)thread;
    const copy_job *job = context;
    const size_t offset = (size_t)piece * COPY_PIECE, left = job->bytes - offset;
    memcpy(job->to + offset, job->from + offset, left < COPY_PIECE ? left : COPY_PIECE);
}

void hadvppm_copy_with_threads(void *to, const void *from, size_t bytes, int32_t threads) {
    copy_job job = {to, from, bytes};
    hadvppm_run_tasks(threads, (int64_t)((bytes + COPY_PIECE - 1) / COPY_PIECE), copy_piece, &job);
}
