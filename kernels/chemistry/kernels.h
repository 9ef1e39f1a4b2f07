/* What the chemistry kernels are given. Each thread runs one, until no cell is left. */
#ifndef HADVPPM_CHEMISTRY_KERNELS_H
#define HADVPPM_CHEMISTRY_KERNELS_H

#include "hadvppm_chemistry.h"

#include <stdatomic.h>

/* CAMx 6.50 and 7.10 turn a change over its tolerance into an integer, which overflows past 2^31.
 * What follows depends on the processor, so a cell whose changes add up to this is given up. */
#define VAST_CHANGE 2e9f

/* A row holds one quantity for all lanes. The rows are, in order: the step's length; each
 * species' start, last guess and next guess; the parameters; the work values; the constants. */
enum {
    STEP_ROW = 0,
    SPECIES_ROWS = 1,
    ROWS_PER_SPECIES = 3,
    START_ROW = 0,
    LAST_ROW = 1,
    NEXT_ROW = 2
};
enum { MOST_LANES = 80, END_OF_LIST = 0 };

/* Operands are rows, but for a leading constant, which is its index. */
typedef struct {
    uint16_t code, operand[4];
} instruction;

typedef struct {
    hadvppm_mechanism mechanism; /* with its own copies of the arrays */
    instruction *instructions;
    int32_t parameter_rows, work_rows, constant_rows, rows; /* the first of each, and the count */
} program;

typedef struct {
    const program *program;
    hadvppm_cells cells;
    _Atomic int64_t next_cell;
} chemistry_job;

/* scratch is aligned to 64 bytes, and holds MOST_LANES floats for each row. */
typedef void chemistry_kernel(chemistry_job *job, float *scratch);
chemistry_kernel hadvppm_chemistry_scalar, hadvppm_chemistry_sse2, hadvppm_chemistry_avx2,
    hadvppm_chemistry_avx512, hadvppm_chemistry_neon;

/* Checks a mechanism, and turns its operands into rows. Free the program even if this fails. */
hadvppm_status hadvppm_make_program(program *p, const hadvppm_mechanism *mechanism);
void hadvppm_free_program(program *p);

#endif
