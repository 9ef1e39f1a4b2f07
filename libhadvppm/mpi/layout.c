#include "layout.h"

#include "common/reach.h"
#include "common/sized.h"

static const char *const LINES[AXES] = {"columns", "rows"};

static int32_t halo_width(const hadvppm_mpi_block *block) { return halo_for(block->max_substeps); }

hadvppm_status hadvppm_mpi_read_block(hadvppm_mpi_block *ours, const hadvppm_mpi_block *block) {
    REQUIRE_POINTER(block);
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_mpi_block, map_scale, ours, block));
    if (ours->domain_nx < 4 || ours->domain_ny < 4)
        return BAD_ARGUMENT("the domain has %d x %d cells; it needs at least 4 in x and in y",
                            ours->domain_nx, ours->domain_ny);
    if (ours->max_substeps < 1 || ours->max_substeps > HADVPPM_MAX_SUBSTEPS)
        return BAD_ARGUMENT("max_substeps is %d; use 1 to %d", ours->max_substeps,
                            HADVPPM_MAX_SUBSTEPS);
    for (int axis = 0; axis < AXES; axis++)
        if (ours->periodic[axis] != 0 && ours->periodic[axis] != 1)
            return BAD_ARGUMENT("periodic[%d] is %d; use 0 or 1", axis, ours->periodic[axis]);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_mpi_check_place(const hadvppm_mpi_block *block) {
    const int32_t domain[] = {block->domain_nx, block->domain_ny}, cells[] = {block->nx, block->ny};
    for (int axis = 0; axis < AXES; axis++) {
        const int32_t first = block->origin[axis];
        if (first < 0 || cells[axis] < 1 || cells[axis] > domain[axis] - first)
            return BAD_ARGUMENT("a block of %d %s from %d does not lie in the domain's %d",
                                cells[axis], LINES[axis], first, domain[axis]);
        if (cells[axis] < domain[axis] && cells[axis] < halo_width(block))
            return BAD_ARGUMENT("the block has %d %s; with max_substeps = %d it needs at least %d, "
                                "to fill its neighbour's halo",
                                cells[axis], LINES[axis], block->max_substeps, halo_width(block));
    }
    return HADVPPM_OK;
}

typedef enum { LEVEL, APART, ASKEW } relation;

static int32_t end_of(rectangle r, int axis) { return r.first[axis] + r.cells[axis]; }

static relation relate(rectangle own, rectangle other, int axis) {
    if (other.first[axis] == own.first[axis] && other.cells[axis] == own.cells[axis])
        return LEVEL;
    return end_of(other, axis) <= own.first[axis] || other.first[axis] >= end_of(own, axis) ? APART
                                                                                            : ASKEW;
}

/* -1, 0 or 1 */
static int offset_of(int direction, int axis) {
    return (axis == X ? direction % 3 : direction / 3) - 1;
}

static bool wraps_across_ranks(const layout *place, int axis) {
    return place->periodic[axis] && !wraps_itself(place, axis);
}

/* Whether a line of cells begins where another ends, and the two exchange halos there. */
static bool follows(const layout *place, int axis, int32_t first, int32_t end) {
    return first == (wraps_across_ranks(place, axis) ? end % place->domain[axis] : end);
}

static bool lies_in(const layout *place, int direction, rectangle own, rectangle other) {
    for (int axis = 0; axis < AXES; axis++) {
        const int offset = offset_of(direction, axis);
        if (!(offset < 0   ? follows(place, axis, own.first[axis], end_of(other, axis))
              : offset > 0 ? follows(place, axis, other.first[axis], end_of(own, axis))
                           : other.first[axis] == own.first[axis]))
            return false;
    }
    return true;
}

static neighbour neighbour_in(int direction, rectangle own, int32_t halo, int rank) {
    neighbour next = {.rank = rank, .direction = direction};
    for (int axis = 0; axis < AXES; axis++) {
        const bool level = offset_of(direction, axis) == 0, after = offset_of(direction, axis) > 0;
        next.sent.cells[axis] = next.received.cells[axis] = level ? own.cells[axis] : halo;
        next.sent.first[axis] = after ? own.cells[axis] - halo : 0;
        next.received.first[axis] = own.first[axis] + (level ? 0 : after ? own.cells[axis] : -halo);
    }
    return next;
}

hadvppm_status hadvppm_mpi_check_arrangement(const rectangle *blocks, int ranks, int rank) {
    for (int other = 0; other < ranks; other++) {
        const relation in_x = relate(blocks[rank], blocks[other], X);
        const relation in_y = relate(blocks[rank], blocks[other], Y);
        if (in_x == ASKEW || in_y == ASKEW)
            return BAD_ARGUMENT("its block shares only some of its %s with rank %d's; blocks must "
                                "line up in rows and columns, and have no halos",
                                LINES[in_x == ASKEW ? X : Y], other);
        if (in_x == LEVEL && in_y == LEVEL && other != rank)
            return BAD_ARGUMENT("its block is the same as rank %d's", other);
    }
    return HADVPPM_OK;
}

static hadvppm_status check_cover(const int32_t domain[AXES], const rectangle *blocks, int ranks) {
    uint64_t covered = 0;
    for (int rank = 0; rank < ranks; rank++)
        covered += area(blocks[rank]);
    if (covered != (uint64_t)domain[X] * (uint64_t)domain[Y])
        return BAD_ARGUMENT("the blocks cover only %llu of the domain's %d x %d cells; the "
                            "boundary ring must be in them too",
                            (unsigned long long)covered, domain[X], domain[Y]);
    return HADVPPM_OK;
}

hadvppm_status hadvppm_mpi_lay_out(layout *made, const hadvppm_mpi_block *block,
                                   const rectangle *blocks, int ranks, int rank) {
    const rectangle own = blocks[rank];
    const int32_t halo = halo_width(block);
    *made = (layout){.domain = {block->domain_nx, block->domain_ny},
                     .periodic = {block->periodic[X], block->periodic[Y]},
                     .own = own};
    RETURN_ON_FAILURE(check_cover(made->domain, blocks, ranks));
    for (int axis = 0; axis < AXES; axis++) {
        const bool wraps = wraps_across_ranks(made, axis);
        const int32_t low = wraps || own.first[axis] > 0 ? halo : 0;
        const int32_t high = wraps || end_of(own, axis) < made->domain[axis] ? halo : 0;
        made->own.first[axis] = low;
        made->padded.first[axis] = own.first[axis] - low;
        made->padded.cells[axis] = low + own.cells[axis] + high;
    }
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int other = 0; other < ranks; other++)
            if (other != rank && lies_in(made, direction, own, blocks[other]))
                made->neighbours[made->neighbour_count++] =
                    neighbour_in(direction, made->own, halo, other);
    return HADVPPM_OK;
}

/* The cells that the busiest rank computes, along one axis. 0 if the parts would be too thin. */
static int64_t padded_length(int32_t cells, int32_t parts, int32_t halo, bool periodic) {
    if (parts > 1 && cells / parts < halo)
        return 0;
    const int halos = parts == 1 ? 0 : parts == 2 && !periodic ? 1 : 2;
    return ((int64_t)cells + parts - 1) / parts + (int64_t)halo * halos;
}

static void take_part(int32_t cells, int32_t parts, int32_t part, int32_t *first, int32_t *count) {
    *first = (int32_t)((int64_t)cells * part / parts);
    *count = (int32_t)((int64_t)cells * (part + 1) / parts) - *first;
}

hadvppm_status hadvppm_mpi_split(hadvppm_mpi_block *block, int32_t ranks, int32_t rank) {
    hadvppm_mpi_block b;
    RETURN_ON_FAILURE(hadvppm_mpi_read_block(&b, block));
    if (rank < 0 || rank >= ranks)
        return BAD_ARGUMENT("rank is %d, which is not one of %d ranks", rank, ranks);
    const int32_t halo = halo_width(&b);
    int32_t best_across = 0;
    int64_t least_work = INT64_MAX;
    for (int32_t across = 1; across <= ranks && across <= b.domain_nx / 4; across++) {
        const int64_t work = padded_length(b.domain_nx, across, halo, b.periodic[X]) *
                             padded_length(b.domain_ny, ranks / across, halo, b.periodic[Y]);
        if (ranks % across == 0 && work > 0 && work < least_work) {
            least_work = work;
            best_across = across;
        }
    }
    if (!best_across)
        return BAD_ARGUMENT("%d x %d cells do not split into %d blocks at least %d cells wide; use "
                            "another number of ranks, or a smaller max_substeps",
                            b.domain_nx, b.domain_ny, ranks, halo);
    take_part(b.domain_nx, best_across, rank % best_across, &block->origin[X], &block->nx);
    take_part(b.domain_ny, ranks / best_across, rank / best_across, &block->origin[Y], &block->ny);
    return HADVPPM_OK;
}
