/* What hadvppm_transport refuses, and the memory that it takes. */
#include "weather_cases.h"

#include <stdlib.h>

enum { NX = 9, NY = 7, NZ = 3, SPECIES = 66, PLANE = NX * NY, CELLS = PLANE * NZ };
enum { SPOT = PLANE + 2 * NX + 4, LAST_SPECIES = SPECIES - 1 };
static const weather_recipe RECIPE = {NX, NY, NZ, SPECIES, .dt = 100, .seed = 1};

static void check_refusal(weather_case *c, hadvppm_status status, const char *words) {
    float *before = copy_of(c->field, (size_t)SPECIES * CELLS);
    c->budget.substeps = -7;
    c->top[0] = -7;
    note_case("%s", words);
    CHECK_REFUSED(transport_case(c, tested_backend, 2), status, words);
    CHECK(count_differences(c->field, before, (size_t)SPECIES * CELLS) == 0);
    CHECK(c->budget.substeps == -7 && c->top[0] == -7);
    free(before);
    free_weather_case(c);
}

#define REFUSED(change, status, words)                                                             \
    do {                                                                                           \
        weather_case *c = make_weather_case(RECIPE);                                               \
        (change);                                                                                  \
        check_refusal(c, status, words);                                                           \
    } while (0)

TEST(bad_arguments_are_refused_by_name) {
    const hadvppm_status bad = HADVPPM_BAD_ARGUMENT;
    REFUSED(c->step.size = 8, bad, "hadvppm_transport_step has size 8");
    REFUSED(c->weather[1].size = 0, bad, "hadvppm_weather has size 0");
    REFUSED(c->budget.size = 8, bad, "hadvppm_budget has size 8");
    REFUSED(c->budget.reserved = 1, bad, "reserved");
    REFUSED(c->step.start = NULL, bad, "step->start is a null pointer");
    REFUSED(c->weather[1].density = NULL, bad, "end->density is a null pointer");
    REFUSED(c->step.concentrations = 2, bad, "concentrations is 2");
    REFUSED(c->how.species = -1, bad, "species is -1");
    REFUSED(c->grid.nz = 1, bad, "1 layer");
    REFUSED((c->grid.halo[1] = 4, c->grid.map_scale = NULL), bad, "use hadvppm_mpi_transport");
    REFUSED(c->step.above = c->field + CELLS, bad, "field overlaps above");
    REFUSED(c->budget.deposited = c->sides + 3, bad, "sides overlaps deposited");

    weather_case *c = make_weather_case(RECIPE);
    hadvppm_solver *solver = open_for_weather(c, tested_backend, 1);
    CHECK_REFUSED(hadvppm_transport(NULL, &c->step, c->field, 1, NULL), bad, "solver is a null");
    CHECK_REFUSED(hadvppm_transport(solver, NULL, c->field, 1, NULL), bad, "step is a null");
    CHECK_REFUSED(hadvppm_transport(solver, &c->step, NULL, 1, NULL), bad, "field is a null");
    CHECK_OK(hadvppm_transport(solver, &c->step, NULL, 0, &c->budget));
    CHECK(c->budget.substeps > 1);
    hadvppm_finalize(solver);
    free_weather_case(c);
}

static void turn_upside_down(float *density) {
    for (size_t cell = 0; cell < CELLS; cell++)
        density[cell] = 0.4f + 0.4f * (float)(int)(cell / PLANE);
}

TEST(bad_values_are_refused_with_their_place) {
    const hadvppm_status bad = HADVPPM_BAD_FLOW;
    REFUSED(c->step.dt = NAN, bad, "dt is nan");
    REFUSED(c->step.dt = 0, bad, "dt is 0");
    REFUSED(c->at[0].u[SPOT] = -9999, bad, "u of start at column 4, row 2, layer 1 (from 0) is -9");
    REFUSED(c->at[0].u[NX] = INFINITY, bad, "u of start at column 0, row 1, layer 0");
    REFUSED(c->at[1].v[SPOT] = -NAN, bad, "v of end at column 4, row 2, layer 1");
    REFUSED(c->at[1].depth[1] = 0, bad, "depth of end at column 1, row 0, layer 0");
    REFUSED(c->at[0].density[SPOT] = -1, bad, "density of start at column 4");
    REFUSED(c->at[1].density[SPOT] = 1e20f, bad, "density of end at column 4, row 2, layer 1");
    REFUSED(turn_upside_down(c->at[1].density), bad, "layer 0 must be at the ground");
    REFUSED(c->kx[SPOT] = -1, bad, "kx at column 4");
    REFUSED(c->ky[SPOT] = NAN, bad, "ky at column 4");
    REFUSED(c->kz[SPOT] = 9.97e36f, bad, "kz at column 4");
    REFUSED(c->field[LAST_SPECIES * CELLS + SPOT] = -1e-30f, bad,
            "field at column 4, row 2, layer 1, species 65 (from 0) is -1e-30");
    REFUSED(c->field[NX] = NAN, bad, "field at column 0, row 1, layer 0, species 0");
    REFUSED(c->above[SPOT] = -1, bad, "above at column 4, row 2, species 1");
    REFUSED(c->velocity[SPOT] = -1, bad, "deposition_velocity at column 4, row 2, species 1");
    REFUSED(c->kx[SPOT] = 1e9f, bad, "kx and ky at column");
    REFUSED(c->step.dt = 1e5f, bad, "needs more than 1000 sub-steps; shorten dt");
}

static size_t bytes_allocated;
static bool out_of_memory;

void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    bytes_allocated += bytes;
    return out_of_memory ? NULL : __real_aligned_alloc(alignment, bytes);
}

TEST(scratch_is_kept_and_does_not_grow_with_the_species) {
    weather_recipe how = RECIPE;
    how.species = 200;
    weather_case *c = make_weather_case(how);
    hadvppm_solver *solver = open_for_weather(c, tested_backend, 1);
    out_of_memory = true;
    CHECK_REFUSED(hadvppm_transport(solver, &c->step, c->field, 64, NULL), HADVPPM_NO_MEMORY,
                  "out of memory");
    out_of_memory = false;
    CHECK_OK(hadvppm_transport(solver, &c->step, c->field, 64, NULL));
    const size_t before = bytes_allocated;
    CHECK_OK(hadvppm_transport(solver, &c->step, c->field, 200, &c->budget));
    CHECK(bytes_allocated == before);
    hadvppm_finalize(solver);
    free_weather_case(c);
}
