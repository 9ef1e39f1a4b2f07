/* A block of columns as vectors. Loops run over the layers outside and the vectors inside, so that
 * the divisions of different vectors overlap.
 * kernels_tmpl.c compiles it for each instruction set. */
#ifndef HADVPPM_CPU_COLUMNS_BLOCK_H
#define HADVPPM_CPU_COLUMNS_BLOCK_H

#include "common/column_kernels.h"
#include "cpu/arena.h"
#include "lanes/vectors.h"

enum { VECTORS = LARGEST_BLOCK / WIDTH };
_Static_assert((int)WIDTH <= (int)SMALLEST_BLOCK, "a vector must fit into any block");

/* Tallies may need doubles, so they are written for one column, and the compiler widens them. */
typedef union {
    lanes vector[VECTORS];
    float column[LARGEST_BLOCK];
} block_values;

/* This holds only the vectors that have a changed column, with those of most sub-steps first. A
 * block's last vector overlaps the one before, and its repeated lanes count as not changed. Such
 * lanes compute with whatever they hold, and the result is dropped. */
typedef struct {
    int_lanes changed[VECTORS], tallied[VECTORS];
    lanes substeps[VECTORS];
    block_values dx;
    ptrdiff_t plane, layers, first, end;
    ptrdiff_t at[VECTORS];
    int32_t most_substeps[VECTORS];
    int count;
    bool camx_rules;
} vector_block;

KERNEL_INLINE lanes load(const float *from) { return lanes_load(from, WIDTH); }

KERNEL_INLINE void store_where(int_lanes mask, float *to, lanes x) {
    lanes_store(to, where(mask, x, load(to)), WIDTH);
}

/* This fetches into the second-level cache, since a processor does not foresee so many short runs
 * by itself. */
KERNEL_INLINE void fetch_ahead(const float *from) { __builtin_prefetch(from, 0, 2); }

KERNEL_INLINE void fetch_block(const vector_block *s, const float *plane) {
    for (ptrdiff_t at = s->first; at < s->end; at += CACHE_LINE_FLOATS)
        fetch_ahead(plane + at);
    fetch_ahead(plane + s->end - 1);
}

static int32_t most_substeps_among(const float *substeps, ptrdiff_t first, ptrdiff_t end) {
    float most = 0;
    for (ptrdiff_t at = first; at < end; at++)
        most = substeps[at] > most ? substeps[at] : most;
    return (int32_t)most;
}

/* Says whether it has a column to change. */
static bool open_block(vector_block *s, const column_work *work, const column_block *block) {
    const checked_grid *grid = work->grid;
    s->count = 0;
    s->camx_rules = grid->camx_rules;
    s->plane = (ptrdiff_t)grid->plane;
    s->layers = grid->nz;
    s->first = block->first;
    s->end = block->end;
    for (ptrdiff_t first = block->first; first < block->end; first += WIDTH) {
        const ptrdiff_t end = first + WIDTH < block->end ? first + WIDTH : block->end;
        const int32_t most = most_substeps_among(work->in->substeps, first, end);
        if (most == 0)
            continue;
        int v = s->count++;
        for (; v > 0 && s->most_substeps[v - 1] < most; v--) {
            s->at[v] = s->at[v - 1];
            s->most_substeps[v] = s->most_substeps[v - 1];
        }
        s->at[v] = first;
        s->most_substeps[v] = most;
    }
    for (int v = 0; v < s->count; v++) {
        const ptrdiff_t repeated =
            s->at[v] + WIDTH > block->end ? s->at[v] + WIDTH - block->end : 0;
        const ptrdiff_t at = s->at[v] -= repeated;
        int_lanes roles;
        memcpy(&roles, work->in->roles + at, sizeof roles);
        roles &= ~lanes_below(repeated);
        s->changed[v] = (roles & CHANGED) != 0;
        s->tallied[v] = (roles & TALLIED) != 0;
        s->substeps[v] = only(s->changed[v], load(work->in->substeps + at));
        for (ptrdiff_t lane = 0, row = at / grid->nx; lane < WIDTH; lane++) {
            row += at + lane == (row + 1) * grid->nx;
            s->dx.column[(ptrdiff_t)v * WIDTH + lane] = grid->dx[row];
        }
    }
    return s->count > 0;
}

typedef struct {
    int32_t species, field;
} field_index;

/* Gives the field that is done next, or the same one at the end. */
KERNEL_INLINE field_index index_after(const column_work *work, int32_t species, int32_t field) {
    if (field + 1 < fields_per_species(work))
        return (field_index){species, field + 1};
    return species + 1 < work->species.end ? (field_index){species + 1, 0}
                                           : (field_index){species, field};
}

KERNEL_INLINE const float *next_field(const column_work *work, int32_t species, int32_t field) {
    const field_index next = index_after(work, species, field);
    return field_of(work, next.species, next.field);
}

static double sum_of_tallied(const vector_block *s, block_values *terms) {
    double sums[WIDTH] = {0};
    for (ptrdiff_t v = 0; v < s->count; v++) {
        terms->vector[v] = only(s->tallied[v], terms->vector[v]);
        for (int lane = 0; lane < WIDTH; lane++)
            sums[lane] += terms->column[v * WIDTH + lane];
    }
    for (int half = WIDTH / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            sums[lane] += sums[lane + half];
    return sums[0];
}

#endif
