/* The standard case: winds of both signs, and plumes on a wavy background, from one seeded
 * formula. The top three layers take 2, 3 and 4 sub-steps, and the rest one. */
#ifndef BENCH_STANDARD_CASE_H
#define BENCH_STANDARD_CASE_H

#include "replay.h"

typedef struct {
    int32_t nx, ny, nz, species;
} case_size;

#define STANDARD_SIZE ((case_size){145, 157, 14, 73})
#define CONTINENTAL_SIZE ((case_size){531, 513, 14, 73})
enum { STANDARD_MOST_SUBSTEPS = 4 };

/* The species' magnitudes span a factor of a hundred. */
typedef enum {
    PLUMES,      /* every product is normal */
    TINY_PLUMES, /* the same, times 1e-18 */
    MOSTLY_FLAT, /* a patch of plumes covers a tenth of each plane, and the rest has one value */
    MOSTLY_ZERO  /* the same, and that value is zero */
} field_kind;

/* The block of the given size whose first column and row are origin. */
hadvppm_step_file make_standard_block(case_size size, const int32_t origin[2], field_kind kind);
void free_standard_case(hadvppm_step_file *step);

static inline hadvppm_step_file make_standard_case(case_size size, field_kind kind) {
    return make_standard_block(size, (const int32_t[]){0, 0}, kind);
}

/* Each turns the case into one of that stage, as CAMx 6.00 takes it. */
void add_vertical_advection(hadvppm_step_file *step);
void add_diffusion(hadvppm_step_file *step);

#endif
