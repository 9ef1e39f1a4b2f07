/* A short cut through constant runs: cells in a row in which no line of a block changes its value.
 * kernels_tmpl.c compiles it for each instruction set.
 *
 * Two equal neighbours have no slope, so the face between them has their value, and the limiter
 * flattens both. The rule for a line's ends gives the same. So the sweep can stop three cells into
 * a run as if the line ended there, and begin again three cells before the run ends. */
#ifndef HADVPPM_CPU_HORIZONTAL_CONSTANT_RUNS_H
#define HADVPPM_CPU_HORIZONTAL_CONSTANT_RUNS_H

#include "cpu/horizontal/pipeline.h"

/* A shorter run would not pay for stopping the pipeline. */
enum { SHORTEST_RUN = 12, RUN_CELLS_SWEPT = END_FACES + 1 };

/* Such a block need not even be opened, but the one before the last always must be. The last one's
 * old values are in its buffer, since its neighbour has already changed the lines that they share.
 */
KERNEL_INLINE bool is_all_zero(const block_shape *shape, int32_t block, float *plane,
                               lanes *const buffers[2]) {
    if (shape->blocks == 1 || block == shape->blocks - 2)
        return false;
    const block_view memory =
        block == shape->blocks - 1 ? view_of(buffers[1]) : memory_of(shape, block, plane);
    for (ptrdiff_t i = 0; i < shape->cells; i++)
        if (!lanes_same(cell_at(memory, i), lanes_of(0)))
            return false;
    return true;
}

/* Finds the next run among the inner cells from `from` on. If there is none, its end is 0. */
KERNEL_INLINE index_range next_constant_run(const segment *s, int32_t from) {
    enum { HALF = SHORTEST_RUN / 2 };
    const int32_t limit = s->cells - 1;
    for (int32_t probe = from; probe + HALF < limit; probe += HALF) {
        const lanes value = cell_at(s->c, probe);
        if (!lanes_same(value, cell_at(s->c, probe + HALF)))
            continue;
        index_range run = {probe, probe + 1};
        while (run.end < limit && lanes_same(value, cell_at(s->c, run.end)))
            run.end++;
        while (run.first > from && lanes_same(value, cell_at(s->c, run.first - 1)))
            run.first--;
        if (run.end - run.first >= SHORTEST_RUN)
            return run;
    }
    return (index_range){0, 0};
}

/* Updates the cells between two segments. Only zero is sure to stay as it is. */
KERNEL_INLINE void cross_constant_run(const segment *s, index_range run) {
    const ptrdiff_t first = run.first + END_FACES, end = run.end - END_FACES;
    const lanes value = cell_at(s->c, first);
    if (!s->fluxes && lanes_same(value, lanes_of(0)))
        return;
    lanes transport = transport_of(s, first - 1, value);
    for (ptrdiff_t i = first; i < end; i++)
        transport = finish_cell(s, i, transport, value);
}

KERNEL_INLINE segment part_of(const segment *s, int32_t first, int32_t end) {
    return (segment){view_from(s->c, first), s->g + first, end - first,
                     s->fluxes ? s->fluxes + first : NULL, view_from(s->upcoming, first)};
}

/* A run is crossed after the segment that follows it, whose sweep reads its old values. */
KERNEL_INLINE end_transports sweep_between_constant_runs(products how, const segment *s) {
    end_transports ends = {0};
    index_range behind = {0, 0};
    do {
        const index_range ahead = next_constant_run(s, behind.end ? behind.end : 1);
        const segment part = part_of(s, behind.end ? behind.end - RUN_CELLS_SWEPT : 0,
                                     ahead.end ? ahead.first + RUN_CELLS_SWEPT : s->cells);
        const end_transports swept = sweep_segment(how, &part);
        ends.last = swept.last;
        if (behind.end)
            cross_constant_run(s, behind);
        else
            ends.first = swept.first;
        behind = ahead;
    } while (behind.end);
    return ends;
}

#endif
