#ifndef HADVPPM_SOLVER_H
#define HADVPPM_SOLVER_H

#include "backend.h"
#include "cpu/cpu_kernels.h"

struct hadvppm_solver {
    checked_grid grid;
    const backend *backend;
    void *state;
    const cpu_kernels *kernels; /* NULL on a GPU */
    backend_names names;

    row_extremes *rows; /* [nz][ny] */
    float *faulty_row;  /* [nx]; brought from the device for a message */
    flow_fields given, prepared;
    uint64_t flows_seen;

    bool started, device_failed;
    double start_time;
    hadvppm_timings timings;
};

/* Refuses a solver that is busy, broken, or out of reach after a fork. */
hadvppm_status hadvppm_check_ready(const hadvppm_solver *solver);
hadvppm_status hadvppm_check_ready_gpu(const hadvppm_solver *solver, const char *call);

/* Checks a flow into solver->given, and settles its sub-step counts. */
hadvppm_status hadvppm_accept_flow(hadvppm_solver *solver, const hadvppm_flow *flow,
                                   placement where);

/* Sets the solver's back end, state, kernels and names. */
hadvppm_status hadvppm_open_backend(hadvppm_solver *solver, const hadvppm_options *options);

/* Passes a back end's status on, and remembers a device error. */
static inline hadvppm_status note_status(hadvppm_solver *solver, hadvppm_status status) {
    solver->device_failed |= status == HADVPPM_DEVICE_ERROR;
    return status;
}

#endif
