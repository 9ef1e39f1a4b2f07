/* Every figure is the best of several runs, which is the one least disturbed by other work. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <math.h>
#include <stdbool.h>
#include <time.h>

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

typedef struct {
    double budget; /* s */
    double best, spent;
    int runs;
} best_time;

static inline best_time best_within(double budget) { return (best_time){budget, INFINITY, 0, 0}; }

static inline bool wants_more(const best_time *time) {
    return time->runs < 2 || (time->runs < 50 && time->spent < time->budget);
}

/* Says whether this run is the best so far. */
static inline bool note_run(best_time *time, double seconds) {
    const bool best = seconds < time->best;
    time->best = best ? seconds : time->best;
    time->spent += seconds;
    time->runs++;
    return best;
}

#endif
