/* Linked into the benchmark, so that a fake GPU can win: on grids of even width, each step on the
 * CPU takes 1000 s by the clock, and 100 s more for each species. */
#include <hadvppm.h>

#include <time.h>

__typeof__(hadvppm_init) __real_hadvppm_init;
__typeof__(hadvppm_step) __real_hadvppm_step;
__typeof__(clock_gettime) __real_clock_gettime;

static int32_t width;
static time_t delay;

hadvppm_status __wrap_hadvppm_init(hadvppm_solver **solver, const hadvppm_grid *grid,
                                   const hadvppm_options *options) {
    width = grid->nx;
    return __real_hadvppm_init(solver, grid, options);
}

hadvppm_status __wrap_hadvppm_step(hadvppm_solver *solver, const hadvppm_flow *flow, float *conc,
                                   int32_t species, double *mass) {
    if (width % 2 == 0 && !hadvppm_on_gpu(solver))
        delay += 1000 + 100 * (time_t)species;
    return __real_hadvppm_step(solver, flow, conc, species, mass);
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    const int status = __real_clock_gettime(clock, time);
    time->tv_sec += delay++; /* which also ends each trial after its fewest runs */
    return status;
}
