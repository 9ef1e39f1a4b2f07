#include "ranks.h"

enum { STEPS = 20, SPECIES = 5 };

static void check_steps(subdomain *s, int steps) {
    hadvppm_mpi_solver *solver = open_subdomain(s);
    hadvppm_solver *single = open_with(&s->whole.step, options_of(&s->whole.step, "scalar", 1));
    hadvppm_flow whole_flow = flow_of(&s->whole.step);
    whole_flow.dt = s->flow.dt;
    whole_flow.substeps = s->flow.substeps;
    whole_flow.order = s->flow.order;
    for (int step = 0; step < steps; step++) {
        double mass[SPECIES * MASSES], expected[SPECIES * MASSES];
        const bool wants_mass = (step + rank) % 4 != 0;
        CHECK_OK(hadvppm_step(single, &whole_flow, s->whole.conc, SPECIES, expected));
        CHECK_OK(hadvppm_mpi_step(solver, &s->flow, s->conc, SPECIES, wants_mass ? mass : NULL));
        CHECK(!wants_mass || masses_agree(mass, expected, SPECIES));
    }
    check_block_is(s, s->whole.conc);
    for (size_t n = 0; n < s->cells; n++)
        CHECK(isfinite(s->conc[n]));
    hadvppm_finalize(single);
    hadvppm_mpi_finalize(solver);
}

/* The fake GPU is slow, so with it each count of sub-steps meets one arrangement. */
static bool on_fake_gpu(void) { return strcmp(tested_backend, "cuda") == 0; }

TEST(uneven_blocks_on_mixed_back_ends_equal_one_solver) {
    for (int32_t substeps = 1; substeps <= 4; substeps++)
        for (int variant = 0; variant < 6; variant++) {
            if (on_fake_gpu() && variant != substeps)
                continue;
            note_case("%d sub-steps, variant %d", substeps, variant);
            subdomain s = make_subdomain(substeps, variant);
            s.flow.dt /= 2; /* random winds pile up mass, which must not overflow in 20 steps */
            check_steps(&s, STEPS);
            free_subdomain(&s);
        }
}

TEST(every_order_equals_one_solver_with_or_without_periodic_sides) {
    for (int32_t order = HADVPPM_ORDER_YX; order <= HADVPPM_ORDER_XY; order++)
        for (int periodic_axes = 0; periodic_axes < 4; periodic_axes++)
            for (int turn = 0; turn < (ranks > 4 || on_fake_gpu() ? 1 : 2); turn++) {
                const int variant = (order + periodic_axes + turn) % 6;
                note_case("order %d, periodic axes %d, variant %d", order, periodic_axes, variant);
                subdomain s =
                    make_periodic_subdomain(1 + (order + variant) % 3, variant, periodic_axes);
                s.flow.order = order;
                if (order == HADVPPM_ORDER_Y)
                    s.flow.u = NULL;
                if (order == HADVPPM_ORDER_X)
                    s.flow.v = NULL;
                check_steps(&s, 2);
                free_subdomain(&s);
            }
}

TEST(the_structs_of_version_0_1_have_no_order_and_no_periodic_sides) {
    subdomain s = make_subdomain(2, 1);
    s.block.size = offsetof(hadvppm_mpi_block, periodic);
    s.block.periodic[0] = 1;
    s.flow.size = offsetof(hadvppm_flow, order);
    s.flow.order = HADVPPM_ORDER_Y;
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
    check_block_is(&s, s.whole.result);
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}

/* One rank alone has the fastest wind, or the thinnest cell, which raises the count by default. */
TEST(automatic_substeps_and_their_default_order_equal_one_solvers) {
    for (int variant = 0; variant < 4; variant++) {
        note_case("variant %d", variant);
        subdomain s = make_periodic_subdomain(3, 0, variant == 3 ? 3 : 0);
        const size_t cell = (size_t)s.block.domain_nx + 1, cells = field_cells(&s.whole.step);
        s.whole.step.camx_rules = variant == 0;
        s.options = options_of(&s.whole.step, backend_for(variant), 0);
        s.flow.substeps = NULL;
        s.flow.order = HADVPPM_ORDER_DEFAULT;
        s.flow.dt /= 8;
        for (size_t n = 0; n < cells; n++)
            s.whole.depth[n] = n == cell && variant >= 2 ? 40 : 100;
        s.whole.u[cell] = (variant >= 2 ? 0.3f : 0.7f) * s.block.dy / s.flow.dt;
        free(s.u), free(s.depth);
        s.flow.u = s.u = cut_block(&s.block, s.whole.u, 2);
        s.flow.depth = s.depth = cut_block(&s.block, s.whole.depth, 2);
        check_steps(&s, 3);
        free_subdomain(&s);
    }
}

TEST(each_array_is_exchanged_once_and_the_hosts_messages_are_left_alone) {
    subdomain s = make_subdomain(1, 2);
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    MPI_Request pending;
    int received = -1;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, NULL, 0, NULL));
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    CHECK(received == rank);
    check_block_is(&s, s.whole.result);

    hadvppm_mpi_timings t = {.size = sizeof t};
    CHECK_OK(hadvppm_mpi_last_timings(solver, &t));
    const hadvppm_mpi_block *b = &s.block;
    const uint64_t x_sides = (b->origin[0] > 0) + (b->origin[0] + b->nx < b->domain_nx);
    const uint64_t y_sides = (b->origin[1] > 0) + (b->origin[1] + b->ny < b->domain_ny);
    const uint64_t halo_cells =
        (b->nx + 4 * x_sides) * (b->ny + 4 * y_sides) - (uint64_t)b->nx * b->ny;
    CHECK(t.bytes_sent == halo_cells * b->nz * (3 + SPECIES) * sizeof(float));
    CHECK(t.messages_sent == ((1 + x_sides) * (1 + y_sides) - 1) * (1 + 3)); /* 3 batches */
    CHECK(t.computation > 0 && (t.packing > 0) == (ranks > 1) && t.waiting > 0);
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}

TEST(timings_fill_an_older_or_a_newer_struct) {
    subdomain s = make_subdomain(1, 0);
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
    hadvppm_mpi_timings t[2] = {
        {.size = offsetof(hadvppm_mpi_timings, bytes_sent), .bytes_sent = 7}, {.size = 7}};
    CHECK_OK(hadvppm_mpi_last_timings(solver, t));
    CHECK(t->size == offsetof(hadvppm_mpi_timings, bytes_sent));
    CHECK(t->computation > 0 && t->bytes_sent == 7);
    t->size = sizeof t;
    CHECK_OK(hadvppm_mpi_last_timings(solver, t));
    CHECK(t->bytes_sent != 7 && t[1].size == 0);
    t->size = 0;
    CHECK(hadvppm_mpi_last_timings(solver, t) == HADVPPM_BAD_ARGUMENT);
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}

TEST(max_substeps_is_a_limit_at_any_rank_count) {
    subdomain s = make_subdomain(1, 0);
    hadvppm_mpi_solver *solver = open_subdomain(&s);
    s.flow.substeps = (const int32_t[]){1, 2};
    CHECK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL) == HADVPPM_BAD_FLOW);
    check_block_is(&s, s.whole.conc);
    hadvppm_mpi_finalize(solver);
    free_subdomain(&s);
}

TEST(a_rank_takes_its_gpu_by_the_launchers_count_or_else_by_its_place_in_the_communicator) {
    for (int launcher_counts = 0; launcher_counts < 2; launcher_counts++) {
        subdomain s = make_subdomain(1, 0);
        s.options.backend = tested_backend;
        setenv("OMPI_COMM_WORLD_LOCAL_RANK", launcher_counts && rank % 2 == 0 ? "1" : "0", 1);
        MPI_Comm reversed;
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
        hadvppm_mpi_solver *solver;
        CHECK_OK(hadvppm_mpi_init(&solver, reversed, &s.block, &s.options));
        MPI_Comm_free(&reversed);
        CHECK_OK(hadvppm_mpi_step(solver, &s.flow, s.conc, SPECIES, NULL));
        check_block_is(&s, s.whole.result);
        const char *expected =
            (launcher_counts ? rank + 1 : ranks - 1 - rank) % 2 ? "cuda:1" : "cuda:0";
        CHECK(!on_fake_gpu() || strcmp(hadvppm_mpi_backend(solver), expected) == 0);
        hadvppm_mpi_finalize(solver);
        free_subdomain(&s);
    }
}

TEST(the_proposed_split_is_even_and_is_accepted) {
    start_mpi();
    static const float DX[50] = {[0 ... 49] = 1};
    hadvppm_mpi_block b = {sizeof b, 61, 50, .nz = 1, .max_substeps = 2, .dy = 1, .dx = DX};
    CHECK_OK(hadvppm_mpi_split(&b, ranks, rank));
    CHECK(abs(b.nx * b.ny * ranks - 61 * 50) < 61 * 50 / 10);
    hadvppm_mpi_solver *solver;
    const hadvppm_options options = {.size = sizeof options, .backend = "cpu"};
    CHECK_OK(hadvppm_mpi_init(&solver, MPI_COMM_WORLD, &b, &options));
    hadvppm_mpi_finalize(solver);
    CHECK_OK(hadvppm_mpi_split(&b, 9, 8));
    CHECK(b.origin[0] == 40 && b.origin[1] == 33 && b.nx == 21 && b.ny == 17);
    CHECK(hadvppm_mpi_split(&b, 11, 0) == HADVPPM_BAD_ARGUMENT);
    CHECK(strstr(hadvppm_mpi_last_error(), "at least 7 cells"));
    CHECK(hadvppm_mpi_split(&b, 2, 2) == HADVPPM_BAD_ARGUMENT);
    CHECK_OK(hadvppm_mpi_split(&b, 2, 0));
    CHECK(b.nx == 30 && b.ny == 50);
    b.periodic[0] = 1; /* a cut across x would now cost two halos */
    CHECK_OK(hadvppm_mpi_split(&b, 2, 0));
    CHECK(b.nx == 61 && b.ny == 25);
}
