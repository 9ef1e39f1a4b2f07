#include "cpu/threads.h"

#include "common/fp_state.h"

#include <string.h>

/* About 30 us, which is what waking a thread may cost. */
static const double LEAST_CELL_SWEEPS_PER_THREAD = 40000;

int32_t hadvppm_threads_for(int32_t most, double cell_sweeps) {
    const double paid_for = cell_sweeps / LEAST_CELL_SWEEPS_PER_THREAD;
    return paid_for >= most ? most : paid_for < 1 ? 1 : (int32_t)paid_for;
}

#ifdef _OPENMP
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* GNU OpenMP in a forked child waits for ever for the threads of its parent, whoever started them.
 * So this is 0 in a process that was forked before it loaded the library. */
static pid_t process_with_threads;

static bool forked_without_exec(void) {
    enum { FIELDS_BEFORE_FLAGS = 6, PF_FORKNOEXEC = 0x40 }; /* see proc(5) */
    char line[256] = "";
    FILE *stat = fopen("/proc/self/stat", "re");
    if (!stat)
        return false;
    const char *field = fgets(line, sizeof line, stat) ? strrchr(line, ')') : NULL;
    (void)fclose(stat);
    for (int n = 0; field && n <= FIELDS_BEFORE_FLAGS; n++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & PF_FORKNOEXEC;
}

__attribute__((constructor)) static void note_process(void) {
    process_with_threads = forked_without_exec() ? 0 : getpid();
}

int32_t hadvppm_thread_count(int32_t asked) {
    if (getpid() != process_with_threads)
        return 1;
    return asked ? asked : omp_get_max_threads();
}

/* A process may hold two OpenMP runtimes, and take some calls from each. So OpenMP only starts the
 * threads, in one call, and they number themselves and share the tasks without it. */
static bool ran_on_threads(int32_t most, int64_t tasks, thread_task *run, void *context) {
    const int32_t threads = tasks < most ? (int32_t)tasks : most;
    if (threads < 2 || getpid() != process_with_threads)
        return false;
    const fp_state callers = fp_get();
    _Atomic int32_t next_thread = 0;
    _Atomic int64_t next_task = 0;
#pragma omp parallel num_threads(threads)
    {
        /* A worker may be older than the caller's mode, and it serves the host afterwards. */
        const fp_state own = fp_get();
        fp_set(callers);
        const int32_t thread = atomic_fetch_add(&next_thread, 1);
        for (int64_t task = 0;
             thread < threads && (task = atomic_fetch_add(&next_task, 1)) < tasks;)
            run(context, task, thread);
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
