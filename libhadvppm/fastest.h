#ifndef HADVPPM_FASTEST_H
#define HADVPPM_FASTEST_H

#include "solver.h"

/* Makes the solver's chosen GPU compete with its spare CPU. Both must be open. */
hadvppm_status hadvppm_begin_race(hadvppm_solver *solver);

#endif
