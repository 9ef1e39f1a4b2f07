/* hadvppm_mpi_transport against one solver. */
#include "ranks.h"
#include "weather_cases.h"

enum { SPECIES = 3, NZ = 3 };

typedef struct {
    weather_case *whole, *part;
    hadvppm_mpi_block block;
    hadvppm_mpi_solver *solver;
} split_weather;

static void cut_into(float *part, const hadvppm_mpi_block *block, const float *whole, int planes) {
    float *cut = cut_block(block, whole, (size_t)planes);
    memcpy(part, cut, (size_t)planes * block->nx * block->ny * sizeof *cut);
    free(cut);
}

/* The part has the same options as the whole, and then gets its values. */
static split_weather split_up(int32_t substeps, int variant, int periodic_axes) {
    hadvppm_mpi_block b = uneven_block(substeps, variant, NZ);
    b.periodic[0] = periodic_axes & 1;
    b.periodic[1] = periodic_axes >> 1;
    weather_recipe how = {b.domain_nx,
                          b.domain_ny,
                          NZ,
                          SPECIES,
                          {b.periodic[0], b.periodic[1]},
                          .dt = 20,
                          .concentrations = variant % 2,
                          .seed = 1 + (uint64_t)variant};
    weather_case *whole = make_weather_case(how);
    how.nx = b.nx, how.ny = b.ny;
    weather_case *part = make_weather_case(how);
    /* Only one rank sees the densest air, and the value that makes a species need scaling. */
    whole->at[0].density[b.domain_nx + 1] = 2.5f;
    whole->field[b.domain_nx + 1] = 1e25f;
    for (int time = 0; time < 2; time++) {
        cut_into(part->at[time].u, &b, whole->at[time].u, NZ);
        cut_into(part->at[time].v, &b, whole->at[time].v, NZ);
        cut_into(part->at[time].depth, &b, whole->at[time].depth, NZ);
        cut_into(part->at[time].density, &b, whole->at[time].density, NZ);
    }
    cut_into(part->kx, &b, whole->kx, NZ);
    cut_into(part->ky, &b, whole->ky, NZ);
    cut_into(part->kz, &b, whole->kz, NZ);
    cut_into(part->field, &b, whole->field, SPECIES * NZ);
    cut_into(part->above, &b, whole->above, SPECIES);
    cut_into(part->velocity, &b, whole->velocity, SPECIES);
    cut_into(part->map_scale, &b, whole->map_scale, 1);
    b.dy = whole->grid.dy;
    b.dx = whole->dx + b.origin[1];
    b.map_scale = part->map_scale;
    split_weather s = {whole, part, b, NULL};
    const hadvppm_options options = {sizeof options, .backend = backend_for(variant)};
    CHECK_OK(hadvppm_mpi_init(&s.solver, MPI_COMM_WORLD, &b, &options));
    return s;
}

static hadvppm_status transport_part(const split_weather *s) {
    weather_case *c = s->part;
    return hadvppm_mpi_transport(s->solver, &c->step, c->field, c->how.species, &c->budget);
}

static void check_field_and_end(const split_weather *s) {
    float *expected = cut_block(&s->block, s->whole->field, (size_t)SPECIES * NZ);
    CHECK(count_differences(s->part->field, expected, SPECIES * s->part->cells) == 0);
    free(expected);
    hadvppm_mpi_finalize(s->solver);
    free_weather_case(s->whole);
    free_weather_case(s->part);
}

static void drop_options(hadvppm_transport_step *step) {
    *step = (hadvppm_transport_step){step->size, step->dt, .start = step->start};
}

TEST(transport_has_the_bits_of_one_solver) {
    const int stride = ranks > 4 ? 3 : 1;
    for (int n = 0; n < 12; n += stride) {
        note_case("case %d", n);
        const split_weather s = split_up(1 + n / 8, n % 6, (n + n / 4) % 4);
        if (n % 5 == 4) {
            drop_options(&s.whole->step);
            drop_options(&s.part->step);
        }
        CHECK_OK(transport_case(s.whole, "cpu", 1));
        CHECK_OK(transport_part(&s));
        CHECK(s.whole->budget.substeps > 1 && budgets_agree(s.part, s.whole));
        check_field_and_end(&s);
    }
}

/* The last rank has the domain's first block. */
#define TRANSPORT_REFUSED(target, value, status, words)                                            \
    do {                                                                                           \
        const __typeof__(target) kept = (target);                                                  \
        if (rank == ranks - 1)                                                                     \
            (target) = (value);                                                                    \
        check_all_refuse(transport_part(&s), status, words);                                       \
        (target) = kept;                                                                           \
    } while (0)

TEST(one_ranks_bad_transport_is_refused_by_all_and_changes_nothing) {
    const split_weather s = split_up(1, 1, 0);
    weather_case *c = s.part;
    const size_t spot = 2 * (size_t)s.block.nx + 3;
    TRANSPORT_REFUSED(c->step.start, NULL, HADVPPM_BAD_ARGUMENT, "start is a null pointer");
    TRANSPORT_REFUSED(c->step.kz, c->field, HADVPPM_BAD_ARGUMENT, "field overlaps kz");
    TRANSPORT_REFUSED(c->at[1].depth[spot], 0, HADVPPM_BAD_FLOW, "depth of end at column 3, row 2");
    TRANSPORT_REFUSED(c->field[2 * c->cells + spot], -1, HADVPPM_BAD_FLOW,
                      "field at column 3, row 2, layer 0, species 2");
    TRANSPORT_REFUSED(c->ky[spot], 1e9f, HADVPPM_BAD_FLOW, "more than 1000 sub-steps");
    if (ranks > 1) {
        TRANSPORT_REFUSED(c->step.dt, 1, HADVPPM_BAD_ARGUMENT, "dt must be the same");
        TRANSPORT_REFUSED(c->step.kx, NULL, HADVPPM_BAD_ARGUMENT, "kx must be the same");
        TRANSPORT_REFUSED(c->how.species, 1, HADVPPM_BAD_ARGUMENT, "species must be the same");
    }
    check_field_and_end(&s);
}
