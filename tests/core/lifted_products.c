/* Lifted products decide as plain ones do, right at the edges of rounding. This is compiled for
 * each instruction set that has them. */
#include "cases.h"
#include "cpu/choice.h"
#include "lanes/vectors.h"
#include "schemes/products.h"

#include <fenv.h>
#include <stdlib.h>

enum { VECTORS_PER_EXPONENT = 4000 };

/* Few bits give ties, and many give near misses. */
static float random_near(int exponent, uint64_t *state) {
    const int bits = (int)(24 * random_fraction(state));
    const float digits = floorf(ldexpf(1 + random_fraction(state), bits));
    return ldexpf(random_fraction(state) < 0.5f ? digits : -digits, exponent - bits);
}

/* Up to two floats away, with either sign. */
static float or_a_neighbour(float x, uint64_t *state) {
    const float toward = random_fraction(state) < 0.5f ? 0 : 2 * x;
    for (int steps = (int)(3 * random_fraction(state)); steps > 0; steps--)
        x = nextafterf(x, toward);
    return random_fraction(state) < 0.5f ? x : -x;
}

static bool holds(lanes_mask mask, int lane) {
    return lanes_select(mask, lanes_of(1), lanes_of(0))[lane] == 1;
}

static bool can_lift(void) { return LANES_CAN_FUSE; }

TEST(a_lifted_product_is_positive_when_the_rounded_one_is) {
    uint64_t state = 1;
    for (int exponent = -149; exponent <= 0 && can_lift(); exponent++)
        for (int n = 0; n < VECTORS_PER_EXPONENT / 10; n++) {
            lanes a = {0}, b = {0};
            for (int lane = 0; lane < WIDTH; lane++) {
                a[lane] = random_near(exponent, &state);
                b[lane] = lane % 2 ? random_near(-(int)(150 * random_fraction(&state)), &state)
                                   : or_a_neighbour((float)(0x1p-150 / a[lane]), &state);
            }
            const lanes_mask positive = lifted_product_is_positive(a, b);
            note_case("exponent %d, vector %d", exponent, n);
            for (int lane = 0; lane < WIDTH; lane++)
                CHECK(holds(positive, lane) == (a[lane] * b[lane] > 0));
        }
}

TEST(lifted_products_move_the_faces_that_rounded_ones_do) {
    uint64_t state = 2;
    for (int exponent = -90; exponent <= -45 && can_lift(); exponent++)
        for (int n = 0; n < VECTORS_PER_EXPONENT; n++) {
            lanes d = {0}, q = {0};
            for (int lane = 0; lane < WIDTH; lane++) {
                const int apart = lane % 4 == 1 ? 0 : (int)(40 * random_fraction(&state)) - 20;
                d[lane] = or_a_neighbour(random_near(exponent, &state), &state);
                q[lane] = lane % 2 ? random_near(exponent + apart, &state)
                                   : or_a_neighbour(d[lane], &state);
            }
            const overshoots moves = lifted_overshoot_tests(d, q);
            const lanes dq = d * q, dd = d * d;
            note_case("exponent %d, vector %d", exponent, n);
            for (int lane = 0; lane < WIDTH; lane++)
                CHECK(holds(moves.far, lane) == (dq[lane] > dd[lane]) &&
                      holds(moves.near, lane) == (-dd[lane] > dq[lane]));
        }
}

TEST(only_tiny_fields_with_subnormals_kept_are_lifted) {
    float field[] = {1, 1, 1, 1, 1};
    CHECK(products_for(field, 5, 100) == PLAIN_PRODUCTS);
    field[2] = -1e-18f;
    CHECK(products_for(field, 5, 100) == (can_lift() ? LIFTED_PRODUCTS : PLAIN_PRODUCTS));
    flush_subnormals(true);
    const products flushing = products_for(field, 5, 100);
    flush_subnormals(false);
    CHECK(flushing == PLAIN_PRODUCTS);
}

/* The library's calls put the flags back, so this goes to the kernels. */
static void check_underflow(const char *backend, bool expected) {
    test_case c =
        make_case((recipe){.nx = 40, .ny = 30, .nz = 1, .species = 1, .most_substeps = 1});
    for (size_t at = 0; at < conc_cells(&c.step); at++)
        c.conc[at] = 1e-23f * (200 + c.conc[at]);
    kernel_table table;
    CHECK(hadvppm_find_kernels(backend, &table));
    const checked_grid grid = {40,
                               30,
                               1,
                               .plane = 1200,
                               .swept_rows = {1, 29},
                               .swept_columns = {1, 39},
                               .dy = c.step.dy,
                               .dx = c.dx,
                               .map_scale = c.map_scale};
    const size_t bytes = (table.horizontal.scratch_bytes(&grid, 0) / 64 + 1) * 64;
    void *scratch = memset(aligned_alloc(64, bytes), 0, bytes);
    const layer_flow flow = {.u = c.u, .v = c.v, .depth = c.depth, .substeps = 1, .dt = c.step.dt};
    double mass[1][MASSES] = {{0}};
    feclearexcept(FE_ALL_EXCEPT);
    table.horizontal.advect(scratch, &grid, &flow,
                            &(plane_set){.conc = c.conc, .mass = mass, .count = 1});
    CHECK((fetestexcept(FE_UNDERFLOW) != 0) == expected);
    feclearexcept(FE_ALL_EXCEPT);
    table.horizontal.line(1200, 1, 1000, c.conc, c.u, c.map_scale, c.map_scale, c.v);
    CHECK((fetestexcept(FE_UNDERFLOW) != 0) == expected);
    free(scratch);
    free_case(&c);
}

TEST(a_step_and_a_line_near_the_lower_bounds_make_no_subnormal_product) {
    check_underflow("sse2", true);
    check_underflow(tested_backend, !can_lift());
}
