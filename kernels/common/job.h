/* A job is one call's work: an operator, its checked inputs, its arrays and its totals. */
#ifndef HADVPPM_COMMON_JOB_H
#define HADVPPM_COMMON_JOB_H

#include "common/grid.h"
#include "hadvppm.h"

/* Each has a work unit, which must stay together when threads or batches split the work. */
typedef enum {
    HORIZONTAL_STEP,    /* a plane: one layer of one species; with tracers, a whole layer */
    VERTICAL_ADVECTION, /* a column of one species, with its sensitivities */
    DIFFUSION,          /* the same, and then a plane */
    OPERATORS
} job_operator;

enum { MASS_IN, MASS_OUT, MASSES_PER_SIDE, MASSES_PER_SPECIES = SIDES * MASSES_PER_SIDE };

/* Where a call's arrays are. */
typedef struct {
    bool on_device;
    void *stream;
} placement;

typedef struct {
    uint64_t serial; /* tells one solver's flows apart; never 0 */
    float dt;
    int32_t *substeps;
    const float *u, *v, *depth; /* a wind that is not swept is NULL */
    bool on_device;
    int32_t order;
    bool weigh_winds; /* the scan must find the weighted speeds of schemes/substeps.h too */
} flow_fields;

/* The extremes of the values that a step reads in one row of one layer, as float bits: as signed
 * integers they sort like the numbers, with NaN outside. The winds have lost their signs. */
typedef struct {
    int32_t fastest_u, fastest_v, least_depth, greatest_depth;
    int32_t weighted_u, weighted_v; /* the greatest weighted speeds, or 0 if none were asked for */
} row_min_max;

/* These are evenly spaced cells of one species. */
typedef struct {
    size_t first, spacing, count;
} cell_samples;

typedef struct {
    job_operator op;
    float *conc;
    int32_t species;
    double *totals; /* the operator's masses, for each species; may be NULL */
    placement where;
    bool in_background; /* the back end may return before the work is done */

    /* The operator's own inputs. */
    const flow_fields *flow;
    bool flow_is_new;               /* it was scanned for this job, whose timings include that */
    const hadvppm_tracers *tracers; /* NULL unless there is at least one */
    const struct column_inputs *columns;
} transport_job;

#endif
