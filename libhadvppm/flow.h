#ifndef HADVPPM_FLOW_H
#define HADVPPM_FLOW_H

#include "solver.h"

/* Checks a flow into solver->given, and settles its sub-step counts. The worker surveys it. */
hadvppm_status hadvppm_accept_flow(hadvppm_solver *solver, const open_backend *worker,
                                   const hadvppm_flow *flow, const transport_job *job);

#endif
