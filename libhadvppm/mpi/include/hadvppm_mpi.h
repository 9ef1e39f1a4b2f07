/* hadvppm over MPI: one domain on many ranks, with the same bits at any rank count.
 *
 * Init, step, transport and finalize are collective. If any rank refuses, all return the same
 * status and that rank's message, and no rank's conc has changed. Only the thread that makes a call
 * uses MPI, so MPI_THREAD_FUNNELED is enough when that is the main thread. */
#ifndef HADVPPM_MPI_H
#define HADVPPM_MPI_H

#include <hadvppm.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hadvppm_mpi_solver hadvppm_mpi_solver;

/* The cells that one rank owns, with the domain's boundary ring where they touch its edge, and no
 * halo. The blocks must form rows and columns, which may be uneven. */
typedef struct {
    size_t size;                  /* sizeof this struct */
    int32_t domain_nx, domain_ny; /* cells, the boundary ring included */
    int32_t origin[2];            /* the block's first column and row in the domain, from 0 */
    int32_t nx, ny, nz;
    int32_t max_substeps;   /* of any layer in any step; halos are 3*max_substeps + 1 wide */
    int32_t batch_species;  /* exchanged and stepped at a time; 0 lets the library choose */
    float dy;               /* m */
    const float *dx;        /* [ny], m */
    const float *map_scale; /* [ny][nx]; NULL means 1 */
    int32_t periodic[2];    /* x, y; 0 or 1. A periodic direction has no boundary ring */
} hadvppm_mpi_block;

/* Proposes an even split: from domain_nx, domain_ny, max_substeps and periodic, it sets origin, nx
 * and ny. It makes no MPI call. */
HADVPPM_API hadvppm_status hadvppm_mpi_split(hadvppm_mpi_block *block, int32_t ranks, int32_t rank);

/* Duplicates comm and copies the block. Sets *solver to NULL when it fails. Ranks may name
 * different back ends. Here threads = 0 means one thread, unless OMP_NUM_THREADS is set. */
HADVPPM_API hadvppm_status hadvppm_mpi_init(hadvppm_mpi_solver **solver, MPI_Comm comm,
                                            const hadvppm_mpi_block *block,
                                            const hadvppm_options *options /* may be NULL */);

/* The arrays are the block's. dt, substeps, order and species must be the same on every rank.
 * boundary_mass is the whole domain's, and may be NULL on any rank. */
HADVPPM_API hadvppm_status hadvppm_mpi_step(hadvppm_mpi_solver *solver, const hadvppm_flow *flow,
                                            float *conc /* [species][nz][ny][nx], in place */,
                                            int32_t species, double *boundary_mass);

/* hadvppm_transport, with the block's arrays. It exchanges halos in every sub-step, so max_substeps
 * does not limit it, and 1 is the cheapest. dt, species, concentrations and which of the optional
 * arrays are given must be the same on every rank. The budget is the whole domain's. */
HADVPPM_API hadvppm_status hadvppm_mpi_transport(hadvppm_mpi_solver *solver,
                                                 const hadvppm_transport_step *step, float *field,
                                                 int32_t species,
                                                 hadvppm_budget *budget /* may be NULL */);

HADVPPM_API void hadvppm_mpi_finalize(hadvppm_mpi_solver *solver /* may be NULL */);

HADVPPM_API const char *hadvppm_mpi_last_error(void); /* this thread's latest failure */

/* This rank's back end, such as "avx2" or "cuda:1". */
HADVPPM_API const char *hadvppm_mpi_backend(const hadvppm_mpi_solver *solver);
/* As hadvppm_backend_reason. */
HADVPPM_API const char *hadvppm_mpi_backend_reason(const hadvppm_mpi_solver *solver);

typedef struct {
    size_t size;
    double computation, packing, waiting; /* s; they add up to the step's time on this rank */
    uint64_t bytes_sent, messages_sent;   /* of halos */
    /* These are those of hadvppm_timings, summed over the batches, and belong to computation. */
    double upload, kernels, download, staging;
    uint64_t bytes_uploaded, bytes_downloaded;
} hadvppm_mpi_timings;

/* Of this rank's last step or transport. Set timings->size first. */
HADVPPM_API hadvppm_status hadvppm_mpi_last_timings(const hadvppm_mpi_solver *solver,
                                                    hadvppm_mpi_timings *timings);

/* For hadvppm_mpi_mod. A fault that is not empty is this rank's refusal, for all ranks to share. */
HADVPPM_API hadvppm_status hadvppm_mpi_init_for_fortran(hadvppm_mpi_solver **solver, int comm,
                                                        const hadvppm_mpi_block *block,
                                                        const hadvppm_options *options,
                                                        const char *fault);
HADVPPM_API hadvppm_status hadvppm_mpi_step_for_fortran(hadvppm_mpi_solver *solver,
                                                        const hadvppm_flow *flow, float *conc,
                                                        int32_t species, double *boundary_mass,
                                                        const char *fault);
HADVPPM_API hadvppm_status hadvppm_mpi_transport_for_fortran(hadvppm_mpi_solver *solver,
                                                             const hadvppm_transport_step *step,
                                                             float *field, int32_t species,
                                                             hadvppm_budget *budget,
                                                             const char *fault);

#ifdef __cplusplus
}
#endif

#endif
