/* The entry points of hadvppm_chemistry.h. */
#include "arrays.h"
#include "backend_choice.h"
#include "chemistry/kernels.h"
#include "common/sized.h"
#include "cpu/threads.h"
#include "guarded.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_THREADS = 1024 };

struct hadvppm_chemistry {
    program program;
    const char *backend;
    chemistry_kernel *kernel;
    int32_t threads;
    float *scratch; /* of all threads */
};

static chemistry_kernel *kernel_named(const char *name) {
#if defined(__x86_64__)
    if (strcmp(name, "avx512") == 0)
        return hadvppm_chemistry_avx512;
    if (strcmp(name, "avx2") == 0)
        return hadvppm_chemistry_avx2;
    if (strcmp(name, "sse2") == 0)
        return hadvppm_chemistry_sse2;
#else
    if (strcmp(name, "neon") == 0)
        return hadvppm_chemistry_neon;
#endif
    return hadvppm_chemistry_scalar;
}

static size_t scratch_floats(const hadvppm_chemistry *c) {
    return (size_t)c->program.rows * MOST_LANES;
}

GUARDED hadvppm_status init(hadvppm_chemistry **chemistry, const hadvppm_mechanism *given,
                            const hadvppm_options *given_options) {
    REQUIRE_POINTER(chemistry);
    *chemistry = NULL;
    REQUIRE_POINTER(given);
    hadvppm_mechanism mechanism;
    hadvppm_options options = {0};
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_mechanism, ceiling, &mechanism, given));
    if (given_options)
        RETURN_ON_FAILURE(READ_SIZED(hadvppm_options, mass_map_power, &options, given_options));
    if (options.threads < 0)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "threads is %d; use 0 or more", options.threads);
    const char *name = NULL;
    RETURN_ON_FAILURE(hadvppm_choose_instruction_set(options.backend, &name));
    hadvppm_chemistry *c = calloc(1, sizeof *c);
    if (!c)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "there is no memory for the mechanism");
    c->backend = name;
    c->kernel = kernel_named(name);
    const int32_t threads = hadvppm_thread_count(options.threads);
    c->threads = threads < MOST_THREADS ? threads : MOST_THREADS;
    hadvppm_status status = hadvppm_make_program(&c->program, &mechanism);
    if (status == HADVPPM_OK) {
        c->scratch = aligned_alloc(64, (size_t)c->threads * scratch_floats(c) * sizeof(float));
        if (!c->scratch)
            status = hadvppm_fail(HADVPPM_NO_MEMORY, "there is no memory for %d threads' lanes",
                                  c->threads);
    }
    if (status == HADVPPM_OK)
        *chemistry = c;
    else
        hadvppm_chemistry_finalize(c);
    return status;
}

static hadvppm_status check_cells(const hadvppm_mechanism *m, const hadvppm_cells *cells) {
    if (cells->count < 0 || cells->steps < 1 || cells->steps > HADVPPM_MAX_CHEMISTRY_STEPS)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "count is %d and steps is %d; use 0 or more cells, and 1 to %d steps",
                            cells->count, cells->steps, HADVPPM_MAX_CHEMISTRY_STEPS);
    REQUIRE_POINTER(cells->step_length);
    REQUIRE_POINTER(cells->parameters);
    REQUIRE_POINTER(cells->start);
    REQUIRE_POINTER(cells->result);
    REQUIRE_POINTER(cells->iterations);
    for (int32_t n = 0; n < cells->steps; n++)
        if (!(cells->step_length[n] > 0 && isfinite(cells->step_length[n])))
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "step_length[%d] is %g; it must be finite and above zero", n,
                                cells->step_length[n]);
    const int64_t count = cells->count, results = count * cells->steps * m->species;
    const named_array arrays[] = {
        NAMED_ARRAY("result", cells->result, results, WRITTEN),
        NAMED_ARRAY("last_guess", cells->last_guess, results, WRITTEN),
        NAMED_ARRAY("iterations", cells->iterations, count, WRITTEN),
        NAMED_ARRAY("step_length", cells->step_length, cells->steps, READ),
        NAMED_ARRAY("skip", cells->skip, count, READ),
        NAMED_ARRAY("parameters", cells->parameters, count * m->parameters, READ),
        NAMED_ARRAY("start", cells->start, count * m->species, READ)};
    return refuse_overlap(arrays, sizeof arrays / sizeof *arrays);
}

typedef struct {
    const hadvppm_chemistry *chemistry;
    chemistry_job job;
} shared_work;

static void run_kernel(void *context, int64_t task, int32_t thread) {
    (void)task;
    shared_work *work = context;
    const hadvppm_chemistry *c = work->chemistry;
    c->kernel(&work->job, c->scratch + (size_t)thread * scratch_floats(c));
}

GUARDED hadvppm_status solve(hadvppm_chemistry *chemistry, const hadvppm_cells *given) {
    REQUIRE_POINTER(chemistry);
    REQUIRE_POINTER(given);
    shared_work work = {.chemistry = chemistry, .job.program = &chemistry->program};
    hadvppm_cells *cells = &work.job.cells;
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_cells, iterations, cells, given));
    RETURN_ON_FAILURE(check_cells(&chemistry->program.mechanism, cells));
    memset(cells->iterations, 0, (size_t)cells->count * sizeof *cells->iterations);
    /* A thread that cannot fill its lanes saves no time. */
    const int32_t useful = cells->count / MOST_LANES + 1;
    const int32_t threads = useful < chemistry->threads ? useful : chemistry->threads;
    hadvppm_run_tasks(threads, threads, run_kernel, &work);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_chemistry_init(hadvppm_chemistry **chemistry,
                                      const hadvppm_mechanism *mechanism,
                                      const hadvppm_options *options) {
    RETURN_GUARDED(init(chemistry, mechanism, options));
}

hadvppm_status hadvppm_chemistry_solve(hadvppm_chemistry *chemistry, const hadvppm_cells *cells) {
    RETURN_GUARDED(solve(chemistry, cells));
}

const char *hadvppm_chemistry_backend(const hadvppm_chemistry *chemistry) {
    return chemistry ? chemistry->backend : "";
}

void hadvppm_chemistry_finalize(hadvppm_chemistry *chemistry) {
    if (!chemistry)
        return;
    hadvppm_free_program(&chemistry->program);
    free(chemistry->scratch);
    free(chemistry);
}
