/* The benchmarks of hadvppm-bench. Each says whether all the bits matched. */
#ifndef BENCH_BENCHMARKS_H
#define BENCH_BENCHMARKS_H

#include "arguments.h"

/* One step on each back end. */
bool compare_backends(const hadvppm_step_file *step, const arguments *given);
/* The CPU cases, each against the machine's limits. */
bool run_suite(const arguments *given);
/* What the link to a GPU costs. */
bool measure_transfers(const hadvppm_step_file *step, const arguments *given);

/* Begins the report with the case's description. */
void describe_case(const hadvppm_step_file *step, const arguments *given);

static const char *const VECTOR_BACKENDS[] = {"neon", "sse2", "avx2", "avx512"};
static const char *const GPU_BACKENDS[] = {"cuda", "hip"};

#endif
