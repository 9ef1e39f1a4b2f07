/* A short cut through flat stretches, in which no line of a strip changes its value.
 *
 * Two equal neighbours have no slope, so the face between them has their value, and the limiter
 * flattens both. The rule for a line's ends gives the same. So the walk can stop three cells into a
 * flat stretch as if the line ended there, and begin again three cells before the stretch ends. */
#ifndef HADVPPM_CPU_FLATS_H
#define HADVPPM_CPU_FLATS_H

#include "cpu/walk.h"

/* A shorter flat would not pay for stopping the walk. */
enum { SHORTEST_FLAT = 12, FLAT_CELLS_WALKED = END_FACES + 1 };

/* Such a strip need not even be opened, but the one before the last always must be. */
KERNEL_INLINE bool is_all_zero(const strip_shape *shape, int32_t strip, float *plane) {
    if (shape->strips == 1 || strip == shape->strips - 2)
        return false;
    const strip_view memory = memory_of(shape, strip, plane);
    for (ptrdiff_t i = 0; i < shape->cells; i++)
        if (!lanes_same(cell_at(memory, i), lanes_of(0)))
            return false;
    return true;
}

/* The next flat among the inner cells from `from` on. If there is none, its end is 0. */
KERNEL_INLINE index_range next_flat(const stretch *s, int32_t from) {
    enum { HALF = SHORTEST_FLAT / 2 };
    const int32_t limit = s->cells - 1;
    for (int32_t probe = from; probe + HALF < limit; probe += HALF) {
        const lanes value = cell_at(s->c, probe);
        if (!lanes_same(value, cell_at(s->c, probe + HALF)))
            continue;
        index_range flat = {probe, probe + 1};
        while (flat.end < limit && lanes_same(value, cell_at(s->c, flat.end)))
            flat.end++;
        while (flat.first > from && lanes_same(value, cell_at(s->c, flat.first - 1)))
            flat.first--;
        if (flat.end - flat.first >= SHORTEST_FLAT)
            return flat;
    }
    return (index_range){0, 0};
}

/* The cells that the walks on either side leave. Only zero is sure to stay as it is. */
KERNEL_INLINE void cross_flat(const stretch *s, index_range flat) {
    const ptrdiff_t first = flat.first + END_FACES, end = flat.end - END_FACES;
    const lanes value = cell_at(s->c, first);
    if (!s->fluxes && lanes_same(value, lanes_of(0)))
        return;
    lanes transport = transport_of(s, first - 1, value);
    for (ptrdiff_t i = first; i < end; i++)
        transport = finish_cell(s, i, transport, value);
}

KERNEL_INLINE stretch part_of(const stretch *s, int32_t first, int32_t end) {
    return (stretch){view_from(s->c, first), s->g + first, end - first,
                     s->fluxes ? s->fluxes + first : NULL, view_from(s->upcoming, first)};
}

/* A flat is crossed after the walk that follows it, which reads its old values. */
KERNEL_INLINE end_transports walk_between_flats(products how, const stretch *s) {
    end_transports ends = {0};
    index_range behind = {0, 0};
    do {
        const index_range ahead = next_flat(s, behind.end ? behind.end : 1);
        const stretch part = part_of(s, behind.end ? behind.end - FLAT_CELLS_WALKED : 0,
                                     ahead.end ? ahead.first + FLAT_CELLS_WALKED : s->cells);
        const end_transports walked = walk(how, &part);
        ends.last = walked.last;
        if (behind.end)
            cross_flat(s, behind);
        else
            ends.first = walked.first;
        behind = ahead;
    } while (behind.end);
    return ends;
}

#endif
