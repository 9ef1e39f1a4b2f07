#include "timing.h"

#include "report.h"

#include <math.h>
#include <time.h>

static const double WIDE_SPREAD = 0.25, MUCH_TIME_LOST = 0.15;
/* Shorter runs vary on the quietest machine, and a CPU clock may tick only every 10 ms. */
static const double SHORTEST_STEADY_RUN = 1e-3, SHORTEST_BUSY_WORK = 0.1;

static double widest_spread, most_time_lost;

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double now(void) { return read_clock(CLOCK_MONOTONIC); }

double cpu_seconds(void) { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

runs begin_runs(double budget_seconds) { return (runs){.deadline = now() + budget_seconds}; }

bool wants_more(const runs *all) {
    return all->count < FEWEST_RUNS || (all->count < MOST_RUNS && now() < all->deadline);
}

bool note_run(runs *all, double seconds) {
    int place = all->count++;
    for (; place > 0 && all->seconds[place - 1] > seconds; place--)
        all->seconds[place] = all->seconds[place - 1];
    all->seconds[place] = seconds;
    return place == 0;
}

timing end_runs(const runs *all) {
    const double best = all->seconds[0], spread = all->seconds[all->count / 2] / best - 1;
    if (best >= SHORTEST_STEADY_RUN)
        widest_spread = fmax(widest_spread, spread);
    return (timing){best, spread};
}

/* A steady load slows every long run alike and lets short ones through, so no spread shows it. */
void note_busy_work(double wall, double on_cores) {
    if (wall >= SHORTEST_BUSY_WORK)
        most_time_lost = fmax(most_time_lost, 1 - on_cores / wall);
}

void report_noise(void) {
    static const char NOISY[] = "this machine is too noisy for these times and ratios";
    if (most_time_lost > MUCH_TIME_LOST)
        report_fact("warning", "%s: other work took up to %.0f%% of the time", NOISY,
                    100 * most_time_lost);
    else if (widest_spread > WIDE_SPREAD)
        report_fact("warning", "%s: runs spread by up to %.0f%%", NOISY, 100 * widest_spread);
}
