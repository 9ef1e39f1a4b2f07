/* What it costs to hand a step to a GPU in smaller pieces. */
#ifndef BENCH_PIECES_H
#define BENCH_PIECES_H

#include "trial.h"

/* Reports the table, and says whether the bits matched. on_cpu is the CPU's time for the step. */
bool compare_pieces(trial *t, hadvppm_options options, double on_cpu);

#endif
