#ifndef HADVPPM_SOLVER_H
#define HADVPPM_SOLVER_H

#include "common/backend.h"
#include "common/kernel_table.h"
#include "common/status.h"

typedef struct {
    const backend *calls; /* NULL until it is opened */
    void *state;
    backend_names names;
} open_backend;

struct hadvppm_solver {
    checked_grid grid;
    backend_settings settings;
    open_backend chosen;
    open_backend spare_cpu;       /* opened for the first job that the chosen one does not take */
    char reason[LONGEST_MESSAGE]; /* for hadvppm_backend_reason */
    line_solver *line;

    row_min_max *rows; /* [nz][ny] */
    float *faulty_row; /* [nx]; brought from the device for a message */
    flow_fields given, prepared;
    uint64_t flows_seen;

    bool wide_tallies;
    int32_t *column_roles;  /* [ny][nx]; made for the first call on columns */
    float *column_substeps; /* likewise */

    const open_backend *busy; /* with a job that has not been waited for */
    bool device_failed;
    double start_time;
    hadvppm_timings timings;
};

static inline bool is_gpu(const open_backend *which) { return which->calls->alloc != NULL; }

/* Refuses a solver that is busy, broken, out of reach after a fork, or without a GPU for a call
 * that needs one. gpu_call names that call, and is otherwise NULL. */
hadvppm_status hadvppm_check_ready(const hadvppm_solver *solver, const char *gpu_call);

/* Passes a back end's status on, and remembers a device error. */
static inline hadvppm_status note_status(hadvppm_solver *solver, hadvppm_status status) {
    solver->device_failed |= status == HADVPPM_DEVICE_ERROR;
    return status;
}

#endif
