/* The back end `fastest`, which is a rule for routing a solver's jobs to its GPU or its CPU. */
#ifndef HADVPPM_FASTEST_H
#define HADVPPM_FASTEST_H

#include "solver.h"

/* Makes the solver's chosen GPU compete with its spare CPU. Both must be open. */
void hadvppm_begin_race(hadvppm_solver *solver);

/* Says who does a job that the chosen back end would take. */
const open_backend *hadvppm_route_job(hadvppm_solver *solver, const transport_job *job);

/* These go around the work, and do nothing unless the job is a trial. */
void hadvppm_begin_trial(hadvppm_solver *solver, const transport_job *job);
void hadvppm_end_trial(hadvppm_solver *solver, double seconds);

/* Takes a call's status. If the GPU had no room, it gives up the race and the call must be made
 * again, which is safe because a refused call has changed nothing. */
bool hadvppm_retire_full_gpu(hadvppm_solver *solver, hadvppm_status status);

#endif
