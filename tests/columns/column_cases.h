/* Seeded random calls of vertical advection and diffusion, and a way to make any such call. */
#ifndef TESTS_COLUMN_CASES_H
#define TESTS_COLUMN_CASES_H

#include "cases.h"

typedef enum { IMPLICIT, PPM, DIFFUSION, METHODS } method;

typedef struct {
    int32_t nx, ny, nz, species;
    method method;
    int32_t sensitivities, halo[4];
    bool tiny, flush, wide; /* tiny: values reach into the subnormal range */
    uint64_t seed;
    bool general_rules; /* and not CAMx's */
} column_recipe;

typedef struct {
    hadvppm_step_file step; /* without results */
    int32_t sensitivity_count;
    const float *sensitivities, *sensitivities_above;
    void *owned[24];
    size_t owned_count;
} column_case;

typedef struct {
    hadvppm_status status;
    float *conc, *sensitivities, *deposited;
    double *mass;
} outcome;

/* A case's arrays are its own, so a test may change them. */
static inline float *writable(const float *array) { return (float *)array; }

column_case make_columns(column_recipe how);
void free_columns(column_case *c);

hadvppm_solver *open_columns(const hadvppm_step_file *step, const char *backend, int32_t threads);

/* Copies the arrays that the call changes. */
outcome before_call(const column_case *c);
/* Makes the call in the case's subnormal mode. */
void call_into(outcome *got, hadvppm_solver *solver, const column_case *c);
outcome outcome_on(const char *backend, int32_t threads, const column_case *c);
void free_outcome(outcome *got);

/* Masses may differ by a relative tolerance. */
void check_same(const column_case *c, const outcome *a, const outcome *b, double tolerance);
void check_against_scalar(const column_case *c, int32_t threads);

#endif
