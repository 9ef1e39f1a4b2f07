/* hadvppm-bench-mpi: strong and weak scaling, against the plain library on one rank. */
#include "backend_list.h"
#include "transfer_columns.h"
#include "trial.h"

#include <hadvppm_mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char USAGE[] =
    "usage: mpirun -n RANKS hadvppm-bench-mpi [--backend NAME] [--threads N]\n"
    "                                         [--size NXxNYxNZxSPECIES] [--json] [--version]\n"
    "\n"
    "Times the standard case on 1, 2, 4 ... RANKS ranks. In strong scaling --size is the domain,\n"
    "and in weak scaling each rank's block. The first table of each has the busiest rank's\n"
    "times, and the second has every rank's.\n";

static const column COLUMNS[] = {
    {"ranks", "ranks", 0, 1},
    TIME_COLUMNS,
    {"computation_seconds", "computation", 3, 1e3},
    {"packing_seconds", "packing", 3, 1e3},
    {"waiting_seconds", "waiting", 3, 1e3},
    {"bytes_sent", "MB sent", 2, 1e-6},
    {"messages_sent", "messages", 0, 1},
    {"ratio_to_scalar", "x scalar", 2, 1},
    {"speedup", "x plain", 2, 1},
    {"efficiency", "% efficiency", 0, 100},
    SAME_BITS_COLUMN,
};

static const column RANK_COLUMNS[] = {
    {"ranks", "ranks", 0, 1},
    {"rank", "rank", 0, 1},
    {"node", "node        ", TEXT, 0},
    {"backend", "back end", TEXT, 0},
    {"computation_seconds", "computation", 3, 1e3},
    TRANSFER_COLUMNS,
};

enum { RUNS = 12 };

/* Rates are in cell-sweeps a second. */
typedef struct {
    double scalar_rate, rate;
    uint64_t fingerprint;
    bool same_bits;
} baseline;

typedef struct {
    int ranks, rank;
    char node[MPI_MAX_PROCESSOR_NAME], backend[24];
    hadvppm_mpi_timings timings;
} rank_record;

typedef struct {
    timing time;
    double rate;
    uint64_t fingerprint;
} measurement;

static int world_rank, world_size;

static void require_mpi_ok(hadvppm_status status) {
    if (status != HADVPPM_OK)
        die("%s", hadvppm_mpi_last_error());
}

/* A sum of hashes of each value and its place, which is the same however the domain is split. */
static uint64_t fingerprint(const float *conc, const hadvppm_step_file *step,
                            const int32_t origin[2]) {
    uint64_t sum = 0;
    for (size_t at = 0; at < conc_cells(step); at++) {
        const uint64_t i = origin[0] + at % step->nx, j = origin[1] + at / step->nx % step->ny;
        const uint64_t plane = at / step->nx / step->ny;
        const float value = conc[at] + 0.0f; /* the sign of a zero is not specified */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        const uint64_t mixed = ((i * 1000003 + j) * 1000003 + plane + 1) * 0x9e3779b97f4a7c15U;
        sum += (mixed | 1) * bits;
    }
    return sum;
}

static baseline measure_plain(const arguments *given) {
    hadvppm_step_file step = make_standard_case(given->size, PLUMES);
    hadvppm_solver *solver = open_solver(&step, options_of(&step, given->backend, given->threads));
    hadvppm_solver *scalar = open_solver(&step, options_of(&step, "scalar", 1));
    trial t = begin_with_reference(&step);
    const double scalar_seconds = run_on_a_sample(&t, scalar).time.best;
    const trial_result plain = run_on_pinned_arrays(&t, solver);
    const baseline made = {count_work(&step) / scalar_seconds, count_work(&step) / plain.time.best,
                           fingerprint(t.first.conc, &step, (const int32_t[]){0, 0}),
                           plain.same_bits};
    report_begin(given->json);
    report_fact("case", "standard, %d x %d x %d cells, %d species", step.nx, step.ny, step.nz,
                step.species);
    report_fact("scalar", "%.3f ms/step on one thread", 1e3 * scalar_seconds);
    report_fact("plain", "%.3f ms/step with %s on %s", 1e3 * plain.time.best,
                hadvppm_backend(solver), hadvppm_device_name(solver));
    close_solver(scalar);
    close_solver(solver);
    end_trial(&t);
    free_standard_case(&step);
    return made;
}

/* Rank 0 gets each rank's record of the best step. */
static measurement measure(MPI_Comm comm, hadvppm_mpi_block block, const arguments *given,
                           rank_record *records) {
    const case_size size = {block.nx, block.ny, given->size.nz, given->size.species};
    hadvppm_step_file step = make_standard_block(size, block.origin, PLUMES);
    block.nz = step.nz;
    block.dy = step.dy;
    block.dx = step.dx;
    block.map_scale = step.map_scale;
    const hadvppm_options options = options_of(&step, given->backend, given->threads);
    const hadvppm_flow flow = flow_of(&step);
    hadvppm_mpi_solver *solver;
    require_mpi_ok(hadvppm_mpi_init(&solver, comm, &block, &options));
    trial t = begin_trial(&step);
    rank_record own = {.rank = world_rank, .timings.size = sizeof own.timings};
    runs all = {0};
    while (all.count < RUNS) {
        memcpy(t.out.conc, step.conc, conc_cells(&step) * sizeof(float));
        MPI_Barrier(comm);
        const double start = now();
        require_mpi_ok(hadvppm_mpi_step(solver, &flow, t.out.conc, step.species, t.out.mass));
        double seconds = now() - start;
        MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
        if (note_run(&all, seconds))
            require_mpi_ok(hadvppm_mpi_last_timings(solver, &own.timings));
    }
    MPI_Comm_size(comm, &own.ranks);
    MPI_Get_processor_name(own.node, &(int){0});
    (void)snprintf(own.backend, sizeof own.backend, "%s", hadvppm_mpi_backend(solver));
    MPI_Gather(&own, sizeof own, MPI_BYTE, records, sizeof own, MPI_BYTE, 0, comm);
    measurement best = {.time = end_runs(&all),
                        .fingerprint = fingerprint(t.out.conc, &step, block.origin)};
    MPI_Allreduce(MPI_IN_PLACE, &best.fingerprint, 1, MPI_UINT64_T, MPI_SUM, comm);
    hadvppm_step_file whole = step;
    whole.nx = block.domain_nx;
    whole.ny = block.domain_ny;
    best.rate = count_work(&whole) / best.time.best;
    hadvppm_mpi_finalize(solver);
    end_trial(&t);
    free_standard_case(&step);
    return best;
}

/* MPI's own barrier would spin, and slow a rank that shares the core. */
static void rest_until_all_arrive(void) {
    MPI_Request barrier;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    for (int done = 0; !done; nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL))
        MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
}

static hadvppm_status choose_block(hadvppm_mpi_block *block, case_size size, bool weak, int ranks) {
    int across[2] = {0, 0};
    MPI_Dims_create(weak ? ranks : 1, 2, across);
    *block = (hadvppm_mpi_block){.size = sizeof *block,
                                 .domain_nx = size.nx * across[1],
                                 .domain_ny = size.ny * across[0],
                                 .max_substeps = STANDARD_MOST_SUBSTEPS};
    return hadvppm_mpi_split(block, ranks, world_rank % ranks);
}

static hadvppm_mpi_timings busiest(const rank_record *records) {
    hadvppm_mpi_timings most = records->timings;
    for (const rank_record *r = records; r < records + records->ranks; r++)
        if (r->timings.computation + r->timings.packing > most.computation + most.packing)
            most = r->timings;
    return most;
}

static void report_ranks(const char *key, const rank_record *records) {
    report_table(key, "Each rank in those steps", RANK_COLUMNS, COUNT(RANK_COLUMNS));
    for (const rank_record *r = records; r->ranks; r++) {
        const transfer_figures parts =
            r->timings.bytes_uploaded ? TRANSFERS_IN(r->timings) : NO_TRANSFERS;
        report_row((cell[]){NUMBER(r->ranks), NUMBER(r->rank), WORDS(r->node), WORDS(r->backend),
                            NUMBER(r->timings.computation), TRANSFER_CELLS(parts)});
    }
}

/* Says whether the bits were the same. Weak scaling has no reference to compare with. */
static bool report_scaling(const arguments *given, const baseline *plain, bool weak) {
    /* The counts 1, 2, 4 ... world_size add up to less than this, so an empty record ends them. */
    rank_record *records = allocate_or_die(3 * (size_t)world_size, sizeof *records),
                *latest = records;
    bool same_bits = true;
    if (world_rank == 0)
        report_table(weak ? "weak" : "strong", weak ? "Weak scaling" : "Strong scaling", COLUMNS,
                     COUNT(COLUMNS));
    for (int next = 1; next / 2 < world_size; next *= 2) {
        const int ranks = next < world_size ? next : world_size;
        hadvppm_mpi_block block;
        require_mpi_ok(choose_block(&block, given->size, weak, ranks));
        rest_until_all_arrive();
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, world_rank < ranks ? 0 : MPI_UNDEFINED, 0, &comm);
        if (comm == MPI_COMM_NULL)
            continue;
        const measurement m = measure(comm, block, given, latest);
        MPI_Comm_free(&comm);
        if (world_rank != 0)
            continue;
        const hadvppm_mpi_timings most = busiest(latest);
        latest += ranks;
        const double speedup = m.rate / plain->rate;
        const bool same = m.fingerprint == plain->fingerprint;
        same_bits &= weak || same;
        report_row((cell[]){NUMBER(ranks), TIME_CELLS(m.time), NUMBER(most.computation),
                            NUMBER(most.packing), NUMBER(most.waiting), NUMBER(most.bytes_sent),
                            NUMBER(most.messages_sent), NUMBER(m.rate / plain->scalar_rate),
                            NUMBER(speedup), NUMBER(speedup / ranks), NUMBER(weak ? NAN : same)});
    }
    if (world_rank == 0)
        report_ranks(weak ? "weak_ranks" : "strong_ranks", records);
    free(records);
    return same_bits;
}

int main(int count, char **words) {
    arguments given = parse_arguments(count, words, USAGE);
    if (given.file || given.which != BACKENDS)
        die("step files, --suite, --sizes and --transfers belong to hadvppm-bench");
    given.threads = given.threads ? given.threads : 1;
    int thread_support;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &thread_support);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    hadvppm_mpi_block smallest;
    require_mpi_ok(choose_block(&smallest, given.size, false, world_size));
    const baseline plain = world_rank == 0 ? measure_plain(&given) : (baseline){.same_bits = true};
    const bool same_bits = report_scaling(&given, &plain, false) && plain.same_bits;
    report_scaling(&given, &plain, true);
    if (world_rank == 0) {
        report_noise();
        report_end();
    }
    MPI_Finalize();
    return !same_bits;
}
