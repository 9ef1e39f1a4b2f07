/* What each back end makes of a list: values worked out by hand, and the reference's bits. */
#include "mechanisms.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum { A = OPERAND(PARAMETER, 0), B = OPERAND(PARAMETER, 1), FIRST = OPERAND(NEXT_GUESS, 1) };

/* Takes operations that leave x, and gives NaN if the cell is given up. */
static float value_of(float a, float b, const int32_t *words, size_t count) {
    chemistry_case *c = new_case(1, 1);
    c->parameters[0][0] = a;
    c->parameters[0][1] = b;
    append_words(c, words, count);
    APPEND(c, STORE, FIRST);
    solve_cells(c, tested_backend, 1);
    return c->solved.iterations[0] ? c->solved.result[0][0][0] : NAN;
}
#define VALUE(a, b, ...)                                                                           \
    value_of(a, b, (const int32_t[]){HADVPPM_OP_ADD, ONE, A, __VA_ARGS__},                         \
             3 + COUNT(((const int32_t[]){__VA_ARGS__})))

TEST(each_operation_does_what_the_header_says) {
    CHECK(VALUE(3, 5, HADVPPM_OP_ADD, OPERAND(CONSTANT, 4), B) == 13);
    CHECK(VALUE(3, 5, HADVPPM_OP_ADD_PRODUCT, OPERAND(CONSTANT, 1), A, B) == -12);
    CHECK(VALUE(3, 5, HADVPPM_OP_MULTIPLY, B) == 15);
    CHECK(VALUE(3, 5, HADVPPM_OP_DIVIDE, B) == 0.6f);
    CHECK(VALUE(2, 5, HADVPPM_OP_SQRT) == 0x1.6a09e6p0f);
    CHECK(VALUE(3, 5, HADVPPM_OP_MIN, B) == 3 && VALUE(5, 3, HADVPPM_OP_MIN, B) == 3);
    CHECK(VALUE(3, 5, HADVPPM_OP_MAX, B) == 5 && VALUE(5, 3, HADVPPM_OP_MAX, B) == 5);
    CHECK(VALUE(3, -0.0f, HADVPPM_OP_SIGN, B) == -3 && VALUE(-3, 5, HADVPPM_OP_SIGN, B) == 3);
    CHECK(VALUE(5, 3, HADVPPM_OP_SELECT, A, B, ONE) == 5);
    CHECK(VALUE(3, 3, HADVPPM_OP_SELECT, A, B, ONE) == 1);
}

TEST(nothing_is_fused_or_flushed) {
    /* The square is 1 + 2^-11 + 2^-24, whose last term is rounded away. */
    CHECK(VALUE(-(1 + 0x1p-11f), 1 + 0x1p-12f, HADVPPM_OP_ADD_PRODUCT, ONE, B, B) == 0);
    CHECK(VALUE(0x1p-100f, 0x1p-40f, HADVPPM_OP_MULTIPLY, B) == 0x1p-140f);
}

TEST(a_nan_that_would_make_a_choice_gives_the_cell_up) {
    for (int32_t code = HADVPPM_OP_MIN; code <= HADVPPM_OP_SIGN; code++)
        CHECK(isnan(VALUE(NAN, 1, code, B)) && isnan(VALUE(1, NAN, code, B)));
    CHECK(isnan(VALUE(1, NAN, HADVPPM_OP_SELECT, A, B, ONE)));
    CHECK(isnan(VALUE(-1, 1, HADVPPM_OP_SQRT, HADVPPM_OP_MAX, B)));
    CHECK(VALUE(1, 0, HADVPPM_OP_DIVIDE, B, HADVPPM_OP_MIN, A) == 1);
}

static chemistry_case *decay(float start, float rate, float gain) {
    chemistry_case *c = new_case(1, 1);
    c->start[0][0] = start;
    c->parameters[0][0] = rate;
    c->parameters[0][1] = gain;
    APPEND(c, ADD_PRODUCT, ONE, A, OPERAND(LAST_GUESS, 1));
    APPEND(c, EULER, FIRST, B);
    solve_cells(c, tested_backend, 1);
    return c;
}

TEST(decay_follows_backward_euler_between_the_floor_and_the_ceiling) {
    const chemistry_case *c = decay(1, 25, 50);
    double expected = 1;
    for (int step = 0; step < STEPS; step++) {
        expected = (expected + 50.0 * c->step_length[step]) / (1 + 25.0 * c->step_length[step]);
        CHECK(fabs(c->solved.result[0][step][0] - expected) < 1e-6);
        CHECK(fabs(c->solved.last_guess[0][step][0] - expected) < 1e-6);
        CHECK(c->solved.result[0][step][5] == c->start[0][5]);
    }
    CHECK(c->solved.iterations[0] == 2 * STEPS);
    CHECK(decay(1, 1e30f, 0)->solved.result[0][0][0] == 1e-18f);
    CHECK(decay(1, 0, 1e9f)->solved.result[0][0][0] == 1e3f);
}

TEST(a_change_that_would_overflow_camxs_test_gives_the_cell_up) {
    CHECK(decay(1e-5f, 0, 475)->solved.iterations[0] > 0);
    CHECK(decay(1e-5f, 0, 525)->solved.iterations[0] == 0);
}

TEST(the_two_tests_of_convergence_differ_for_small_and_large_values) {
    const float starts[] = {1e-10f, 100}, rates[] = {25, 0.001f};
    for (int n = 0; n < 2; n++) {
        chemistry_case *c = decay(starts[n], rates[n], 0);
        CHECK(c->solved.iterations[0] == STEPS);
        c->mechanism.test = HADVPPM_RATIO_TEST;
        solve_cells(c, tested_backend, 1);
        CHECK(c->solved.iterations[0] == 2 * STEPS);
    }
}

TEST(no_change_counts_as_less_than_the_floor) {
    chemistry_case *c = decay(1e-6f, 0, 0);
    CHECK(c->solved.iterations[0] == STEPS);
    c->mechanism.floor = 2e-8f;
    solve_cells(c, tested_backend, 1);
    CHECK(c->solved.iterations[0] == 0);
}

/* Returns how many cells were solved. */
static int compare_with_reference(chemistry_case *c, int32_t threads) {
    static solution expected;
    solve_cells(c, "scalar", 1);
    expected = c->solved;
    solve_cells(c, tested_backend, threads);
    CHECK(memcmp(expected.iterations, c->solved.iterations, sizeof expected.iterations) == 0);
    int solved = 0;
    for (int n = 0; n < MOST_CELLS; n++) {
        const bool is_solved = c->solved.iterations[n] > 0;
        solved += is_solved;
        CHECK(!is_solved || !c->skip[n]);
        if (!is_solved && !c->skip[n] && n < c->cells.count)
            continue;
        const size_t bytes = sizeof expected.result[n];
        CHECK(memcmp((void *)expected.result[n], (void *)c->solved.result[n], bytes) == 0);
        CHECK(memcmp((void *)expected.last_guess[n], (void *)c->solved.last_guess[n], bytes) == 0);
    }
    return solved;
}

TEST(reactions_have_the_references_bits_at_any_count_of_cells_and_threads) {
    const int32_t counts[] = {0, 1, 15, 16, 17, 47, 48, 49, 80, 81, MOST_CELLS};
    int solved = 0, cells = 0;
    for (uint32_t seed = 0; seed < 3 * COUNT(counts); seed++) {
        note_case("seed %u", seed);
        chemistry_case *c = new_case(seed, counts[seed % COUNT(counts)]);
        append_reactions(c);
        c->mechanism.test = (int32_t)(seed % 2);
        for (int n = 5; n < c->cells.count; n += 23)
            c->skip[n] = 1, c->parameters[n - 1][n % PARAMETERS] = NAN, c->start[n - 2][0] = 0;
        if (seed % 5 == 0)
            c->cells.last_guess = NULL;
        solved += compare_with_reference(c, 1 + (int32_t)(seed % 3));
        cells += c->cells.count;
    }
    note_case("%d of %d cells were solved", solved, cells);
    CHECK(solved > cells / 2 && solved < cells * 85 / 100);
}

TEST(any_list_has_the_references_bits) {
    int solved = 0;
    for (uint32_t seed = 0; seed < 300; seed++) {
        note_case("seed %u", seed);
        chemistry_case *c = new_case(seed, 50);
        append_random_operations(c);
        c->mechanism.relative_tolerance = 1e28f;
        solved += compare_with_reference(c, 1);
    }
    CHECK(solved > 3000);
}

TEST(idle_lanes_raise_no_flag_in_the_caller) {
    chemistry_case *c = new_case(1, 3);
    append_reactions(c);
    feclearexcept(FE_ALL_EXCEPT);
    solve_cells(c, tested_backend, 1);
    CHECK(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW));
}
