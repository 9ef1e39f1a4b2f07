/* Seeded random steps, with the results that `scalar` gives for them. */
#ifndef TESTS_CASES_H
#define TESTS_CASES_H

#include "check.h"
#include "steps.h"

typedef struct {
    int32_t nx, ny, nz, species, halo[4];
    int32_t most_substeps; /* the layers take this many, one fewer, and so on; 0 means 2 */
    int32_t mass_map_power;
    bool tiny, flush; /* tiny: values reach into the subnormal range */
    uint64_t seed;
    int32_t order, periodic[2];
    bool general_rules; /* and not CAMx's, which accept more of these random flows */
    bool constant_runs; /* much of a plane is zero, or one value, or the same along each line */
} recipe;

#define SMALL_CASE ((recipe){.nx = 21, .ny = 13, .nz = 2, .species = 3, .mass_map_power = 2})
/* Enough work for five threads. A small case runs on one, whatever is asked for. */
#define THREADED_CASE ((recipe){.nx = 45, .ny = 37, .nz = 7, .species = 5, .most_substeps = 3})

typedef struct {
    hadvppm_step_file step; /* points at the arrays below */
    int32_t *substeps;
    float *dx, *map_scale, *depth, *u, *v, *conc, *result;
    double *mass;
} test_case;

/* In [0, 1). */
float random_fraction(uint64_t *state);
void *allocate(size_t count, size_t size);
float *copy_of(const float *values, size_t count);

test_case make_case(recipe how);
/* After changing the inputs. */
void solve_case(test_case *made);
/* For a case without halos. */
void spoil_unread_values(test_case *c, float rubbish);
void free_case(test_case *made);

hadvppm_solver *open_with(const hadvppm_step_file *step, hadvppm_options options);
hadvppm_solver *open_tested(const hadvppm_step_file *step, int32_t threads);

/* Of the first species. */
double true_mass(const hadvppm_step_file *step, const float *conc);

void check_results(const hadvppm_step_file *step, const float *conc, const double *mass);
/* Puts the step's values into conc, steps them in the step's subnormal mode, and checks them. */
void check_step_in(float *conc, hadvppm_solver *solver, const hadvppm_step_file *step);
void check_step(hadvppm_solver *solver, const hadvppm_step_file *step);
/* The same with a solver of its own. */
void check_alone(const hadvppm_step_file *step, int32_t threads);

#endif
