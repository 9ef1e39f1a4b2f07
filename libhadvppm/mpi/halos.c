#include "halos.h"

#include <string.h>

/* Equal rectangles in consecutive planes. */
typedef struct {
    size_t offset, row, plane;
} window;

static window window_on(rectangle part, rectangle whole) {
    const size_t row = (size_t)whole.cells[X];
    return (window){(size_t)part.first[Y] * row + (size_t)part.first[X], row, area(whole)};
}

static window packed(rectangle part) { return (window){0, (size_t)part.cells[X], area(part)}; }

static void copy_planes(float *to, window into, const float *from, window out_of, rectangle shape,
                        size_t planes) {
    size_t rows = (size_t)shape.cells[Y], run = (size_t)shape.cells[X];
    if (run == into.row && run == out_of.row) {
        run *= rows;
        rows = 1;
    }
    for (size_t k = 0; k < planes; k++)
        for (size_t j = 0; j < rows; j++)
            memcpy(to + into.offset + k * into.plane + j * into.row,
                   from + out_of.offset + k * out_of.plane + j * out_of.row, run * sizeof *to);
}

void hadvppm_mpi_send(exchange *halos, team *ranks, const layout *place, block_arrays sent) {
    halos->sent = sent;
    size_t offset = 0;
    for (size_t n = 0; n < (size_t)place->neighbour_count; n++) {
        const neighbour *next = &place->neighbours[n];
        const size_t each = area(next->sent) * sent.planes_each, values = each * sent.count;
        float *outgoing = halos->outgoing + offset;
        halos->requests[2 * n] = halos->requests[2 * n + 1] = MPI_REQUEST_NULL;
        /* The tag is the way that a message travels. Those with one tag keep their order. */
        note_mpi(ranks, MPI_Irecv(halos->incoming + offset, (int)values, MPI_FLOAT, next->rank,
                                  opposite(next->direction), ranks->comm, &halos->requests[2 * n]));
        rectangle edge = next->sent;
        for (int axis = 0; sent.are_padded && axis < AXES; axis++)
            edge.first[axis] += place->own.first[axis];
        for (size_t a = 0; a < sent.count; a++)
            copy_planes(outgoing + a * each, packed(next->sent), sent.arrays[a],
                        window_on(edge, sent.are_padded ? place->padded : place->own), edge,
                        sent.planes_each);
        note_mpi(ranks, MPI_Isend(outgoing, (int)values, MPI_FLOAT, next->rank, next->direction,
                                  ranks->comm, &halos->requests[2 * n + 1]));
        offset += values;
    }
}

void hadvppm_mpi_pad_block(const exchange *halos, const layout *place, float *padded) {
    const block_arrays *sent = &halos->sent;
    for (size_t a = 0; !sent->are_padded && a < sent->count; a++)
        copy_planes(padded + a * sent->planes_each * area(place->padded),
                    window_on(place->own, place->padded), sent->arrays[a], packed(place->own),
                    place->own, sent->planes_each);
}

void hadvppm_mpi_await(exchange *halos, team *ranks, const layout *place) {
    MPI_Status ignored[2 * MOST_NEIGHBOURS];
    note_mpi(ranks, MPI_Waitall(2 * place->neighbour_count, halos->requests, ignored));
}

void hadvppm_mpi_make_progress(exchange *halos, team *ranks, const layout *place) {
    MPI_Status ignored[2 * MOST_NEIGHBOURS];
    int done;
    note_mpi(ranks, MPI_Testall(2 * place->neighbour_count, halos->requests, &done, ignored));
}

void hadvppm_mpi_pad_halos(const exchange *halos, const layout *place, float *padded) {
    const size_t planes = halos->sent.count * halos->sent.planes_each;
    const float *incoming = halos->incoming;
    for (int n = 0; n < place->neighbour_count; n++) {
        const rectangle part = place->neighbours[n].received;
        copy_planes(padded, window_on(part, place->padded), incoming, packed(part), part, planes);
        incoming += area(part) * planes;
    }
}

void hadvppm_mpi_unpad(const layout *place, const float *padded, float *block, size_t planes) {
    copy_planes(block, packed(place->own), padded, window_on(place->own, place->padded), place->own,
                planes);
}

/* The index in the padded block of the ring's line at one end of an axis, or -1. */
static int32_t ring_line(const layout *place, int axis, int end) {
    const int32_t line = (end ? place->domain[axis] - 1 : 0) - place->padded.first[axis];
    return !place->periodic[axis] && line >= 0 && line < place->padded.cells[axis] ? line : -1;
}

static void fill(const layout *place, float *padded, size_t planes, rectangle part, float value) {
    if (part.first[X] < 0 || part.first[Y] < 0)
        return;
    const window in = window_on(part, place->padded);
    for (size_t k = 0; k < planes; k++)
        for (size_t j = 0; j < (size_t)part.cells[Y]; j++)
            for (size_t i = 0; i < (size_t)part.cells[X]; i++)
                padded[in.offset + k * in.plane + j * in.row + i] = value;
}

void hadvppm_mpi_zero_ring_wind(const layout *place, int axis, float *wind, size_t planes) {
    const int across = axis == X ? Y : X;
    for (int end = 0; end < 2; end++) {
        rectangle line = {{0, 0}, {place->padded.cells[X], place->padded.cells[Y]}};
        line.first[across] = ring_line(place, across, end);
        line.cells[across] = 1;
        fill(place, wind, planes, line, 0);
    }
}

void hadvppm_mpi_fill_corners(const layout *place, float *padded, size_t planes) {
    for (int corner = 0; corner < 4; corner++) {
        const int32_t i = ring_line(place, X, corner % 2), j = ring_line(place, Y, corner / 2);
        fill(place, padded, planes, (rectangle){{i, j}, {1, 1}}, 1);
    }
}
