/* The tests keep a step's inputs and results in the struct of a step file. */
#ifndef TESTS_STEPS_H
#define TESTS_STEPS_H

#include "../../bench/replay.h"

#include <math.h>

/* Compares the masses through the sides. */
static inline bool masses_agree(const double *got, const double *expected, size_t species) {
    return sums_agree(got, expected, species * MASSES);
}

#endif
