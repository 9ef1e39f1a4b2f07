#ifndef HADVPPM_MPI_SOLVER_H
#define HADVPPM_MPI_SOLVER_H

#include "halos.h"

enum { FLOW_ARRAYS = 3, MASSES_PER_SPECIES = 8 };

struct hadvppm_mpi_solver {
    team ranks;
    layout place;
    int32_t nz, max_substeps, batch_species;
    int32_t asked_batch_species; /* 0 if the library chose */
    bool camx_rules;
    hadvppm_solver *local; /* on the padded block */
    float *flow;           /* depth and the swept winds, padded */
    float *batch;          /* batch_species of conc, padded */
    exchange exchanges[2]; /* one batch's halos travel while the batch before it is computed */
    int32_t *substeps;     /* [2][nz] */
    double *mass;          /* [mass_species][4][2] */
    int32_t mass_species;
    hadvppm_mpi_timings timings;
    double last_lap;
};

/* ---- What the step and the transport share ---- */

/* fault is the Fortran module's, and is otherwise empty. */
static inline hadvppm_status begin_call(hadvppm_mpi_solver *solver, const char *fault) {
    if (!solver) {
        BAD_ARGUMENT("%s", *fault ? fault : "solver is a null pointer");
        return HADVPPM_BAD_ARGUMENT;
    }
    if (!hadvppm_mpi_is_running())
        return BAD_ARGUMENT("MPI has ended; step before MPI_Finalize");
    solver->timings = (hadvppm_mpi_timings){0};
    solver->last_lap = MPI_Wtime();
    return HADVPPM_OK;
}

/* Charges the time since the last lap. */
static inline void lap(hadvppm_mpi_solver *s, double *account) {
    const double now = MPI_Wtime();
    *account += now - s->last_lap;
    s->last_lap = now;
}

static inline hadvppm_status agree(hadvppm_mpi_solver *s, hadvppm_status own) {
    const hadvppm_status status = hadvppm_mpi_agree(&s->ranks, own);
    lap(s, &s->timings.waiting);
    return status;
}

static inline hadvppm_status computed(hadvppm_mpi_solver *s, hadvppm_status status) {
    lap(s, &s->timings.computation);
    return hadvppm_mpi_with_message(status);
}

static inline void send_halos(hadvppm_mpi_solver *s, exchange *halos, block_arrays sent) {
    hadvppm_mpi_send(halos, &s->ranks, &s->place, sent);
    s->timings.bytes_sent += halo_cells(&s->place) * sent.count * sent.planes_each * sizeof(float);
    s->timings.messages_sent += (uint64_t)s->place.neighbour_count;
    lap(s, &s->timings.packing);
}

static inline void pad(hadvppm_mpi_solver *s, exchange *halos, float *padded) {
    hadvppm_mpi_pad_block(halos, &s->place, padded);
    lap(s, &s->timings.packing);
    hadvppm_mpi_await(halos, &s->ranks, &s->place);
    lap(s, &s->timings.waiting);
    hadvppm_mpi_pad_halos(halos, &s->place, padded);
    lap(s, &s->timings.packing);
}

#endif
