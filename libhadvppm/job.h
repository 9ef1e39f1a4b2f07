/* The one way to run a job. An operator's call begins it, checks its own inputs, and runs it. */
#ifndef HADVPPM_JOB_H
#define HADVPPM_JOB_H

#include "solver.h"

/* Starts the clock, checks the solver and conc, and says which back end will do the job. */
hadvppm_status hadvppm_begin_job(hadvppm_solver *solver, const transport_job *job,
                                 const open_backend **worker);

/* Waits for the job too, unless it is in the background. */
hadvppm_status hadvppm_run_job(hadvppm_solver *solver, const open_backend *worker,
                               const transport_job *job);

/* Checks an array of count fields of the grid's shape. Messages call them name and count_name. */
hadvppm_status hadvppm_check_fields(const checked_grid *grid, const char *name, const float *fields,
                                    const char *count_name, int64_t count);

#endif
