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

static inline hadvppm_status create_backend(const backend *calls, const checked_grid *grid,
                                            const backend_settings *settings,
                                            open_backend *opened) {
    RETURN_ON_FAILURE(calls->create(&opened->state, grid, settings, &opened->names));
    opened->calls = calls;
    return HADVPPM_OK;
}

/* The state of the back end `fastest`; see fastest.c. */
typedef struct {
    const open_backend *next; /* NULL under any other back end */
    bool either_could_run;    /* the job in hand */
    int trials_done;
    double planes_swept;             /* by the job in hand, if it is a trial */
    double best_on_gpu, best_on_cpu; /* s for each plane swept */
} backend_race;

struct hadvppm_solver {
    checked_grid grid;
    backend_settings settings;
    open_backend chosen;
    open_backend spare_cpu;       /* opened for the first job that the chosen one does not take */
    char reason[LONGEST_MESSAGE]; /* for hadvppm_backend_reason */
    const open_backend *in_use;   /* the chosen one, or the one that `fastest` took last */
    backend_race race;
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

/* Until a job's checks are done, its flow is the prepared one, or NULL if it brings its own. */
static inline bool has_device_flow(const transport_job *job) {
    return job->flow && job->flow->on_device;
}

/* Refuses a solver that is busy, broken, out of reach after a fork, or without a GPU for a call
 * that needs one. gpu_call names that call, and is otherwise NULL. */
hadvppm_status hadvppm_check_ready(const hadvppm_solver *solver, const char *gpu_call);

/* Passes a back end's status on, and remembers a device error. */
static inline hadvppm_status note_status(hadvppm_solver *solver, hadvppm_status status) {
    solver->device_failed |= status == HADVPPM_DEVICE_ERROR;
    return status;
}

#endif
