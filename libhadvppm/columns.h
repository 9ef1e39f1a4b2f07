/* What the checks of vertical advection and of diffusion share. */
#ifndef HADVPPM_COLUMNS_H
#define HADVPPM_COLUMNS_H

#include "common/columns.h"
#include "job.h"
#include "ranges.h"
#include "schemes/substeps.h"

/* A band is some whole rows, which are checked together. Columns are numbered through a plane. */
typedef struct {
    const checked_grid *grid;
    const transport_job *job;
    ptrdiff_t first, end;
    const int32_t *roles;
    float *substeps;
} row_band;

typedef struct {
    float least, most;
    const char *words; /* what the value must be */
} value_rule;

#define DEPTH_RULE ((value_rule){1e-9f, 1e9f, LENGTH_RULE})
#define DIFFUSIVITY_RULE ((value_rule){0, 1e9f, "from 0 to 1e9 m2/s (is it a fill value?)"})
#define VELOCITY_RULE ((value_rule){0, 90, "from 0 to 90 m/s (is it a fill value?)"})

/* Each plane of such an array must keep the rule in the columns that have the role. */
typedef struct {
    const char *name;
    const float *values;
    int64_t count;
    const char *plane_name;
    int32_t role;
    value_rule rule;
} checked_planes;

hadvppm_status hadvppm_check_planes(const row_band *band, const checked_planes *arrays,
                                    size_t count);

/* Refuses a field's value, with its name and place before the complaint. */
hadvppm_status hadvppm_refuse_cell(const row_band *band, const char *name, const float *field,
                                   ptrdiff_t column, int32_t layer, const char *complaint);

/* Checks a band's values, and sets the sub-step count of its changed columns. */
typedef hadvppm_status band_check(const row_band *band);

/* Checks the rest of a job whose own pointers are checked, and runs it. */
hadvppm_status hadvppm_run_column_job(hadvppm_solver *solver, transport_job job, column_inputs in,
                                      const hadvppm_sensitivities *sensitivities,
                                      band_check *check);

#endif
