/* The back ends that a benchmark compares. */
#ifndef BENCH_BACKEND_LIST_H
#define BENCH_BACKEND_LIST_H

#include "arguments.h"

typedef struct {
    const char *asked; /* the name to open it by */
    int32_t threads;
    char backend[24], device[256];
    bool on_gpu;
} backend_entry;

enum { MOST_BACKENDS = 8 };

typedef struct {
    backend_entry each[MOST_BACKENDS]; /* scalar first */
    size_t count;
} backend_list;

/* Lists scalar and the back end given, or else each instruction set present. */
backend_list list_cpu_backends(const hadvppm_step_file *step, const arguments *given);
/* With no back end given, it adds the widest vectors on all threads, and each vendor's GPU. */
backend_list list_backends(const hadvppm_step_file *step, const arguments *given);
/* As list_backends, but the widest vectors come before a GPU that is given. */
backend_list list_with_cpu_baseline(const hadvppm_step_file *step, const arguments *given);

/* Opens the GPU given, or else the first present. Dies with the reasons if there is none. */
hadvppm_solver *open_gpu(const hadvppm_step_file *step, const arguments *given);

hadvppm_solver *open_solver(const hadvppm_step_file *step, hadvppm_options options);
hadvppm_solver *open_entry(const hadvppm_step_file *step, const backend_entry *which);
void close_solver(hadvppm_solver *solver);

/* Reports why auto last passed over a GPU, or what fastest last measured. */
void report_backend_reason(void);

#endif
