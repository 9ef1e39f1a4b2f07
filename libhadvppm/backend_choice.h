/* Turns a back end's name into a running back end. */
#ifndef HADVPPM_BACKEND_CHOICE_H
#define HADVPPM_BACKEND_CHOICE_H

#include "solver.h"

/* Sets the solver's settings, its chosen back end and its line solver. */
hadvppm_status hadvppm_choose_backend(hadvppm_solver *solver, const hadvppm_options *options);

hadvppm_status hadvppm_open_cpu(hadvppm_solver *solver, open_backend *cpu);

/* It is the CPU back end's that $HADVPPM_BACKEND named at the first call, or else the widest. */
line_solver *hadvppm_default_line(void);

/* For work that only the CPU does: the instruction set that is asked for, or else named by
 * $HADVPPM_BACKEND. Any other back end gives the widest. */
hadvppm_status hadvppm_choose_instruction_set(const char *asked, const char **chosen);

#endif
