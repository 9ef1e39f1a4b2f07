/* What one core of this machine can do at best. */
#ifndef BENCH_MACHINE_LIMITS_H
#define BENCH_MACHINE_LIMITS_H

#include <stddef.h>

/* The operations in one cell-sweep of the scheme, with one parabola for each face. */
enum { OPERATIONS_PER_CELL_SWEEP = 54 };

/* Float operations per second, from independent additions and multiplications on the back end's
 * vectors. NaN for a back end that has none. */
double measure_operation_rate(const char *backend);

/* The time to read an array and write it back. */
double measure_rewrite_seconds(float *array, size_t count);

#endif
