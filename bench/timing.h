/* Every figure is the best of several runs, which is the one least disturbed by other work. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdbool.h>

enum { FEWEST_RUNS = 3, MOST_RUNS = 50 };

typedef struct {
    double deadline;
    int count;
    double seconds[MOST_RUNS]; /* rising */
} runs;

typedef struct {
    double best;   /* s */
    double spread; /* how much longer the median run took, as a fraction of the best */
} timing;

double now(void);
/* The time that this process has had on all cores. */
double cpu_seconds(void);

runs begin_runs(double budget_seconds);
bool wants_more(const runs *all);
/* Says whether this run is the best so far. */
bool note_run(runs *all, double seconds);
timing end_runs(const runs *all);

/* Takes work that never waits, so that the time it spent off the cores went to other programs. */
void note_busy_work(double wall, double on_cores);

/* Adds a warning to the report if the runs so far were too disturbed to trust. */
void report_noise(void);

#endif
