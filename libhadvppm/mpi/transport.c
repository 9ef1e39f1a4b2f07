/* hadvppm_transport over all ranks. The core does the work, and calls back here to communicate. */
#include "solver.h"

#include "common/ranks.h"
#include "common/reach.h"

static hadvppm_status agree_on_greatest(void *context, hadvppm_status own, double *values,
                                        int32_t count) {
    hadvppm_mpi_solver *s = context;
    own = computed(s, own);
    if (count > 0)
        note_mpi(&s->ranks,
                 MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, s->ranks.comm));
    return agree(s, own);
}

static void sum(void *context, double *values, int32_t count) {
    hadvppm_mpi_solver *s = context;
    lap(s, &s->timings.computation);
    hadvppm_mpi_sum(&s->ranks, values, count);
    lap(s, &s->timings.waiting);
}

/* From a block, or if that is NULL, from the padded planes' own cells. */
static void fill_halos(hadvppm_mpi_solver *s, const float *block, float *padded, size_t planes) {
    const size_t most = (size_t)s->batch_species * (size_t)s->nz; /* that a message holds */
    lap(s, &s->timings.computation);
    for (size_t done = 0; done < planes; done += most) {
        float *part = padded + done * area(s->place.padded);
        const block_arrays sent = {{block ? block + done * area(s->place.own) : part},
                                   1,
                                   planes - done < most ? planes - done : most,
                                   .are_padded = !block};
        send_halos(s, &s->exchanges[0], sent);
        pad(s, &s->exchanges[0], part);
    }
}

static void pad_planes(void *context, const float *block, float *padded, size_t planes) {
    fill_halos(context, block, padded, planes);
}

static void exchange_halos(void *context, float *padded, size_t planes) {
    fill_halos(context, NULL, padded, planes);
}

static void unpad_planes(void *context, const float *padded, float *block, size_t planes) {
    hadvppm_mpi_solver *s = context;
    hadvppm_mpi_unpad(&s->place, padded, block, planes);
    lap(s, &s->timings.packing);
}

hadvppm_status hadvppm_mpi_transport_for_fortran(hadvppm_mpi_solver *solver,
                                                 const hadvppm_transport_step *step, float *field,
                                                 int32_t species, hadvppm_budget *budget,
                                                 const char *fault) {
    RETURN_ON_FAILURE(begin_call(solver, fault));
    RETURN_ON_FAILURE(agree(solver, *fault ? BAD_ARGUMENT("%s", fault) : HADVPPM_OK));
    if (!has_halos(&solver->place))
        return agree(solver, computed(solver, hadvppm_transport(solver->local, step, field, species,
                                                                budget)));
    const rank_services ranks = {.context = solver,
                                 .block_cells = area(solver->place.own),
                                 .batch_species = solver->asked_batch_species,
                                 .halo = halo_for(solver->max_substeps),
                                 .agree = agree_on_greatest,
                                 .sum = sum,
                                 .pad = pad_planes,
                                 .exchange_halos = exchange_halos,
                                 .unpad = unpad_planes};
    return hadvppm_transport_for_mpi(solver->local, step, field, species, budget, &ranks);
}

hadvppm_status hadvppm_mpi_transport(hadvppm_mpi_solver *solver, const hadvppm_transport_step *step,
                                     float *field, int32_t species, hadvppm_budget *budget) {
    return hadvppm_mpi_transport_for_fortran(solver, step, field, species, budget, "");
}
