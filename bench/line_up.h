/* The back ends that a benchmark compares. */
#ifndef BENCH_LINE_UP_H
#define BENCH_LINE_UP_H

#include "arguments.h"

typedef struct {
    const char *asked; /* the name to open it by */
    int32_t threads;
    char backend[24], device[256];
    bool on_gpu;
} contender;

enum { MOST_CONTENDERS = 8 };

typedef struct {
    contender each[MOST_CONTENDERS]; /* scalar first */
    size_t count;
} line_up;

/* scalar and the back end given, or else each instruction set present. */
line_up cpu_line_up(const hadvppm_step_file *step, const arguments *given);
/* With no back end given, also the widest vectors on all threads, and each vendor's GPU. */
line_up whole_line_up(const hadvppm_step_file *step, const arguments *given);
/* As whole_line_up, but a GPU that is given also has the widest vectors to race, before it. */
line_up line_up_with_rival(const hadvppm_step_file *step, const arguments *given);

/* The GPU given, or else the first present. Dies with the reasons if there is none. */
hadvppm_solver *open_gpu(const hadvppm_step_file *step, const arguments *given);

hadvppm_solver *open_solver(const hadvppm_step_file *step, hadvppm_options options);
hadvppm_solver *open_contender(const hadvppm_step_file *step, const contender *which);
void close_solver(hadvppm_solver *solver);

/* Of the last solver closed that had one: why auto passed over a GPU, or what fastest measured. */
void report_backend_reason(void);

#endif
