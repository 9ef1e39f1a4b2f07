/* The interface between the core, which checks everything, and the back ends, which compute. */
#ifndef HADVPPM_BACKEND_H
#define HADVPPM_BACKEND_H

#include "build_facts.h"
#include "hadvppm.h"

#include <stdbool.h>

enum { WEST, EAST, SOUTH, NORTH, SIDES };
enum { MASS_IN, MASS_OUT, MASSES_PER_SIDE, MASSES_PER_SPECIES = SIDES * MASSES_PER_SIDE };

/* Indices first to end - 1. */
typedef struct {
    int32_t first, end;
} index_range;

/* A checked grid. It outlives the back end's state. */
typedef struct {
    int32_t nx, ny, nz;
    size_t plane; /* from one layer to the next: nx * ny, or more if rows are skipped */
    bool at_edge[SIDES];
    index_range swept_rows, swept_columns; /* by the x sweep, and by the y sweep */
    index_range owned_rows, owned_columns;
    int32_t origin[2];
    float dy;
    const float *dx, *map_scale;
    int32_t mass_map_power;
} checked_grid;

/* Where a call's arrays are. */
typedef struct {
    bool on_device;
    void *stream;
} placement;

typedef struct {
    uint64_t serial; /* tells one solver's flows apart; never 0 */
    float dt;
    int32_t *substeps;
    const float *u, *v, *depth;
    bool on_device;
} flow_fields;

/* The extremes of the values that a step reads in one row of one layer, as float bits: as signed
 * integers they sort like the numbers, with NaN outside. The winds have lost their signs. */
typedef struct {
    int32_t fastest_u, fastest_v, least_depth, greatest_depth;
} row_extremes;

typedef struct {
    const flow_fields *flow;
    float *conc;
    int32_t species;
    double *boundary_mass; /* may be NULL */
    placement where;
    bool in_background; /* the back end may return before the work is done */
    bool flow_is_new;   /* it was surveyed for this step, whose timings include that */
} step_job;

typedef struct {
    int32_t threads;
    int32_t device; /* -1: node_rank modulo the device count */
    int32_t node_rank;
    size_t device_memory;
    bool no_overlap, scratch_halos;
} backend_settings;

typedef struct {
    char backend[24];
    char device[280];
} backend_names;

/* Calls come with traps masked and rounding to nearest, in the caller's subnormal mode. */
typedef struct {
    hadvppm_status (*create)(void **state, const checked_grid *grid,
                             const backend_settings *settings, backend_names *names);
    void (*destroy)(void *state);
    /* Fills rows[nz][ny]. The flow's sub-step counts are not known yet. */
    hadvppm_status (*survey)(void *state, const flow_fields *flow, placement where,
                             row_extremes *rows);
    hadvppm_status (*start)(void *state, const step_job *job);
    /* Follows each successful start. It fills all timings but the wall time, and says when the
     * work ended, by monotonic_seconds. */
    hadvppm_status (*wait)(void *state, hadvppm_timings *timings, double *ended);

    /* NULL on a CPU. */
    hadvppm_status (*pin)(void *state, const void *array, size_t bytes);
    hadvppm_status (*unpin)(void *state, const void *array);
    hadvppm_status (*alloc)(void *state, size_t bytes, void **memory);
    hadvppm_status (*free)(void *state, void *memory);
    hadvppm_status (*copy)(void *state, const hadvppm_copy *copies, int count);
} backend;

/* What the core lends to a GPU module. */
typedef struct {
    hadvppm_status (*fail)(hadvppm_status status, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
    void (*copy_with_threads)(void *to, const void *from, size_t bytes, int32_t threads);
} core_services;

/* Raise the number when anything in this file changes. */
#define MODULE_VERSION HADVPPM_VERSION " (interface 1)"

/* A GPU module exports one, as hadvppm_gpu_module. Every version begins with its version. */
typedef struct {
    const char *version;
    const backend *(*open)(const core_services *services);
} gpu_module;

#endif
