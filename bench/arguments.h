/* The command line that the benchmarks share. */
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include "standard_case.h"

typedef struct {
    const char *backend, *file; /* NULL if not given */
    int32_t threads;            /* 0 if not given */
    case_size size;
    bool size_given, json, transfers, suite, help;
} arguments;

/* Dies at a bad one. */
arguments parse_arguments(int count, char **words);

#endif
