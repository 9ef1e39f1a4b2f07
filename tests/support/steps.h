/* The tests keep a step's inputs and results in the struct of a step file. */
#ifndef TESTS_STEPS_H
#define TESTS_STEPS_H

#include <hadvppm.h>

#include <math.h>
#include <stdbool.h>

enum { MASSES = 8 }; /* for each species */

size_t field_cells(const hadvppm_step_file *step);
size_t conc_cells(const hadvppm_step_file *step);

hadvppm_grid grid_of(const hadvppm_step_file *step);
hadvppm_flow flow_of(const hadvppm_step_file *step);
hadvppm_options options_of(const hadvppm_step_file *step, const char *backend, int32_t threads);

/* For this thread. */
void flush_subnormals(bool flush);

/* The sign of a zero and the bits of a NaN are not specified. Call it with subnormals kept. */
size_t count_differences(const float *a, const float *b, size_t count);
bool masses_agree(const double *a, const double *b, size_t species);

#endif
