/* The interface between the core, which checks everything, and the back ends, which compute. */
#ifndef HADVPPM_COMMON_BACKEND_H
#define HADVPPM_COMMON_BACKEND_H

#include "build_facts.h"
#include "common/job.h"
#include "hadvppm.h"

typedef struct {
    const char *instruction_set; /* for the CPU; "cpu" is the widest */
    int32_t threads;
    int32_t device; /* -1: node_rank modulo the device count */
    int32_t node_rank;
    size_t device_memory;
    bool no_overlap, scratch_halos;
} backend_settings;

typedef struct {
    char backend[24];
    char device[280];
    char toolkit[32]; /* that compiled a GPU's kernels */
} backend_names;

/* Calls come with traps masked and rounding to nearest, in the caller's subnormal mode. */
typedef struct {
    hadvppm_status (*create)(void **state, const checked_grid *grid,
                             const backend_settings *settings, backend_names *names);
    void (*destroy)(void *state);
    /* The core gives the CPU what another back end does not take. It asks before the scan_flow. */
    bool (*takes)(const transport_job *job);
    /* Fills rows[nz][ny]. The flow's sub-step counts are not known yet. If the job has species,
     * the back end may begin to read its conc, and start or abandon comes next. */
    hadvppm_status (*scan_flow)(void *state, const flow_fields *flow, const transport_job *job,
                                row_min_max *rows);
    hadvppm_status (*start)(void *state, const transport_job *job);
    /* Follows each successful start. It fills all timings but the wall time, and says when the
     * work ended, by monotonic_seconds. */
    hadvppm_status (*wait)(void *state, hadvppm_timings *timings, double *ended);
    hadvppm_status (*pin)(void *state, const void *array, size_t bytes);
    hadvppm_status (*unpin)(void *state, const void *array);

    /* The rest are NULL unless the back end runs on a GPU. */
    void (*abandon)(void *state); /* the scanned flow was refused */
    hadvppm_status (*alloc)(void *state, size_t bytes, void **memory);
    hadvppm_status (*free)(void *state, void *memory);
    hadvppm_status (*copy)(void *state, const hadvppm_copy *copies, int count);
    /* Fetches values[species][count] of a job's conc on the device. They last until the next call.
     */
    hadvppm_status (*sample)(void *state, const transport_job *job, cell_samples cells,
                             const float **values);
    /* These belong to the runtime, and may be called once any create has found a device. */
    bool (*in_device_memory)(const void *address);
    void (*push_range)(const char *name); /* for profilers */
    void (*pop_range)(void);
} backend;

/* What the core lends to a GPU module. */
typedef struct {
    hadvppm_status (*fail)(hadvppm_status status, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
    void (*copy_with_threads)(void *to, const void *from, size_t bytes, int32_t threads);
} core_services;

/* A GPU module exports one, as hadvppm_gpu_module. Every version begins with its version. */
typedef struct {
    const char *version;
    const backend *(*open)(const core_services *services);
} gpu_module;

#endif
