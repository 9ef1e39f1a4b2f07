/* Each rank makes the whole case, and so knows what its block must come to. */
#ifndef TESTS_MPI_RANKS_H
#define TESTS_MPI_RANKS_H

#include "cases.h"

#include <hadvppm_mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks;

static void end_mpi(void) { MPI_Finalize(); }

static inline void start_mpi(void) {
    int started, support;
    MPI_Initialized(&started);
    if (!started) {
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &support);
        CHECK(atexit(end_mpi) == 0);
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

typedef struct {
    test_case whole;
    hadvppm_mpi_block block;
    hadvppm_flow flow;
    hadvppm_options options;
    float *map_scale, *u, *v, *depth, *conc;
    size_t cells; /* of conc */
} subdomain;

static inline float *cut_block(const hadvppm_mpi_block *block, const float *whole, size_t planes) {
    const size_t nx = (size_t)block->nx, ny = (size_t)block->ny;
    float *part = allocate(planes * ny * nx, sizeof *part);
    for (size_t row = 0; row < planes * ny; row++) {
        const size_t from = row / ny * block->domain_ny + block->origin[1] + row % ny;
        memcpy(part + row * nx, whole + from * block->domain_nx + block->origin[0],
               nx * sizeof *part);
    }
    return part;
}

/* Uneven parts. One of them is exactly as thin as the halo, and `variant` says which. */
static inline int32_t split_unevenly(int parts, int part, int32_t halo, int variant, int32_t *first,
                                     int32_t *cells) {
    int32_t total = 0;
    for (int n = 0; n < parts; n++) {
        const int32_t length = halo + 3 * ((n + variant) % parts) + (parts == 1 ? 5 : 0);
        if (n == part) {
            *first = total;
            *cells = length;
        }
        total += length;
    }
    return total;
}

/* With one periodic axis, the wind along it is still unread in the ring's two lines. */
static inline void make_periodic(test_case *c, int periodic_axes) {
    const size_t nx = (size_t)c->step.nx, ny = (size_t)c->step.ny;
    c->step.periodic[0] = periodic_axes & 1;
    c->step.periodic[1] = periodic_axes >> 1;
    for (size_t at = 0; at < field_cells(&c->step); at++) {
        if (periodic_axes == 1 && at / nx % ny % (ny - 1) == 0)
            c->u[at] = NAN;
        if (periodic_axes == 2 && at % nx % (nx - 1) == 0)
            c->v[at] = NAN;
    }
    solve_case(c);
}

/* Ranks take their blocks in reverse order. */
static inline hadvppm_mpi_block uneven_block(int32_t substeps, int variant, int32_t nz) {
    start_mpi();
    const int narrow = ranks % 3 == 0 ? 3 : ranks % 2 == 0 ? 2 : 1;
    const int across = variant % 2 ? narrow : ranks / narrow, place = ranks - 1 - rank;
    const int32_t halo = 3 * substeps + 1;
    hadvppm_mpi_block block = {.size = sizeof block, .nz = nz, .max_substeps = substeps},
                      *b = &block;
    b->domain_nx = split_unevenly(across, place % across, halo, variant / 2, &b->origin[0], &b->nx);
    b->domain_ny =
        split_unevenly(ranks / across, place / across, halo, variant / 2, &b->origin[1], &b->ny);
    b->batch_species = variant % 3;
    return block;
}

/* Ranks take the back ends in turn. */
static inline const char *backend_for(int variant) {
    const char *const backends[] = {tested_backend, "scalar", "cpu"};
    return backends[(rank + variant) % 3];
}

/* periodic_axes has a bit for x and one for y. */
static inline subdomain make_periodic_subdomain(int32_t substeps, int variant, int periodic_axes) {
    const int32_t nz = 2, species = 5;
    subdomain s = {.block = uneven_block(substeps, variant, nz)};
    hadvppm_mpi_block *b = &s.block;
    s.whole = make_case((recipe){b->domain_nx, b->domain_ny, nz, species, .most_substeps = substeps,
                                 .mass_map_power = variant % 3, .seed = (uint64_t)variant});
    if (periodic_axes)
        make_periodic(&s.whole, periodic_axes);
    else
        spoil_unread_values(&s.whole, NAN);
    memcpy(b->periodic, s.whole.step.periodic, sizeof b->periodic);
    b->dy = s.whole.step.dy;
    b->dx = s.whole.dx + b->origin[1];
    b->map_scale = s.map_scale = cut_block(b, s.whole.map_scale, 1);
    s.flow = flow_of(&s.whole.step);
    s.flow.u = s.u = cut_block(b, s.whole.u, nz);
    s.flow.v = s.v = cut_block(b, s.whole.v, nz);
    s.flow.depth = s.depth = cut_block(b, s.whole.depth, nz);
    s.conc = cut_block(b, s.whole.conc, (size_t)nz * species);
    s.cells = (size_t)b->nx * b->ny * nz * species;
    s.options = options_of(&s.whole.step, backend_for(variant), 0);
    return s;
}

static inline subdomain make_subdomain(int32_t substeps, int variant) {
    return make_periodic_subdomain(substeps, variant, 0);
}

static inline void free_subdomain(subdomain *s) {
    float *arrays[] = {s->map_scale, s->u, s->v, s->depth, s->conc};
    for (size_t n = 0; n < COUNT(arrays); n++)
        free(arrays[n]);
    free_case(&s->whole);
}

static inline hadvppm_mpi_solver *open_subdomain(const subdomain *s) {
    hadvppm_mpi_solver *solver;
    CHECK_OK(hadvppm_mpi_init(&solver, MPI_COMM_WORLD, &s->block, &s->options));
    return solver;
}

static inline void check_block_is(const subdomain *s, const float *whole) {
    float *expected = cut_block(&s->block, whole, (size_t)s->block.nz * s->whole.step.species);
    CHECK(count_differences(s->conc, expected, s->cells) == 0);
    free(expected);
}

static inline void check_all_refuse(hadvppm_status got, hadvppm_status expected,
                                    const char *words) {
    const char *message = hadvppm_mpi_last_error();
    note_case("expected \"%s\" in \"%s\"", words, message);
    CHECK(got == expected && strstr(message, words));
    char first[1000] = "";
    CHECK(snprintf(first, sizeof first, "%.999s", message) > 0);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK(strcmp(first, message) == 0);
}

#endif
