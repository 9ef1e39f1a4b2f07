/* The command line that the benchmarks share. */
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include "standard_case.h"

typedef enum { BACKENDS, SUITE, SIZES, TRANSFERS } benchmark;

typedef struct {
    benchmark which;
    const char *backend, *file; /* NULL if not given */
    int32_t threads;            /* 0 if not given */
    case_size size;
    bool json;
} arguments;

/* Dies at a bad one, and exits after answering --help or --version. */
arguments parse_arguments(int count, char **words, const char *usage);

#endif
