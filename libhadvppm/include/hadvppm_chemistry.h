/* Gas chemistry on many cells at once, by the Euler backward iterative method (EBI).
 *
 * The library knows no chemistry. A mechanism is a list of operations, which makes each species'
 * next guess from the last. docs/chemistry.md has the arithmetic. The rules at the top of hadvppm.h
 * hold here too. */
#ifndef HADVPPM_CHEMISTRY_H
#define HADVPPM_CHEMISTRY_H

#include "hadvppm.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HADVPPM_MAX_LIST_WORDS = 1000000,
    HADVPPM_MAX_GAS_SPECIES = 2000,
    HADVPPM_MAX_OPERANDS = 10000, /* constants, parameters and work values, each */
    HADVPPM_MAX_ITERATIONS = 100000,
    HADVPPM_MAX_CHEMISTRY_STEPS = 1000
};

/* An operand is one word: its kind + HADVPPM_OPERAND_KINDS * its index, from 0. */
enum {
    HADVPPM_CONSTANT = 0,
    HADVPPM_PARAMETER = 1,   /* of the cell, such as a rate constant */
    HADVPPM_STEP_LENGTH = 2, /* its index is 0 */
    HADVPPM_START = 3,       /* a named species at the start of the step */
    HADVPPM_LAST_GUESS = 4,
    HADVPPM_NEXT_GUESS = 5, /* this kind and the next are written, before they are read */
    HADVPPM_WORK = 6,
    HADVPPM_OPERAND_KINDS = 8
};

/* An operation is one of these words, and then its operands: k is a constant, and t is written.
 * The accumulator x is -0 at first, and again after STORE and EULER. Nothing is fused. */
enum {
    HADVPPM_OP_ADD = 1,         /* k a      x = x + k * a */
    HADVPPM_OP_ADD_PRODUCT = 2, /* k a b    x = x + k * a * b */
    HADVPPM_OP_MULTIPLY = 3,    /* a        x = x * a */
    HADVPPM_OP_DIVIDE = 4,      /* a        x = x / a */
    HADVPPM_OP_SQRT = 5,        /*          x = sqrt(x) */
    HADVPPM_OP_MIN = 6,         /* a        x = min(x, a), or NaN if either is */
    HADVPPM_OP_MAX = 7,         /* a        x = max(x, a), or NaN if either is */
    HADVPPM_OP_SIGN = 8,        /* a        x = copysign(x, a), or NaN if either is */
    HADVPPM_OP_SELECT = 9,      /* a b c    x = a > b ? x : c, or NaN if a or b is */
    HADVPPM_OP_STORE = 10,      /* t        t = x */
    HADVPPM_OP_PRODUCT = 11,    /* t a b    t = a * b */
    HADVPPM_OP_PRODUCT3 = 12,   /* t a b c  t = a * b * c */
    HADVPPM_OP_EULER = 13       /* t a      the next guess t, from the gain a and the loss x */
};

enum {
    HADVPPM_RATIO_TEST = 0, /* of convergence, as in CAMx 5.41 and 6.00 */
    HADVPPM_CHANGE_TEST = 1 /* as from CAMx 6.50 */
};

typedef struct {
    size_t size;
    const int32_t *list;    /* [words] */
    const float *constants; /* [constant_count] */
    /* [named_species]: each one's place among a cell's species, or -1 if the cells lack it. A
     * species whose next guess the list never writes has no gain and no loss. */
    const int32_t *places;
    int32_t words, constant_count, named_species;
    int32_t species, parameters; /* of each cell */
    int32_t test;                /* one of those above */
    int32_t iterations;          /* in one step, at most */
    int32_t reserved;
    float relative_tolerance, absolute_tolerance;
    float floor, ceiling; /* of the Euler update */
} hadvppm_mechanism;

typedef struct {
    size_t size;
    int32_t count, steps;
    const float *step_length; /* [steps] */
    const int32_t *skip;      /* [count]; a cell that is not 0 is left alone; NULL means none */
    const float *parameters;  /* [count][parameters] */
    const float *start;       /* [count][species] */
    float *result;            /* [count][steps][species] */
    float *last_guess;        /* as result: the guess from which it was made; may be NULL */
    /* [count]: over all steps. It is 0 for a cell that was skipped, did not converge or met a NaN
     * or a vast change. Such a cell's results are unspecified, and the caller must solve it. */
    int32_t *iterations;
} hadvppm_cells;

typedef struct hadvppm_chemistry hadvppm_chemistry;

/* Checks and copies the mechanism. Of the options it reads backend and threads. It runs on the
 * CPU whatever the back end. Sets *chemistry to NULL when it fails. */
HADVPPM_API hadvppm_status hadvppm_chemistry_init(hadvppm_chemistry **chemistry,
                                                  const hadvppm_mechanism *mechanism,
                                                  const hadvppm_options *options /* may be NULL */);
HADVPPM_API hadvppm_status hadvppm_chemistry_solve(hadvppm_chemistry *chemistry,
                                                   const hadvppm_cells *cells);
/* The instruction set in use, such as "avx2". */
HADVPPM_API const char *hadvppm_chemistry_backend(const hadvppm_chemistry *chemistry);
HADVPPM_API void hadvppm_chemistry_finalize(hadvppm_chemistry *chemistry /* may be NULL */);

#ifdef __cplusplus
}
#endif

#endif
