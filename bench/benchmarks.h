/* The benchmarks of hadvppm-bench. Each says whether all the bits matched. */
#ifndef BENCH_BENCHMARKS_H
#define BENCH_BENCHMARKS_H

#include "arguments.h"

/* file is the step file given, or NULL for the standard case. */

/* Times one step of each stage, on each back end. */
bool compare_backends(const hadvppm_step_file *file, const arguments *given);
/* Measures what host-device transfers cost. */
bool measure_transfers(const hadvppm_step_file *file, const arguments *given);
/* Times the CPU cases, each against the machine's limits. */
bool run_suite(const arguments *given);
/* Times grids from a subdomain to a continent, and finds where a GPU overtakes the CPU. */
bool compare_sizes(const arguments *given);

/* Begins the report with the case's description. */
void describe_case(const hadvppm_step_file *step, const arguments *given);

#endif
