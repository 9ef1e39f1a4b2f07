#include "backend_list.h"

#include "report.h"

#include <stdio.h>
#include <string.h>

static const char *const VECTOR_BACKENDS[] = {"neon", "sse2", "avx2", "avx512"};
static const char *const GPU_BACKENDS[] = {"cuda", "hip"};

/* Gives NULL if the back end is absent and not required. */
static hadvppm_solver *try_solver(const hadvppm_step_file *step, hadvppm_options options,
                                  bool required) {
    const hadvppm_grid grid = grid_of(step);
    hadvppm_solver *solver;
    const hadvppm_status status = hadvppm_init(&solver, &grid, &options);
    if (status != HADVPPM_NO_BACKEND || required)
        require_ok(status);
    return solver;
}

hadvppm_solver *open_solver(const hadvppm_step_file *step, hadvppm_options options) {
    return try_solver(step, options, true);
}

hadvppm_solver *open_entry(const hadvppm_step_file *step, const backend_entry *which) {
    return open_solver(step, options_of(step, which->asked, which->threads));
}

static char reason[1024];

void close_solver(hadvppm_solver *solver) {
    if (*hadvppm_backend_reason(solver))
        (void)snprintf(reason, sizeof reason, "%s", hadvppm_backend_reason(solver));
    hadvppm_finalize(solver);
}

void report_backend_reason(void) {
    if (*reason)
        report_fact("backend_reason", "%s", reason);
}

/* Leaves out a back end that is absent, or already listed. */
static void add_entry(backend_list *all, const hadvppm_step_file *step, const char *name,
                      int32_t threads, bool required) {
    hadvppm_solver *solver = try_solver(step, options_of(step, name, threads), required);
    if (!solver)
        return;
    backend_entry next = {.asked = name, .threads = threads, .on_gpu = hadvppm_on_gpu(solver)};
    (void)snprintf(next.backend, sizeof next.backend, "%s", hadvppm_backend(solver));
    (void)snprintf(next.device, sizeof next.device, "%s", hadvppm_device_name(solver));
    close_solver(solver);
    for (size_t n = 0; n < all->count; n++)
        if (!strcmp(next.backend, all->each[n].backend) &&
            !strcmp(next.device, all->each[n].device))
            return;
    all->each[all->count++] = next;
}

backend_list list_cpu_backends(const hadvppm_step_file *step, const arguments *given) {
    const int32_t threads = given->threads ? given->threads : 1;
    backend_list all = {0};
    add_entry(&all, step, "scalar", threads, true);
    if (given->backend)
        add_entry(&all, step, given->backend, threads, true);
    for (size_t n = 0; !given->backend && n < COUNT(VECTOR_BACKENDS); n++)
        add_entry(&all, step, VECTOR_BACKENDS[n], threads, false);
    return all;
}

backend_list list_backends(const hadvppm_step_file *step, const arguments *given) {
    backend_list all = list_cpu_backends(step, given);
    if (given->backend)
        return all;
    add_entry(&all, step, "cpu", given->threads, true);
    for (size_t n = 0; n < COUNT(GPU_BACKENDS); n++)
        add_entry(&all, step, GPU_BACKENDS[n], given->threads, false);
    /* Only auto tells a GPU that cannot be used from one that is not there. */
    close_solver(open_solver(step, options_of(step, "auto", given->threads)));
    return all;
}

backend_list list_with_cpu_baseline(const hadvppm_step_file *step, const arguments *given) {
    backend_list all = list_backends(step, given);
    if (given->backend && all.each[all.count - 1].on_gpu) {
        all.count--;
        add_entry(&all, step, "cpu", given->threads, true);
        add_entry(&all, step, given->backend, given->threads, true);
    }
    return all;
}

hadvppm_solver *open_gpu(const hadvppm_step_file *step, const arguments *given) {
    char reasons[2048] = "";
    for (size_t n = 0; n < COUNT(GPU_BACKENDS); n++) {
        const char *name = given->backend ? given->backend : GPU_BACKENDS[n];
        hadvppm_solver *solver =
            try_solver(step, options_of(step, name, given->threads), given->backend);
        if (hadvppm_on_gpu(solver))
            return solver;
        if (solver)
            die("--transfers needs a GPU, and back end %s runs on the CPU", name);
        const size_t used = strlen(reasons);
        (void)snprintf(reasons + used, sizeof reasons - used, "\n  %s", hadvppm_last_error());
    }
    die("--transfers found no GPU (--sizes needs none):%s", reasons);
}
