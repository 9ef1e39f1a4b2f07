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

typedef enum { BEFORE, LEVEL, AFTER, APART, ASKEW } relation;

static relation relate(rectangle own, rectangle other, int axis) {
    const int32_t own_end = own.first[axis] + own.cells[axis];
    const int32_t other_end = other.first[axis] + other.cells[axis];
    if (other.first[axis] == own.first[axis] && other_end == own_end)
        return LEVEL;
    if (other_end <= own.first[axis])
        return other_end == own.first[axis] ? BEFORE : APART;
    if (other.first[axis] >= own_end)
        return other.first[axis] == own_end ? AFTER : APART;
    return ASKEW;
}

static neighbour neighbour_at(const relation where[AXES], rectangle own, int32_t halo, int rank) {
    neighbour next = {.rank = rank};
    for (int axis = 0; axis < AXES; axis++) {
        const bool level = where[axis] == LEVEL, after = where[axis] == AFTER;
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
    *made = (layout){.domain = {block->domain_nx, block->domain_ny}, .own = own};
    RETURN_ON_FAILURE(check_cover(made->domain, blocks, ranks));
    for (int axis = 0; axis < AXES; axis++) {
        const int32_t low = own.first[axis] > 0 ? halo : 0;
        const int32_t high = own.first[axis] + own.cells[axis] < made->domain[axis] ? halo : 0;
        made->own.first[axis] = low;
        made->padded.first[axis] = own.first[axis] - low;
        made->padded.cells[axis] = low + own.cells[axis] + high;
    }
    for (int other = 0; other < ranks; other++) {
        const relation where[] = {relate(own, blocks[other], X), relate(own, blocks[other], Y)};
        if (other != rank && where[X] != APART && where[Y] != APART)
            made->neighbours[made->neighbour_count++] = neighbour_at(where, made->own, halo, other);
    }
    return HADVPPM_OK;
}

/* The cells that the busiest rank computes, along one axis. 0 if the parts would be too thin. */
static int64_t padded_length(int32_t cells, int32_t parts, int32_t halo) {
    if (parts > 1 && cells / parts < halo)
        return 0;
    return ((int64_t)cells + parts - 1) / parts + (int64_t)halo * (parts > 2 ? 2 : parts - 1);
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
        const int64_t work = padded_length(b.domain_nx, across, halo) *
                             padded_length(b.domain_ny, ranks / across, halo);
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
