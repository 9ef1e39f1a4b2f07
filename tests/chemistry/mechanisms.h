/* Invented mechanisms and cells for the chemistry tests. */
#ifndef TESTS_CHEMISTRY_MECHANISMS_H
#define TESTS_CHEMISTRY_MECHANISMS_H

#include "check.h"

#include <hadvppm_chemistry.h>

#define OPERAND(kind, index) (HADVPPM_##kind + HADVPPM_OPERAND_KINDS * (index))

/* The cells have one species that no list names, and lack the last that the lists name. */
enum { SPECIES = 9, PARAMETERS = 24, STEPS = 3, MOST_CELLS = 301, MOST_WORDS = 2000 };
enum { ONE = OPERAND(CONSTANT, 0), CONSTANTS = 8 };

typedef struct {
    float result[MOST_CELLS][STEPS][SPECIES], last_guess[MOST_CELLS][STEPS][SPECIES];
    int32_t iterations[MOST_CELLS];
} solution;

typedef struct {
    hadvppm_mechanism mechanism;
    hadvppm_cells cells;
    int32_t list[MOST_WORDS], places[SPECIES], skip[MOST_CELLS];
    float constants[CONSTANTS], step_length[STEPS];
    float parameters[MOST_CELLS][PARAMETERS], start[MOST_CELLS][SPECIES];
    solution solved;
} chemistry_case;

/* This gives the one case, with random cells and an empty list. */
chemistry_case *new_case(uint32_t seed, int32_t cells);

void append_words(chemistry_case *c, const int32_t *words, size_t count);
#define APPEND(c, operation, ...)                                                                  \
    append_words(c, (const int32_t[]){HADVPPM_OP_##operation, __VA_ARGS__},                        \
                 COUNT(((const int32_t[]){HADVPPM_OP_##operation, __VA_ARGS__})))

/* Reactions of first and second order, whose cells need few to very many iterations. */
void append_reactions(chemistry_case *c);
/* Any operations on any operands that are set. */
void append_random_operations(chemistry_case *c);

void solve_cells(chemistry_case *c, const char *backend, int32_t threads);

#endif
