#include "gpu_self_test.h"

#include "common/fp_state.h"
#include "cpu/backend.h"
#include "grid.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lines are longer than a tile, and more than a group, and neither comes out even. */
enum { NX = 69, NY = 38, MOST_LAYERS = 4, MOST_SPECIES = 2 };
enum { PLANE = NX * NY, FIELD = MOST_LAYERS * PLANE };

typedef struct {
    const char *name;
    int32_t nz, species, periodic[AXES], mass_map_power, order;
    int32_t substeps[MOST_LAYERS];
    bool samples_too;
} test_case;

/* Between them they launch every kernel, and the sweeps with each count of fused sub-steps. Each
 * sweep runs under both sets of rules, since a compiler may copy its loops for each. A
 * mass_map_power implies CAMx's. */
static const test_case CASES[] = {
    {.name = "open sides",
     .nz = 4,
     .species = 2,
     .order = HADVPPM_ORDER_XY,
     .substeps = {3, 1, 5, 2}},
    {.name = "open sides, CAMx's rules",
     .nz = 4,
     .species = 1,
     .mass_map_power = 1,
     .order = HADVPPM_ORDER_XY,
     .substeps = {1, 4, 2, 3}},
    {.name = "periodic x",
     .nz = 1,
     .species = 1,
     .periodic[X_AXIS] = 1,
     .order = HADVPPM_ORDER_YX,
     .substeps = {1}},
    {.name = "periodic y",
     .nz = 1,
     .species = 1,
     .periodic[Y_AXIS] = 1,
     .order = HADVPPM_ORDER_ALTERNATING,
     .substeps = {2}},
    {.name = "periodic sides, CAMx's rules",
     .nz = 1,
     .species = 2,
     .periodic = {1, 1},
     .mass_map_power = 2,
     .order = HADVPPM_ORDER_XY,
     .substeps = {1},
     .samples_too = true},
};

typedef struct {
    float conc[MOST_SPECIES * FIELD];
    double mass[MOST_SPECIES * MASSES_PER_SPECIES];
    row_min_max rows[MOST_LAYERS * NY];
} results;

typedef struct {
    uint32_t random;
    float dx[NY], map_scale[PLANE], u[FIELD], v[FIELD], depth[FIELD];
    results on_gpu, on_cpu;
} test_arrays;

typedef struct verdict {
    struct verdict *next;
    const backend *module;
    backend_names device;
    char fault[120]; /* empty if the device passed */
} verdict;

static void fill(test_arrays *a, float *values, size_t count, float least, float greatest) {
    for (size_t n = 0; n < count; n++) {
        a->random = a->random * 1664525U + 1013904223U;
        values[n] = least + (greatest - least) * ((float)(a->random >> 8) * 0x1p-24f);
    }
}

/* Every step has new inputs, so that what an earlier one left on the device cannot pass for it. */
static void make_step(test_arrays *a, const test_case *c) {
    const size_t field = (size_t)c->nz * PLANE, cells = c->species * field;
    fill(a, a->u, field, -4, 4);
    fill(a, a->v, field, -4, 4);
    fill(a, a->depth, field, 80, 120);
    float *conc = a->on_cpu.conc;
    fill(a, conc, cells, -0.2f, 1);
    for (size_t n = 0; n < cells; n++) {
        /* Some cells are empty. Some bands of three rows fall through the subnormal range, and
         * in the last species others rise to where the limiter's products overflow. */
        const size_t band = n / NX / 3 % 12;
        conc[n] = fmaxf(conc[n], 0);
        if (band == 1)
            conc[n] = ldexpf(conc[n], -76 - (int)(n % NX));
        else if (band == 9 && n >= cells - field)
            conc[n] = ldexpf(conc[n], 60 + (int)(n % NX) / 6);
    }
    a->on_gpu = a->on_cpu;
}

static hadvppm_status take_step(const open_backend *worker, const flow_fields *flow,
                                int32_t species, results *out) {
    const transport_job job = {.op = HORIZONTAL_STEP,
                               .conc = out->conc,
                               .species = species,
                               .totals = out->mass,
                               .flow = flow,
                               .flow_is_new = true};
    hadvppm_timings timings;
    double ended = 0;
    RETURN_ON_FAILURE(worker->calls->scan_flow(worker->state, flow, &job, out->rows));
    RETURN_ON_FAILURE(worker->calls->start(worker->state, &job));
    return worker->calls->wait(worker->state, &timings, &ended);
}

/* Takes samples of a copy of conc on the device, as a step with device arrays does. */
static hadvppm_status check_samples(const open_backend *gpu, const test_case *c, const float *conc,
                                    bool *right) {
    const size_t cells = (size_t)c->nz * PLANE, bytes = c->species * cells * sizeof *conc;
    const cell_samples samples = {5, 13, cells / 13 - 1};
    void *memory = NULL;
    RETURN_ON_FAILURE(gpu->calls->alloc(gpu->state, bytes, &memory));
    const hadvppm_copy upload = {sizeof upload, memory, conc, bytes};
    const transport_job job = {.conc = memory, .species = c->species, .where.on_device = true};
    const float *values = NULL;
    hadvppm_status status = gpu->calls->copy(gpu->state, &upload, 1);
    if (status == HADVPPM_OK)
        status = gpu->calls->sample(gpu->state, &job, samples, &values);
    for (size_t n = 0; status == HADVPPM_OK && n < c->species * samples.count; n++) {
        const size_t at = samples.first + n % samples.count * samples.spacing;
        *right &= values[n] == conc[n / samples.count * cells + at];
    }
    const hadvppm_status freed = gpu->calls->free(gpu->state, memory);
    return status == HADVPPM_OK ? freed : status;
}

/* Names what differs, if anything. The sign of a zero and the order of a sum are free. */
static const char *first_difference(const results *got, const results *right) {
    if (memcmp(got->rows, right->rows, sizeof got->rows) != 0)
        return "the scan of the flow";
    for (size_t n = 0; n < sizeof got->conc / sizeof *got->conc; n++)
        if (got->conc[n] != right->conc[n])
            return "conc";
    for (size_t n = 0; n < sizeof got->mass / sizeof *got->mass; n++)
        if (!(fabs(got->mass[n] - right->mass[n]) <= 1e-12 * right->mass[n]))
            return "the boundary mass";
    return NULL;
}

/* Subnormals must be kept when this is called. */
static hadvppm_status compare_steps(const open_backend *gpu, const open_backend *cpu, test_case c,
                                    test_arrays *a, verdict *found) {
    for (int flush = 0; flush < 2 && !*found->fault; flush++) {
        make_step(a, &c);
        const flow_fields flow = {.serial = 1 + flush,
                                  .dt = 100,
                                  .substeps = c.substeps,
                                  .u = a->u,
                                  .v = a->v,
                                  .depth = a->depth,
                                  .order = c.order,
                                  .weigh_winds = !c.mass_map_power};
        fp_set(fp_with_flushing(fp_get(), flush));
        bool samples_right = true;
        hadvppm_status status = take_step(gpu, &flow, c.species, &a->on_gpu);
        if (status == HADVPPM_OK && c.samples_too)
            status = check_samples(gpu, &c, a->on_cpu.conc, &samples_right);
        if (status == HADVPPM_OK)
            status = take_step(cpu, &flow, c.species, &a->on_cpu);
        fp_set(fp_with_flushing(fp_get(), false));
        RETURN_ON_FAILURE(status);
        const char *what =
            samples_right ? first_difference(&a->on_gpu, &a->on_cpu) : "a sample of conc";
        if (what)
            (void)snprintf(found->fault, sizeof found->fault,
                           "%s differs from the CPU's, with %s and subnormals %s", what, c.name,
                           flush ? "flushed" : "kept");
    }
    return HADVPPM_OK;
}

static hadvppm_status run_case(const test_case *c, const backend_settings *settings, test_arrays *a,
                               verdict *found) {
    fill(a, a->dx, NY, 950, 1050);
    fill(a, a->map_scale, PLANE, 0.95f, 1.1f);
    const hadvppm_grid shape = {.size = sizeof shape,
                                .nx = NX,
                                .ny = NY,
                                .nz = c->nz,
                                .dy = 990,
                                .dx = a->dx,
                                .map_scale = a->map_scale,
                                .periodic = {c->periodic[X_AXIS], c->periodic[Y_AXIS]}};
    const hadvppm_options options = {.mass_map_power = c->mass_map_power};
    checked_grid grid = {0};
    open_backend gpu = {0}, cpu = {0};
    hadvppm_status status = hadvppm_copy_grid(&grid, &shape, &options);
    if (status == HADVPPM_OK)
        status = create_backend(found->module, &grid, settings, &gpu);
    if (status == HADVPPM_OK)
        status = create_backend(&hadvppm_cpu_backend, &grid, settings, &cpu);
    if (status == HADVPPM_OK)
        status = compare_steps(&gpu, &cpu, *c, a, found);
    if (cpu.calls)
        cpu.calls->destroy(cpu.state);
    if (gpu.calls)
        gpu.calls->destroy(gpu.state);
    hadvppm_release_grid(&grid);
    return status;
}

/* A status other than OK means that the test could not be finished, and there is no verdict. */
static hadvppm_status run_cases(const backend_settings *callers, verdict *found) {
    const backend_settings settings = {.instruction_set = "scalar",
                                       .threads = 1,
                                       .device = callers->device,
                                       .node_rank = callers->node_rank,
                                       .device_memory = SIZE_MAX};
    test_arrays *arrays = calloc(1, sizeof *arrays);
    if (!arrays)
        return hadvppm_fail(HADVPPM_NO_MEMORY, "out of host memory");
    const fp_state before = fp_get();
    fp_set(fp_with_flushing(before, false));
    found->module->push_range("hadvppm self-test");
    hadvppm_status status = HADVPPM_OK;
    for (size_t n = 0; n < sizeof CASES / sizeof *CASES && !status && !*found->fault; n++)
        status = run_case(&CASES[n], &settings, arrays, found);
    found->module->pop_range();
    fp_set(before);
    free(arrays);
    return status;
}

static hadvppm_status find_verdict(const open_backend *gpu, const backend_settings *settings,
                                   verdict *found) {
    static verdict *verdicts;
    for (const verdict *known = verdicts; known; known = known->next)
        if (known->module == gpu->calls && !strcmp(known->device.backend, gpu->names.backend)) {
            *found = *known;
            return HADVPPM_OK;
        }
    *found = (verdict){.next = verdicts, .module = gpu->calls, .device = gpu->names};
    RETURN_ON_FAILURE(run_cases(settings, found));
    verdict *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = *found;
        verdicts = kept;
    }
    return HADVPPM_OK;
}

hadvppm_status hadvppm_prove_gpu(const open_backend *gpu, const backend_settings *settings) {
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    verdict found;
    pthread_mutex_lock(&one_at_a_time);
    const hadvppm_status status = find_verdict(gpu, settings, &found);
    pthread_mutex_unlock(&one_at_a_time);
    if (status == HADVPPM_OK && !*found.fault)
        return HADVPPM_OK;

    char cause[LONGEST_MESSAGE];
    (void)snprintf(cause, sizeof cause, "%s", status ? hadvppm_message() : found.fault);
    const bool no_room = status == HADVPPM_NO_MEMORY;
    return hadvppm_fail(no_room ? status : HADVPPM_NO_BACKEND,
                        "%s (%s, with kernels from %s) failed its self-test: %s; %suse back end "
                        "\"cpu\"",
                        gpu->names.backend, gpu->names.device, gpu->names.toolkit, cause,
                        no_room ? "" : "try another version of the toolkit or driver, or ");
}
