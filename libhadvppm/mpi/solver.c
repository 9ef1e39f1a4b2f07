/* A solver's life. Every stage ends in an agreement, so that all ranks go on or none does. */
#include "solver.h"

#include "common/launcher.h"
#include "common/sized.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* On a CPU a batch should stay in cache between its copies. A GPU needs more to fill its link. */
static const size_t CPU_BATCH_BYTES = (size_t)4 << 20, GPU_BATCH_BYTES = (size_t)64 << 20;
/* Each batch works out the geometry again, and few species would share it. */
enum { LEAST_BATCH_SPECIES = 4, MOST_BATCH_SPECIES = 32 };

static hadvppm_status out_of_memory(const char *purpose) {
    return hadvppm_fail(HADVPPM_NO_MEMORY, "out of memory for %s", purpose);
}

static float *planes_of(size_t cells, size_t planes) {
    return cells > PTRDIFF_MAX / planes ? NULL : calloc(cells * planes + 1, sizeof(float));
}

static hadvppm_status read_arguments(hadvppm_mpi_block *block, const hadvppm_mpi_block *given_block,
                                     hadvppm_options *options, const hadvppm_options *given) {
    RETURN_ON_FAILURE(hadvppm_mpi_read_block(block, given_block));
    RETURN_ON_FAILURE(hadvppm_mpi_check_place(block));
    if (block->nz < 1)
        return BAD_ARGUMENT("nz is %d; a block needs at least 1 layer", block->nz);
    if (block->batch_species < 0)
        return BAD_ARGUMENT("batch_species is %d; it cannot be negative", block->batch_species);
    if (!block->dx)
        return BAD_ARGUMENT("the block's dx is a null pointer");
    if (given)
        RETURN_ON_FAILURE(READ_SIZED(hadvppm_options, mass_map_power, options, given));
    options->size = sizeof *options;
    const char *asked = getenv("OMP_NUM_THREADS");
    if (options->threads == 0 && !(asked && *asked))
        options->threads = 1;
    return HADVPPM_OK;
}

static hadvppm_status find_neighbours(hadvppm_mpi_solver *s, const hadvppm_mpi_block *block) {
    team *ranks = &s->ranks;
    const rectangle own = {{block->origin[X], block->origin[Y]}, {block->nx, block->ny}};
    rectangle *blocks = calloc((size_t)ranks->size, sizeof *blocks);
    hadvppm_status status = hadvppm_mpi_agree(ranks, blocks ? HADVPPM_OK : out_of_memory("blocks"));
    if (status == HADVPPM_OK) {
        note_mpi(ranks, MPI_Allgather(&own, 2 * AXES, MPI_INT32_T, blocks, 2 * AXES, MPI_INT32_T,
                                      ranks->comm));
        status = hadvppm_mpi_agree(ranks,
                                   hadvppm_mpi_check_arrangement(blocks, ranks->size, ranks->rank));
    }
    if (status == HADVPPM_OK) /* every rank gets the same answer */
        status = hadvppm_mpi_lay_out(&s->place, block, blocks, ranks->size, ranks->rank);
    free(blocks);
    return status;
}

static hadvppm_status allocate_exchange(const layout *place, exchange *halos, size_t planes) {
    if (halo_cells(place) > INT_MAX / planes)
        return BAD_ARGUMENT("%zu planes of halos are too large for MPI's messages; use a smaller "
                            "batch_species or max_substeps",
                            planes);
    free(halos->outgoing);
    free(halos->incoming);
    halos->outgoing = planes_of(halo_cells(place), planes);
    halos->incoming = planes_of(halo_cells(place), planes);
    return halos->outgoing && halos->incoming ? HADVPPM_OK : out_of_memory("halos");
}

static hadvppm_status allocate_flow(hadvppm_mpi_solver *s) {
    const size_t planes = FLOW_ARRAYS * (size_t)s->nz;
    RETURN_ON_FAILURE(allocate_exchange(&s->place, &s->exchanges[1], planes));
    s->flow = planes_of(area(s->place.padded), planes);
    s->substeps = calloc(2 * (size_t)s->nz, sizeof *s->substeps);
    return s->flow && s->substeps ? HADVPPM_OK : out_of_memory("the flow");
}

/* Leaves the padded map scale in the flow's first plane, and dx at the start of its second. */
static hadvppm_status pad_grid(hadvppm_mpi_solver *s, const hadvppm_mpi_block *block,
                               float *staging) {
    const layout *place = &s->place;
    const size_t cells = area(place->own), nx = (size_t)place->padded.cells[X];
    size_t at = 0;
    for (int32_t j = 0; j < block->ny; j++) {
        for (int32_t i = 0; i < block->nx; i++, at++) {
            staging[at] = block->map_scale ? block->map_scale[at] : 1;
            staging[cells + at] = block->dx[j];
        }
    }
    exchange *halos = &s->exchanges[1];
    hadvppm_mpi_send(halos, &s->ranks, place, (block_arrays){{staging}, 1, .planes_each = 2});
    hadvppm_mpi_pad_block(halos, place, s->flow);
    hadvppm_mpi_await(halos, &s->ranks, place);
    hadvppm_mpi_pad_halos(halos, place, s->flow);
    hadvppm_mpi_fill_corners(place, s->flow, 1);
    float *dx = s->flow + area(place->padded);
    for (size_t j = 0; j < (size_t)place->padded.cells[Y]; j++) {
        const float *row = dx + j * nx;
        const int32_t own = hadvppm_mpi_bits(row[place->own.first[X]]), rows = place->domain[Y];
        if (hadvppm_mpi_bits(row[0]) != own || hadvppm_mpi_bits(row[nx - 1]) != own)
            return BAD_ARGUMENT(
                "dx at row %lld (from 0) must be the same on every rank in that row",
                ((long long)j + place->padded.first[Y] + rows) % rows);
        dx[j] = row[0];
    }
    return HADVPPM_OK;
}

/* The launcher's count comes first, since it also tells apart the ranks of different communicators.
 * It is no use if a rank lacks it, or if all have the same. */
static int32_t rank_on_node(team *ranks) {
    MPI_Comm node = MPI_COMM_NULL;
    note_mpi(ranks,
             MPI_Comm_split_type(ranks->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    if (node == MPI_COMM_NULL)
        return 0;
    const int32_t launched = launcher_node_rank();
    int32_t least[] = {launched, -launched};
    int rank = 0, size = 0;
    note_mpi(ranks, MPI_Comm_rank(node, &rank));
    note_mpi(ranks, MPI_Comm_size(node, &size));
    note_mpi(ranks, MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_INT32_T, MPI_MIN, node));
    note_mpi(ranks, MPI_Comm_free(&node));
    return least[0] >= 0 && (size == 1 || least[0] != -least[1]) ? launched : rank;
}

static hadvppm_status open_local_solver(hadvppm_mpi_solver *s, const hadvppm_mpi_block *block,
                                        hadvppm_options options) {
    float *staging = planes_of(area(s->place.own), 2);
    hadvppm_status status =
        hadvppm_mpi_agree(&s->ranks, staging ? allocate_flow(s) : out_of_memory("the grid"));
    if (status == HADVPPM_OK && staging)
        status = hadvppm_mpi_agree(&s->ranks, pad_grid(s, block, staging));
    free(staging);
    RETURN_ON_FAILURE(status);

    const int32_t node_rank = rank_on_node(&s->ranks);
    if (options.node_rank == 0)
        options.node_rank = 1 + node_rank;
    options.flags |= HADVPPM_SCRATCH_HALOS;
    const rectangle padded = s->place.padded, own = s->place.own;
    const hadvppm_grid grid = {
        .size = sizeof grid,
        .nx = padded.cells[X],
        .ny = padded.cells[Y],
        .nz = s->nz,
        .halo = {own.first[X], padded.cells[X] - own.first[X] - own.cells[X], own.first[Y],
                 padded.cells[Y] - own.first[Y] - own.cells[Y]},
        .dy = block->dy,
        .dx = s->flow + area(padded),
        .map_scale = s->flow,
        .origin = {padded.first[X], padded.first[Y]},
        .periodic = {wraps_itself(&s->place, X), wraps_itself(&s->place, Y)}};
    return hadvppm_mpi_agree(&s->ranks,
                             hadvppm_mpi_with_message(hadvppm_init(&s->local, &grid, &options)));
}

static int32_t choose_batch_species(hadvppm_mpi_solver *s) {
    const size_t bytes = hadvppm_on_gpu(s->local) ? GPU_BATCH_BYTES : CPU_BATCH_BYTES;
    const size_t fit = bytes / sizeof(float) / area(s->place.padded) / (size_t)s->nz;
    int32_t species = fit < LEAST_BATCH_SPECIES  ? LEAST_BATCH_SPECIES
                      : fit > MOST_BATCH_SPECIES ? MOST_BATCH_SPECIES
                                                 : (int32_t)fit;
    note_mpi(&s->ranks,
             MPI_Allreduce(MPI_IN_PLACE, &species, 1, MPI_INT32_T, MPI_MAX, s->ranks.comm));
    return species;
}

static hadvppm_status allocate_batches(hadvppm_mpi_solver *s) {
    const size_t planes = (size_t)s->batch_species * (size_t)s->nz, cells = area(s->place.padded);
    RETURN_ON_FAILURE(allocate_exchange(&s->place, &s->exchanges[0], planes));
    if (s->batch_species > FLOW_ARRAYS) /* the flow's exchange serves every other batch */
        RETURN_ON_FAILURE(allocate_exchange(&s->place, &s->exchanges[1], planes));
    s->batch = planes_of(cells, planes);
    if (!s->batch)
        return out_of_memory("a batch; use a smaller batch_species");
    /* Pinning only gains speed, so a refusal does not matter while the device still works. */
    const hadvppm_status pinned = hadvppm_pin(s->local, s->batch, cells * planes * sizeof(float));
    return pinned == HADVPPM_DEVICE_ERROR ? hadvppm_mpi_with_message(pinned) : HADVPPM_OK;
}

static hadvppm_status set_up(hadvppm_mpi_solver *s, hadvppm_status own,
                             const hadvppm_mpi_block *given_block, const hadvppm_options *given) {
    hadvppm_mpi_block block = {0};
    hadvppm_options options = {0};
    if (own == HADVPPM_OK)
        own = read_arguments(&block, given_block, &options, given);
    s->camx_rules = options.flags & HADVPPM_CAMX_RULES || options.mass_map_power;
    const setting shared[] = {{"domain_nx", block.domain_nx},
                              {"domain_ny", block.domain_ny},
                              {"nz", block.nz},
                              {"max_substeps", block.max_substeps},
                              {"batch_species", block.batch_species},
                              {"periodic in x", block.periodic[X]},
                              {"periodic in y", block.periodic[Y]},
                              {"dy", hadvppm_mpi_bits(block.dy)},
                              {"mass_map_power", options.mass_map_power},
                              {"the choice of CAMx's rules", s->camx_rules}};
    RETURN_ON_FAILURE(hadvppm_mpi_agree_on(&s->ranks, own, shared, sizeof shared / sizeof *shared));
    s->nz = block.nz;
    s->asked_batch_species = block.batch_species;
    s->max_substeps = block.max_substeps;
    RETURN_ON_FAILURE(find_neighbours(s, &block));
    RETURN_ON_FAILURE(open_local_solver(s, &block, options));
    if (!has_halos(&s->place))
        return HADVPPM_OK;
    s->batch_species = block.batch_species ? block.batch_species : choose_batch_species(s);
    return hadvppm_mpi_agree(&s->ranks, allocate_batches(s));
}

static void release(hadvppm_mpi_solver *s) {
    hadvppm_finalize(s->local); /* first, because it unpins the batch */
    void *arrays[] = {s->flow,
                      s->batch,
                      s->substeps,
                      s->mass,
                      s->exchanges[0].outgoing,
                      s->exchanges[0].incoming,
                      s->exchanges[1].outgoing,
                      s->exchanges[1].incoming};
    for (size_t n = 0; n < sizeof arrays / sizeof *arrays; n++)
        free(arrays[n]);
    hadvppm_mpi_leave(&s->ranks);
}

static hadvppm_status init(hadvppm_mpi_solver **solver, MPI_Comm comm,
                           const hadvppm_mpi_block *block, const hadvppm_options *options,
                           const char *fault) {
    if (solver)
        *solver = NULL;
    hadvppm_mpi_solver made = {0};
    RETURN_ON_FAILURE(hadvppm_mpi_join(&made.ranks, comm));
    hadvppm_mpi_solver *kept = solver ? malloc(sizeof *kept) : NULL;
    const hadvppm_status own = *fault    ? BAD_ARGUMENT("%s", fault)
                               : !solver ? BAD_ARGUMENT("solver is a null pointer")
                               : !kept   ? out_of_memory("a solver")
                                         : HADVPPM_OK;
    const hadvppm_status status = set_up(&made, own, block, options);
    if (status == HADVPPM_OK && kept) {
        *kept = made;
        *solver = kept;
    } else {
        release(&made);
        free(kept);
    }
    return status;
}

hadvppm_status hadvppm_mpi_init(hadvppm_mpi_solver **solver, MPI_Comm comm,
                                const hadvppm_mpi_block *block, const hadvppm_options *options) {
    return init(solver, comm, block, options, "");
}

hadvppm_status hadvppm_mpi_init_for_fortran(hadvppm_mpi_solver **solver, int comm,
                                            const hadvppm_mpi_block *block,
                                            const hadvppm_options *options, const char *fault) {
    /* Converting a handle is itself an error when MPI is not running. */
    return init(solver, hadvppm_mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, block,
                options, fault);
}

void hadvppm_mpi_finalize(hadvppm_mpi_solver *solver) {
    if (solver)
        release(solver);
    free(solver);
}

const char *hadvppm_mpi_backend(const hadvppm_mpi_solver *solver) {
    return hadvppm_backend(solver ? solver->local : NULL);
}

const char *hadvppm_mpi_backend_reason(const hadvppm_mpi_solver *solver) {
    return hadvppm_backend_reason(solver ? solver->local : NULL);
}

hadvppm_status hadvppm_mpi_last_timings(const hadvppm_mpi_solver *solver,
                                        hadvppm_mpi_timings *timings) {
    REQUIRE_POINTER(solver);
    REQUIRE_POINTER(timings);
    return WRITE_SIZED(hadvppm_mpi_timings, computation, &solver->timings, timings);
}
