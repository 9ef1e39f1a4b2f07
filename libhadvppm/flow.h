#ifndef HADVPPM_FLOW_H
#define HADVPPM_FLOW_H

#include "solver.h"

/* Copies the caller's struct, with the order that it takes, and NULL for a wind that is not swept.
 */
hadvppm_status hadvppm_read_flow(const checked_grid *grid, const hadvppm_flow *given,
                                 hadvppm_flow *flow);

/* Checks that copy into solver->given, and counts its sub-steps. The worker scans it. */
hadvppm_status hadvppm_accept_flow(hadvppm_solver *solver, const open_backend *worker,
                                   const hadvppm_flow *flow, const transport_job *job);

/* Refuses a halo that the flow's sub-steps would reach across. */
hadvppm_status hadvppm_check_halos(const checked_grid *grid, const flow_fields *flow);

#endif
