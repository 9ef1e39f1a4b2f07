/* The standard case: winds of both signs, and plumes on a wavy background, from one seeded
 * formula. The top three layers take 2, 3 and 4 sub-steps, and the rest one. */
#ifndef BENCH_STANDARD_CASE_H
#define BENCH_STANDARD_CASE_H

#include "replay.h"

typedef struct {
    int32_t nx, ny, nz, species;
} case_size;

#define STANDARD_SIZE ((case_size){145, 157, 14, 73})
enum { STANDARD_MOST_SUBSTEPS = 4 };

/* Fields of this size keep every product normal. */
#define ORDINARY_VALUES 1.0f

/* The block of the given size whose first column and row are origin. The species' magnitudes run
 * from `magnitude` down to a hundredth of it. */
hadvppm_step_file make_standard_block(case_size size, const int32_t origin[2], float magnitude);
void free_standard_case(hadvppm_step_file *step);

static inline hadvppm_step_file make_standard_case(case_size size, float magnitude) {
    return make_standard_block(size, (const int32_t[]){0, 0}, magnitude);
}

/* One inner cell of one species, through one sub-step in one direction. */
double count_cell_sweeps(const hadvppm_step_file *step);

#endif
