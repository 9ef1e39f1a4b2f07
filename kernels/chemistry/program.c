/* Checks a list of operations, and turns it into instructions on rows. */
#include "chemistry/kernels.h"
#include "common/status.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Each operation's operands: a constant, one that is read, a target, or a next guess as target. */
static const char *const OPERANDS[] = {
    [HADVPPM_OP_ADD] = "kr",   [HADVPPM_OP_ADD_PRODUCT] = "krr", [HADVPPM_OP_MULTIPLY] = "r",
    [HADVPPM_OP_DIVIDE] = "r", [HADVPPM_OP_SQRT] = "",           [HADVPPM_OP_MIN] = "r",
    [HADVPPM_OP_MAX] = "r",    [HADVPPM_OP_SIGN] = "r",          [HADVPPM_OP_SELECT] = "rrr",
    [HADVPPM_OP_STORE] = "t",  [HADVPPM_OP_PRODUCT] = "trr",     [HADVPPM_OP_PRODUCT3] = "trrr",
    [HADVPPM_OP_EULER] = "nr"};

static hadvppm_status check_range(const char *name, int32_t value, int32_t least, int32_t most) {
    if (value < least || value > most)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "the mechanism's %s is %d; it must be %d to %d",
                            name, value, least, most);
    return HADVPPM_OK;
}
#define CHECK_RANGE(field, least, most)                                                            \
    RETURN_ON_FAILURE(check_range(#field, m->field, least, most))

static hadvppm_status check_fields(const hadvppm_mechanism *m) {
    CHECK_RANGE(words, 1, HADVPPM_MAX_LIST_WORDS);
    CHECK_RANGE(constant_count, 1, HADVPPM_MAX_OPERANDS);
    CHECK_RANGE(named_species, 1, HADVPPM_MAX_GAS_SPECIES);
    CHECK_RANGE(species, 1, HADVPPM_MAX_GAS_SPECIES);
    CHECK_RANGE(parameters, 1, HADVPPM_MAX_OPERANDS);
    CHECK_RANGE(test, HADVPPM_RATIO_TEST, HADVPPM_CHANGE_TEST);
    CHECK_RANGE(iterations, 1, HADVPPM_MAX_ITERATIONS);
    CHECK_RANGE(reserved, 0, 0);
    REQUIRE_POINTER(m->list);
    REQUIRE_POINTER(m->constants);
    REQUIRE_POINTER(m->places);
    if (!(m->relative_tolerance > 0 && m->absolute_tolerance > 0 && m->floor > 0 &&
          m->floor <= m->ceiling && isfinite(m->relative_tolerance + m->absolute_tolerance)))
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                            "the mechanism's tolerances and floor must be finite and above zero, "
                            "and its ceiling at least its floor");
    bool taken[HADVPPM_MAX_GAS_SPECIES] = {false};
    for (int32_t n = 0; n < m->named_species; n++) {
        const int32_t place = m->places[n];
        if (place < -1 || place >= m->species || (place >= 0 && taken[place]))
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "places[%d] is %d; it must be -1, or one of 0 to %d that no other "
                                "species has",
                                n, place, m->species - 1);
        if (place >= 0)
            taken[place] = true;
    }
    return HADVPPM_OK;
}

static int32_t species_row(int32_t place, int32_t which) {
    return SPECIES_ROWS + ROWS_PER_SPECIES * place + which;
}

/* -1 if there is no such operand. Absent species share the place after the last, as in CAMx. Their
 * Euler update must not reach it, and goes to the place after that. */
static int32_t row_of(const program *p, int32_t operand, char use) {
    const hadvppm_mechanism *m = &p->mechanism;
    const int32_t kind = operand % HADVPPM_OPERAND_KINDS, index = operand / HADVPPM_OPERAND_KINDS;
    const bool is_target = kind == HADVPPM_NEXT_GUESS || (kind == HADVPPM_WORK && use == 't');
    if (operand < 0 || (use == 'k' ? kind != HADVPPM_CONSTANT : use != 'r' && !is_target))
        return -1;
    switch (kind) {
    case HADVPPM_CONSTANT:
        return index >= m->constant_count ? -1 : use == 'k' ? index : p->constant_rows + index;
    case HADVPPM_PARAMETER:
        return index < m->parameters ? p->parameter_rows + index : -1;
    case HADVPPM_STEP_LENGTH:
        return index == 0 ? STEP_ROW : -1;
    case HADVPPM_WORK:
        return index < p->constant_rows - p->work_rows ? p->work_rows + index : -1;
    case HADVPPM_START:
    case HADVPPM_LAST_GUESS:
    case HADVPPM_NEXT_GUESS:
        if (index >= m->named_species)
            return -1;
        return species_row(m->places[index] >= 0 ? m->places[index] : m->species + (use == 'n'),
                           kind - HADVPPM_START);
    default:
        return -1;
    }
}

/* Takes the operation at *word, and notes the row that it writes. */
static hadvppm_status decode(const program *p, int32_t *word, bool *is_set, instruction *made) {
    const int32_t at = (*word)++, code = p->mechanism.list[at];
    if (code < HADVPPM_OP_ADD || code > HADVPPM_OP_EULER)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "list[%d] is %d, which is no operation", at,
                            code);
    const char *uses = OPERANDS[code];
    *made = (instruction){.code = (uint16_t)code};
    for (int n = 0; uses[n]; n++, ++*word) {
        if (*word == p->mechanism.words)
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "the list ends inside the operation at %d",
                                at);
        const int32_t operand = p->mechanism.list[*word], row = row_of(p, operand, uses[n]);
        const int32_t kind = operand % HADVPPM_OPERAND_KINDS;
        if (row < 0)
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "list[%d] is %d, whose kind or index does not suit operation %d",
                                *word, operand, code);
        if (uses[n] == 'r' && kind >= HADVPPM_NEXT_GUESS && !is_set[row])
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "list[%d] is read before it is set", *word);
        made->operand[n] = (uint16_t)row;
    }
    if (uses[0] == 't' || uses[0] == 'n')
        is_set[made->operand[0]] = true;
    return HADVPPM_OK;
}

static hadvppm_status decode_list(program *p, bool *is_set) {
    const hadvppm_mechanism *m = &p->mechanism;
    instruction *next = p->instructions;
    is_set[species_row(m->species, NEXT_ROW)] = true;
    for (int32_t word = 0; word < m->words;)
        RETURN_ON_FAILURE(decode(p, &word, is_set, next++));
    /* The store clears x for the loss, and an absent species' start is a row of zeros. */
    const uint16_t unread = (uint16_t)species_row(m->species + 1, NEXT_ROW);
    const uint16_t zeros = (uint16_t)species_row(m->species, START_ROW);
    *next++ = (instruction){HADVPPM_OP_STORE, {unread}};
    for (int32_t place = 0; place < m->species; place++)
        if (!is_set[species_row(place, NEXT_ROW)])
            *next++ =
                (instruction){HADVPPM_OP_EULER, {(uint16_t)species_row(place, NEXT_ROW), zeros}};
    *next = (instruction){.code = END_OF_LIST};
    return HADVPPM_OK;
}

/* No operation's code is taken for a work value of an index above 0, so words need no decoding. */
static int32_t work_values(const hadvppm_mechanism *m) {
    int32_t count = 0;
    for (int32_t word = 0; word < m->words; word++) {
        const int32_t index = m->list[word] / HADVPPM_OPERAND_KINDS;
        if (m->list[word] % HADVPPM_OPERAND_KINDS == HADVPPM_WORK && index >= count &&
            index < HADVPPM_MAX_OPERANDS)
            count = index + 1;
    }
    return count;
}

static void *copy_of(const void *array, int32_t words) {
    void *copy = malloc((size_t)words * sizeof(int32_t));
    return copy ? memcpy(copy, array, (size_t)words * sizeof(int32_t)) : NULL;
}

hadvppm_status hadvppm_make_program(program *p, const hadvppm_mechanism *m) {
    *p = (program){0};
    RETURN_ON_FAILURE(check_fields(m));
    p->mechanism = *m;
    p->mechanism.list = copy_of(m->list, m->words);
    p->mechanism.constants = copy_of(m->constants, m->constant_count);
    p->mechanism.places = copy_of(m->places, m->named_species);
    p->instructions = calloc((size_t)m->words + (size_t)m->species + 2, sizeof(instruction));
    p->parameter_rows = species_row(m->species + 2, START_ROW);
    p->work_rows = p->parameter_rows + m->parameters;
    p->constant_rows = p->work_rows + work_values(m);
    p->rows = p->constant_rows + m->constant_count;
    bool *is_set = calloc((size_t)p->rows, sizeof *is_set);
    const bool allocated = p->mechanism.list && p->mechanism.constants && p->mechanism.places &&
                           p->instructions && is_set;
    const hadvppm_status status =
        allocated ? decode_list(p, is_set)
                  : hadvppm_fail(HADVPPM_NO_MEMORY, "there is no memory for the mechanism");
    free(is_set);
    return status;
}

void hadvppm_free_program(program *p) {
    free((void *)p->mechanism.list);
    free((void *)p->mechanism.constants);
    free((void *)p->mechanism.places);
    free(p->instructions);
}
