/* Mechanisms and cells that must be refused. */
#include "mechanisms.h"

#include <math.h>

static hadvppm_status init(const chemistry_case *c, const char *backend) {
    const hadvppm_options options = {.size = sizeof options, .backend = backend};
    hadvppm_chemistry *chemistry = NULL;
    const hadvppm_status status = hadvppm_chemistry_init(&chemistry, &c->mechanism, &options);
    CHECK((status == HADVPPM_OK) == (chemistry != NULL));
    hadvppm_chemistry_finalize(chemistry);
    return status;
}

static chemistry_case *good_case(void) {
    chemistry_case *c = new_case(1, 20);
    append_reactions(c);
    return c;
}

#define CHECK_MECHANISM(change, words)                                                             \
    do {                                                                                           \
        chemistry_case *c = good_case();                                                           \
        change;                                                                                    \
        CHECK_REFUSED(init(c, NULL), HADVPPM_BAD_ARGUMENT, words);                                 \
    } while (0)

TEST(sizes_and_limits_are_checked) {
    CHECK_MECHANISM(c->mechanism.size = 8, "size");
    CHECK_MECHANISM(c->mechanism.words = HADVPPM_MAX_LIST_WORDS + 1, "words is 1000001");
    CHECK_MECHANISM(c->mechanism.words = 0, "words is 0");
    CHECK_MECHANISM(c->mechanism.constant_count = INT32_MAX, "constant_count");
    CHECK_MECHANISM(c->mechanism.named_species = HADVPPM_MAX_GAS_SPECIES + 1, "named_species");
    CHECK_MECHANISM(c->mechanism.species = -1, "species is -1");
    CHECK_MECHANISM(c->mechanism.parameters = HADVPPM_MAX_OPERANDS + 1, "parameters");
    CHECK_MECHANISM(c->mechanism.test = 2, "test is 2");
    CHECK_MECHANISM(c->mechanism.iterations = 0, "iterations");
    CHECK_MECHANISM(c->mechanism.list = NULL, "list");
    CHECK_MECHANISM(c->mechanism.relative_tolerance = NAN, "tolerances");
    CHECK_MECHANISM(c->mechanism.ceiling = 0, "ceiling");
    CHECK_MECHANISM(c->places[2] = SPECIES, "places[2] is 9");
    CHECK_MECHANISM(c->places[2] = c->places[0], "no other species");
}

TEST(a_malformed_list_is_refused) {
    CHECK_MECHANISM(c->list[0] = 0, "list[0] is 0, which is no operation");
    CHECK_MECHANISM(c->list[0] = HADVPPM_OP_EULER + 1, "no operation");
    CHECK_MECHANISM(c->mechanism.words--, "ends inside");
    CHECK_MECHANISM(APPEND(c, MULTIPLY, OPERAND(WORK, 99)), "read before it is set");
    CHECK_MECHANISM(c->list[2] = OPERAND(NEXT_GUESS, 0), "read before it is set");
    CHECK_MECHANISM(APPEND(c, ADD, OPERAND(PARAMETER, 0), ONE), "does not suit");
    CHECK_MECHANISM(APPEND(c, STORE, OPERAND(START, 0)), "does not suit");
    CHECK_MECHANISM(APPEND(c, EULER, OPERAND(WORK, 0), ONE), "does not suit");
    const int32_t beyond[] = {OPERAND(CONSTANT, CONSTANTS), OPERAND(PARAMETER, PARAMETERS),
                              OPERAND(STEP_LENGTH, 1),      OPERAND(START, SPECIES),
                              OPERAND(WORK, 10000),         HADVPPM_WORK + 1,
                              -HADVPPM_OPERAND_KINDS,       INT32_MAX - 1};
    for (size_t n = 0; n < COUNT(beyond); n++)
        CHECK_MECHANISM(APPEND(c, DIVIDE, beyond[n]), "does not suit");
}

TEST(a_spoiled_list_is_refused_or_runs_within_its_memory) {
    int refused = 0;
    for (uint32_t seed = 0; seed < 400; seed++) {
        chemistry_case *c = new_case(seed, 3);
        append_random_operations(c);
        c->list[seed % (uint32_t)c->mechanism.words] = (int32_t)(seed * 37 % 211) - 8;
        if (init(c, NULL) == HADVPPM_OK)
            solve_cells(c, tested_backend, 1);
        else
            refused++;
    }
    CHECK(refused > 100 && refused < 390);
}

TEST(any_back_end_gives_the_cpu_and_an_unknown_one_is_refused) {
    CHECK_OK(init(good_case(), "cuda:1"));
    CHECK_OK(init(good_case(), " Fastest"));
    CHECK_REFUSED(init(good_case(), "avx"), HADVPPM_BAD_ARGUMENT, "unknown back end \"avx\"");
}

#define CHECK_CELLS(change, words)                                                                 \
    do {                                                                                           \
        hadvppm_cells cells = c->cells;                                                            \
        change;                                                                                    \
        CHECK_REFUSED(hadvppm_chemistry_solve(chemistry, &cells), HADVPPM_BAD_ARGUMENT, words);    \
        CHECK(c->solved.iterations[0] == 77);                                                      \
    } while (0)

TEST(bad_cells_are_refused_and_nothing_is_written) {
    chemistry_case *c = good_case();
    hadvppm_chemistry *chemistry = NULL;
    CHECK_OK(hadvppm_chemistry_init(&chemistry, &c->mechanism, NULL));
    c->solved.iterations[0] = 77;
    CHECK_CELLS(cells.count = -1, "count is -1");
    CHECK_CELLS(cells.steps = HADVPPM_MAX_CHEMISTRY_STEPS + 1, "steps is 1001");
    CHECK_CELLS(cells.start = NULL, "start");
    CHECK_CELLS(cells.last_guess = cells.result + 1, "overlap");
    CHECK_CELLS(cells.result = c->start[0], "overlap");
    CHECK_CELLS(c->step_length[2] = 0, "step_length[2] is 0");
    CHECK_REFUSED(hadvppm_chemistry_solve(NULL, &c->cells), HADVPPM_BAD_ARGUMENT, "chemistry");
    hadvppm_chemistry_finalize(chemistry);
}
