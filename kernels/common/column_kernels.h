/* What a set of CPU kernels supplies for vertical advection and diffusion. */
#ifndef HADVPPM_COMMON_COLUMN_KERNELS_H
#define HADVPPM_COMMON_COLUMN_KERNELS_H

#include "common/columns.h"

/* Columns are numbered through a plane. A block is a run of them, and may span rows. */
enum { SMALLEST_BLOCK = 16, LARGEST_BLOCK = 128 };

typedef struct {
    const checked_grid *grid;
    const column_inputs *in;
    float *conc;
    index_range species; /* those to do now, each with its sensitivities */
} column_work;

/* Under CAMx's rules, the implicit method fails in a cell that it cannot keep positive. */
typedef struct {
    bool found;
    ptrdiff_t column;
    int32_t species, layer;
    float value;
} failed_cell;

typedef struct {
    ptrdiff_t first, end;
    /* The kernel adds to these, from the work's first species; NULL if no mass is wanted. They are
     * in and out through the top, or else deposited and nothing. */
    double (*mass)[2];
    failed_cell *failure;
} column_block;

typedef void block_kernel(void *scratch, const column_work *work, const column_block *block);

typedef struct {
    size_t (*scratch_bytes)(const checked_grid *grid); /* for one thread */
    block_kernel *advect_implicitly, *advect_by_ppm, *diffuse_vertically;
    /* Returns the layer's count of sub-steps. Given no species, it only counts. */
    int32_t (*diffuse_layer)(void *scratch, const column_work *work, int32_t layer);
} column_kernels;

/* A species is its own field 0, and its sensitivities follow. */
static inline int32_t fields_per_species(const column_work *work) {
    return 1 + work->in->sensitivities.count;
}

static inline size_t sensitivity_number(const column_work *work, int32_t species, int32_t field) {
    return (size_t)species * work->in->sensitivities.count + (field - 1);
}

static inline float *field_of(const column_work *work, int32_t species, int32_t field) {
    const size_t cells = work->grid->plane * work->grid->nz;
    if (field == 0)
        return work->conc + species * cells;
    return work->in->sensitivities.values + sensitivity_number(work, species, field) * cells;
}

static inline const float *above_of(const column_work *work, int32_t species, int32_t field) {
    const size_t plane = work->grid->plane;
    if (field == 0)
        return work->in->above + species * plane;
    return work->in->sensitivities.above + sensitivity_number(work, species, field) * plane;
}

/* Gives NULL if the species has no plane of the deposition field. */
static inline float *deposited_of(const column_work *work, int32_t species) {
    const hadvppm_deposition *deposition = &work->in->deposition;
    if (!deposition->field || deposition->plane[species] < 0)
        return NULL;
    return deposition->field + deposition->plane[species] * work->grid->plane;
}

/* Each column's failures must come in the order of species and layer. */
static inline void keep_first_failure(failed_cell *first, failed_cell cell) {
    if (cell.found && (!first->found || cell.column < first->column))
        *first = cell;
}

#endif
