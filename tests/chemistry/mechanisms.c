#include "mechanisms.h"

#include <math.h>
#include <string.h>

static uint32_t state;

static int32_t below(int32_t count) {
    state = state * 1664525 + 1013904223;
    return (int32_t)((state >> 8) % (uint32_t)count);
}

static float between_powers_of_two(int least, int most) {
    const float fraction = 1 + (float)below(1 << 23) / (1 << 23);
    return ldexpf(fraction, least + below(most - least));
}

chemistry_case *new_case(uint32_t seed, int32_t cells) {
    static chemistry_case c;
    state = seed;
    c = (chemistry_case){.places = {3, 0, 8, 1, 2, 7, 4, 6, -1},
                         .constants = {1, -1, 0, -0.0f, 2, 0.37f, 1e-30f, 3e20f},
                         .step_length = {0.04f, 0.04f, 0.0399f}};
    c.mechanism = (hadvppm_mechanism){.size = sizeof c.mechanism,
                                      .list = c.list,
                                      .constants = c.constants,
                                      .places = c.places,
                                      .constant_count = CONSTANTS,
                                      .named_species = SPECIES,
                                      .species = SPECIES,
                                      .parameters = PARAMETERS,
                                      .test = HADVPPM_CHANGE_TEST,
                                      .iterations = 30,
                                      .relative_tolerance = 1e-3f,
                                      .absolute_tolerance = 1e-5f,
                                      .floor = 1e-18f,
                                      .ceiling = 1e3f};
    c.cells = (hadvppm_cells){.size = sizeof c.cells,
                              .count = cells,
                              .steps = STEPS,
                              .step_length = c.step_length,
                              .skip = c.skip,
                              .parameters = c.parameters[0],
                              .start = c.start[0],
                              .result = c.solved.result[0][0],
                              .last_guess = c.solved.last_guess[0][0],
                              .iterations = c.solved.iterations};
    for (int32_t n = 0; n < cells; n++) {
        const int stiffness = below(12);
        for (int k = 0; k < PARAMETERS; k++)
            c.parameters[n][k] = between_powers_of_two(-4, stiffness);
        for (int s = 0; s < SPECIES; s++)
            c.start[n][s] = between_powers_of_two(-12, 0);
    }
    return &c;
}

void append_words(chemistry_case *c, const int32_t *words, size_t count) {
    CHECK((size_t)c->mechanism.words + count <= MOST_WORDS);
    memcpy(c->list + c->mechanism.words, words, count * sizeof *words);
    c->mechanism.words += (int32_t)count;
}

void append_reactions(chemistry_case *c) {
    int32_t consumed[PARAMETERS][2], made[PARAMETERS];
    for (int32_t k = 0; k < PARAMETERS; k++) {
        const int32_t a = consumed[k][0] = below(SPECIES), b = consumed[k][1] = below(SPECIES) - 4;
        made[k] = below(SPECIES);
        if (b < 0)
            APPEND(c, PRODUCT, OPERAND(WORK, k), OPERAND(PARAMETER, k), OPERAND(LAST_GUESS, a));
        else
            APPEND(c, PRODUCT3, OPERAND(WORK, k), OPERAND(PARAMETER, k), OPERAND(LAST_GUESS, a),
                   OPERAND(LAST_GUESS, b));
    }
    const int32_t gain = OPERAND(WORK, PARAMETERS);
    for (int32_t s = 0; s < SPECIES; s++) {
        for (int32_t k = 0; k < PARAMETERS; k++)
            if (made[k] == s)
                APPEND(c, ADD, ONE, OPERAND(WORK, k));
        APPEND(c, STORE, gain);
        for (int32_t k = 0; k < 2 * PARAMETERS; k++)
            if (consumed[k / 2][k % 2] == s)
                APPEND(c, ADD, ONE, OPERAND(WORK, k / 2));
        APPEND(c, EULER, OPERAND(NEXT_GUESS, s), gain);
    }
}

static int32_t any_operand(const int32_t *set, int32_t count) {
    const int32_t choices[] = {
        OPERAND(CONSTANT, below(CONSTANTS)),   OPERAND(STEP_LENGTH, 0),
        OPERAND(PARAMETER, below(PARAMETERS)), OPERAND(START, below(SPECIES)),
        OPERAND(LAST_GUESS, below(SPECIES)),   set[below(count)]};
    return choices[below(COUNT(choices))];
}

void append_random_operations(chemistry_case *c) {
    int32_t set[64] = {OPERAND(NEXT_GUESS, SPECIES - 1)}, count = 1;
    for (int n = 0; n < 40; n++) {
        const int32_t a = any_operand(set, count), b = any_operand(set, count);
        const int32_t d = any_operand(set, count), k = OPERAND(CONSTANT, below(6));
        const int32_t next = OPERAND(NEXT_GUESS, below(SPECIES));
        const int32_t target = below(2) ? next : OPERAND(WORK, below(5));
        const int32_t code = 1 + below(HADVPPM_OP_EULER);
        const int32_t forms[][6] = {{2, code, k, a},
                                    {3, code, k, a, b},
                                    {1, code, a},
                                    {1, code, a},
                                    {0, code},
                                    {1, code, a},
                                    {1, code, a},
                                    {1, code, a},
                                    {3, code, a, b, d},
                                    {1, code, target},
                                    {3, code, target, a, b},
                                    {4, code, target, a, b, d},
                                    {2, code, next, a}};
        const int32_t *form = forms[code - 1];
        append_words(c, form + 1, (size_t)form[0] + 1);
        if (code >= HADVPPM_OP_STORE)
            set[count++] = form[2];
    }
}

void solve_cells(chemistry_case *c, const char *backend, int32_t threads) {
    const hadvppm_options options = {
        .size = sizeof options, .backend = backend, .threads = threads};
    hadvppm_chemistry *chemistry = NULL;
    CHECK_OK(hadvppm_chemistry_init(&chemistry, &c->mechanism, &options));
    CHECK(strcmp(hadvppm_chemistry_backend(chemistry), backend) == 0);
    memset(&c->solved, 0xff, sizeof c->solved);
    CHECK_OK(hadvppm_chemistry_solve(chemistry, &c->cells));
    hadvppm_chemistry_finalize(chemistry);
}
