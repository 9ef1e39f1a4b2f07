/* One step over all ranks. Nothing is written to conc until every rank has computed a batch. */
#include "solver.h"

#include "common/overlap.h"
#include "common/ranks.h"
#include "common/sized.h"

#include <stdlib.h>
#include <string.h>

static hadvppm_status step_locally(hadvppm_mpi_solver *s, float *conc, int32_t species,
                                   double *mass) {
    hadvppm_timings part = {.size = sizeof part};
    hadvppm_status status = hadvppm_step(s->local, NULL, conc, species, mass);
    if (status == HADVPPM_OK)
        status = hadvppm_last_timings(s->local, &part);
    s->timings.upload += part.upload;
    s->timings.kernels += part.kernels;
    s->timings.download += part.download;
    s->timings.staging += part.staging;
    s->timings.bytes_uploaded += part.bytes_uploaded;
    s->timings.bytes_downloaded += part.bytes_downloaded;
    return computed(s, status);
}

/* The local solver sees only copies of these. */
static hadvppm_status check_arrays(const hadvppm_mpi_solver *s, const hadvppm_flow *flow,
                                   const float *conc, size_t species, const double *mass) {
    const size_t cells = area(s->place.own) * (size_t)s->nz;
    const named_array arrays[] = {
        NAMED_ARRAY("conc", conc, species * cells, WRITTEN),
        NAMED_ARRAY("boundary_mass", mass, species * MASSES_PER_SPECIES, WRITTEN),
        NAMED_ARRAY("substeps", flow->substeps, s->nz, READ),
        NAMED_ARRAY("u", flow->u, sweeps_axis(flow->order, X) ? cells : 0, READ),
        NAMED_ARRAY("v", flow->v, sweeps_axis(flow->order, Y) ? cells : 0, READ),
        NAMED_ARRAY("depth", flow->depth, cells, READ),
    };
    const size_t count = sizeof arrays / sizeof *arrays;
    for (const named_array *array = arrays; array < arrays + count; array++)
        if (array->bytes && hadvppm_in_device_memory(array->first))
            return BAD_ARGUMENT(
                "%s is in device memory, but the MPI library needs it in host memory", array->name);
    return refuse_overlap(arrays, count);
}

static hadvppm_status check_own_arguments(hadvppm_mpi_solver *s, hadvppm_flow *flow,
                                          const hadvppm_flow *given, const float *conc,
                                          int32_t species, const double *mass) {
    if (!given)
        return BAD_ARGUMENT("flow is a null pointer");
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_flow, depth, flow, given));
    /* Now, because the counts that the ranks agree on will look like given ones. */
    flow->order = order_taken(flow->order, !flow->substeps, s->camx_rules);
    if (sweeps_axis(flow->order, X))
        REQUIRE_POINTER(flow->u);
    if (sweeps_axis(flow->order, Y))
        REQUIRE_POINTER(flow->v);
    REQUIRE_POINTER(flow->depth);
    if (species < 0 || species > INT32_MAX / MASSES_PER_SPECIES)
        return BAD_ARGUMENT("species is %d; use 0 to %d", species, INT32_MAX / MASSES_PER_SPECIES);
    if (species > 0)
        REQUIRE_POINTER(conc);
    RETURN_ON_FAILURE(check_arrays(s, flow, conc, (size_t)species, mass));
    if (species > 0 && species > s->mass_species) {
        /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): the size is above zero. */
        double *larger = realloc(s->mass, (size_t)species * MASSES_PER_SPECIES * sizeof *larger);
        if (!larger)
            return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for the boundary mass");
        s->mass = larger;
        s->mass_species = species;
    }
    return HADVPPM_OK;
}

static hadvppm_status check_arguments(hadvppm_mpi_solver *s, hadvppm_flow *flow,
                                      const hadvppm_flow *given, const float *conc, int32_t species,
                                      const double *mass, const char *fault) {
    const hadvppm_status own = *fault ? BAD_ARGUMENT("%s", fault)
                                      : check_own_arguments(s, flow, given, conc, species, mass);
    const setting shared[] = {{"species", species},
                              {"dt", hadvppm_mpi_bits(flow->dt)},
                              {"the choice of given or automatic sub-steps", !flow->substeps},
                              {"order", flow->order},
                              {"the flushing of subnormal numbers", hadvppm_flushes_subnormals()}};
    const hadvppm_status status =
        hadvppm_mpi_agree_on(&s->ranks, own, shared, sizeof shared / sizeof *shared);
    lap(s, &s->timings.waiting);
    return status;
}

static hadvppm_flow pad_flow(hadvppm_mpi_solver *s, const hadvppm_flow *flow) {
    const size_t layers = (size_t)s->nz, cells = area(s->place.padded) * layers;
    block_arrays sent = {{flow->depth}, 1, .planes_each = layers};
    float *depth = s->flow, *winds[AXES] = {NULL, NULL};
    for (int axis = 0; axis < AXES; axis++)
        if (sweeps_axis(flow->order, axis)) {
            winds[axis] = s->flow + sent.count * cells;
            sent.arrays[sent.count++] = axis == X ? flow->u : flow->v;
        }
    send_halos(s, &s->exchanges[1], sent);
    pad(s, &s->exchanges[1], s->flow);
    hadvppm_mpi_fill_corners(&s->place, depth, layers);
    for (int axis = 0; axis < AXES; axis++)
        if (winds[axis])
            hadvppm_mpi_zero_ring_wind(&s->place, axis, winds[axis], layers);
    hadvppm_flow padded = *flow;
    padded.u = winds[X];
    padded.v = winds[Y];
    padded.depth = depth;
    return padded;
}

/* Gives each layer the largest of the ranks' counts, which is the undivided domain's. */
static hadvppm_status agree_on_substeps(hadvppm_mpi_solver *s, hadvppm_flow *flow) {
    int32_t *own = s->substeps, *most = own + s->nz;
    note_mpi(&s->ranks, MPI_Allreduce(own, most, s->nz, MPI_INT32_T, MPI_MAX, s->ranks.comm));
    lap(s, &s->timings.waiting);
    for (int32_t k = 0; k < s->nz; k++) {
        if (flow->substeps && own[k] != most[k])
            return hadvppm_fail(HADVPPM_BAD_FLOW,
                                "substeps at layer %d (from 0) is %d, and %d on another "
                                "rank; it must be the same on every rank",
                                k, own[k], most[k]);
        if (own[k] > s->max_substeps)
            return hadvppm_fail(HADVPPM_BAD_FLOW,
                                "layer %d (from 0) takes %d sub-steps, but max_substeps is "
                                "%d; shorten dt, or raise max_substeps",
                                k, most[k], s->max_substeps);
    }
    if (memcmp(own, most, (size_t)s->nz * sizeof *own) == 0)
        return HADVPPM_OK;
    flow->substeps = most;
    return computed(s, hadvppm_prepare(s->local, flow, NULL));
}

static hadvppm_status prepare(hadvppm_mpi_solver *s, const hadvppm_flow *flow) {
    hadvppm_flow padded = has_halos(&s->place) ? pad_flow(s, flow) : *flow;
    padded.size = sizeof padded;
    RETURN_ON_FAILURE(agree(s, computed(s, hadvppm_prepare(s->local, &padded, s->substeps))));
    return agree(s, agree_on_substeps(s, &padded));
}

static size_t batch_planes(const hadvppm_mpi_solver *s, int32_t species_left) {
    return (size_t)(species_left < s->batch_species ? species_left : s->batch_species) * s->nz;
}

static hadvppm_status step_batches(hadvppm_mpi_solver *s, float *conc, int32_t species) {
    const size_t batch_cells = (size_t)s->batch_species * s->nz * area(s->place.own);
    const rectangle own = s->place.own;
    const block_place place = {own.first[X], own.first[Y], own.cells[X], own.cells[Y]};
    hadvppm_status status = computed(s, hadvppm_check_unit_for_mpi(s->local, conc, species, place));
    send_halos(s, &s->exchanges[0],
               (block_arrays){{conc}, 1, .planes_each = batch_planes(s, species)});
    for (int32_t turn = 0, left = species; left > 0; turn++, left -= s->batch_species) {
        float *block = conc + (size_t)turn * batch_cells;
        const size_t planes = batch_planes(s, left);
        exchange *next = left > s->batch_species ? &s->exchanges[(turn + 1) % 2] : NULL;
        if (next)
            send_halos(s, next,
                       (block_arrays){{block + batch_cells},
                                      1,
                                      .planes_each = batch_planes(s, left - s->batch_species)});
        pad(s, &s->exchanges[turn % 2], s->batch);
        if (next)
            hadvppm_mpi_make_progress(next, &s->ranks, &s->place);
        lap(s, &s->timings.waiting);
        /* After a failure, a rank still sends the halos that its neighbours wait for. */
        if (status == HADVPPM_OK)
            status = step_locally(s, s->batch, (int32_t)(planes / s->nz),
                                  s->mass + (size_t)(species - left) * MASSES_PER_SPECIES);
        /* Every batch's values have passed, and no batch is larger than the first, so only a device
         * error can stop a later one. */
        if (turn == 0 && (status = agree(s, status)) != HADVPPM_OK) {
            if (next)
                hadvppm_mpi_await(next, &s->ranks, &s->place);
            return status;
        }
        if (status == HADVPPM_OK)
            hadvppm_mpi_unpad(&s->place, s->batch, block, planes);
        lap(s, &s->timings.packing);
    }
    return agree(s, status == HADVPPM_OK ? HADVPPM_OK : HADVPPM_DEVICE_ERROR);
}

static hadvppm_status step_in_place(hadvppm_mpi_solver *s, float *conc, int32_t species) {
    return agree(s, step_locally(s, conc, species, s->mass));
}

static hadvppm_status total_mass(hadvppm_mpi_solver *s, int32_t species, double *boundary_mass) {
    const int count = species * MASSES_PER_SPECIES;
    hadvppm_mpi_sum(&s->ranks, s->mass, count);
    if (boundary_mass)
        memcpy(boundary_mass, s->mass, (size_t)count * sizeof *boundary_mass);
    return agree(s, HADVPPM_OK);
}

hadvppm_status hadvppm_mpi_step_for_fortran(hadvppm_mpi_solver *solver, const hadvppm_flow *flow,
                                            float *conc, int32_t species, double *boundary_mass,
                                            const char *fault) {
    RETURN_ON_FAILURE(begin_call(solver, fault));
    hadvppm_flow checked = {0};
    RETURN_ON_FAILURE(check_arguments(solver, &checked, flow, conc, species, boundary_mass, fault));
    RETURN_ON_FAILURE(prepare(solver, &checked));
    if (species == 0)
        return HADVPPM_OK;
    RETURN_ON_FAILURE(
        (has_halos(&solver->place) ? step_batches : step_in_place)(solver, conc, species));
    return total_mass(solver, species, boundary_mass);
}

hadvppm_status hadvppm_mpi_step(hadvppm_mpi_solver *solver, const hadvppm_flow *flow, float *conc,
                                int32_t species, double *boundary_mass) {
    return hadvppm_mpi_step_for_fortran(solver, flow, conc, species, boundary_mass, "");
}
