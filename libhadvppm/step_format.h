/* What a step file holds, and in which order. docs/step_files.md describes it. */
#ifndef HADVPPM_STEP_FORMAT_H
#define HADVPPM_STEP_FORMAT_H

#include "hadvppm.h"

#include <stdbool.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "step files are little-endian");

static const char MAGIC[8] = {'H', 'A', 'D', 'V', 'S', 'T', 'E', 'P'};
enum { NEWEST_VERSION = 3, ARRAYS = 24 };

typedef struct {
    char magic[sizeof MAGIC];
    int32_t version, nx, ny, nz, species, halo[4], mass_map_power, flush_to_zero, has_result;
    float dt, dy;
    /* Version 1 ends here, and means zero for the rest. */
    int32_t stage, order, periodic[2], ppm, wide_tallies, deposition_planes;
    int32_t has_skip, has_deposition, has_mass;
    /* Version 2 ends here. Its writer, and version 1's, knew only CAMx's rules. */
    int32_t camx_rules;
} header;

/* The two structs that name these alike. */
#define COPY_SETTINGS(to, from)                                                                    \
    do {                                                                                           \
        (to)->nx = (from)->nx, (to)->ny = (from)->ny, (to)->nz = (from)->nz;                       \
        (to)->species = (from)->species, (to)->dt = (from)->dt, (to)->dy = (from)->dy;             \
        (to)->mass_map_power = (from)->mass_map_power;                                             \
        (to)->flush_to_zero = (from)->flush_to_zero;                                               \
        (to)->stage = (from)->stage, (to)->order = (from)->order, (to)->ppm = (from)->ppm;         \
        (to)->wide_tallies = (from)->wide_tallies, (to)->camx_rules = (from)->camx_rules;          \
        (to)->deposition_planes = (from)->deposition_planes;                                       \
        memcpy((to)->halo, (from)->halo, sizeof((to)->halo));                                      \
        memcpy((to)->periodic, (from)->periodic, sizeof((to)->periodic));                          \
    } while (0)

typedef struct {
    const char *name;
    size_t pointer; /* its offset in hadvppm_step_file */
    bool stored;
    size_t bytes;
} stored_array;

typedef struct {
    stored_array arrays[ARRAYS];
    size_t array_bytes;
} layout;

static size_t header_bytes(const header *h) {
    return h->version == 1   ? offsetof(header, stage)
           : h->version == 2 ? offsetof(header, camx_rules)
                             : sizeof *h;
}

static header header_for(const hadvppm_step_file *f) {
    header h = {.version = NEWEST_VERSION, .has_result = f->result != NULL};
    memcpy(h.magic, MAGIC, sizeof MAGIC);
    COPY_SETTINGS(&h, f);
    const bool diffusion = h.stage == HADVPPM_DIFFUSION;
    if (h.stage != HADVPPM_HORIZONTAL_ADVECTION) {
        h.has_skip = f->skip != NULL;
        h.has_deposition = diffusion && f->deposition_velocity;
        h.has_mass = f->result && (diffusion ? f->deposited_mass : f->top_mass);
    }
    return h;
}

static bool is_up_to(int32_t value, int32_t most) { return value >= 0 && value <= most; }

/* NULL if there is none. */
static const char *fault_in(const header *h) {
    if (h->nx < 4 || h->ny < 4 || h->nz < 1 || h->species < 0 || h->deposition_planes < 0)
        return "nx, ny, nz, species or deposition_planes is too small";
    if ((h->halo[0] | h->halo[1] | h->halo[2] | h->halo[3]) < 0)
        return "a halo is negative";
    if (!is_up_to(h->mass_map_power, 2))
        return "mass_map_power is not 0, 1 or 2";
    if (!is_up_to(h->flush_to_zero | h->has_result, 1))
        return "flush_to_zero or has_result is not 0 or 1";
    if (!is_up_to(h->stage, HADVPPM_DIFFUSION) || !is_up_to(h->order, HADVPPM_ORDER_XY))
        return "stage or order is unknown";
    if (!is_up_to(h->periodic[0] | h->periodic[1] | h->ppm | h->wide_tallies | h->camx_rules |
                      h->has_skip | h->has_deposition | h->has_mass,
                  1))
        return "periodic, ppm, wide_tallies, camx_rules or another flag is not 0 or 1";
    const size_t fields = (size_t)h->species + (size_t)h->deposition_planes + 1;
    if ((size_t)h->nx * h->ny > PTRDIFF_MAX / ARRAYS / sizeof(float) / (size_t)h->nz / fields)
        return "the sizes overflow";
    return NULL;
}

static stored_array array_of(const char *name, size_t pointer, bool stored, size_t bytes) {
    return (stored_array){name, pointer, stored, stored ? bytes : 0};
}

#define ARRAY(name, stored, count)                                                                 \
    array_of(#name, offsetof(hadvppm_step_file, name), stored,                                     \
             (count) * sizeof *(hadvppm_step_file){0}.name)

/* For a header without a fault. */
static layout layout_of(const header *h) {
    const bool horizontal = h->stage == HADVPPM_HORIZONTAL_ADVECTION;
    const bool vertical = h->stage == HADVPPM_VERTICAL_ADVECTION;
    const bool diffusion = h->stage == HADVPPM_DIFFUSION;
    const bool deposition = diffusion && h->has_deposition;
    const bool deposited = deposition && h->deposition_planes > 0;
    const size_t species = (size_t)h->species, plane = (size_t)h->nx * h->ny, field = plane * h->nz;
    layout all = {
        .arrays = {
            ARRAY(substeps, horizontal, (size_t)h->nz),
            ARRAY(dx, true, (size_t)h->ny),
            ARRAY(map_scale, true, plane),
            ARRAY(depth, true, field),
            ARRAY(u, horizontal && h->order != HADVPPM_ORDER_Y, field),
            ARRAY(v, horizontal && h->order != HADVPPM_ORDER_X, field),
            ARRAY(conc, true, species * field),
            ARRAY(result, h->has_result, species * field),
            ARRAY(boundary_mass, horizontal && h->has_result, species * 8),
            ARRAY(skip, !horizontal && h->has_skip, plane),
            ARRAY(entrainment, vertical, field),
            ARRAY(dilution, vertical, field),
            ARRAY(above, vertical, species * plane),
            ARRAY(top_mass, vertical && h->has_mass, species * 2),
            ARRAY(pressure, diffusion, field),
            ARRAY(temperature, diffusion, field),
            ARRAY(kx, diffusion, field),
            ARRAY(ky, diffusion, field),
            ARRAY(kz, diffusion, field),
            ARRAY(deposition_velocity, deposition, species * plane),
            ARRAY(deposition_plane, deposited, species),
            ARRAY(deposited, deposited, h->deposition_planes * plane),
            ARRAY(deposited_result, deposited && h->has_result, h->deposition_planes * plane),
            ARRAY(deposited_mass, deposition && h->has_mass, species),
        }};
    for (int n = 0; n < ARRAYS; n++)
        all.array_bytes += all.arrays[n].bytes;
    return all;
}

/* A replay writes to the planes that the file names. */
static const char *fault_in_planes(const hadvppm_step_file *f, const header *h) {
    const bool stored = h->has_deposition && h->deposition_planes && f->deposition_plane;
    for (int32_t s = 0; stored && s < h->species; s++)
        if (f->deposition_plane[s] < -1 || f->deposition_plane[s] >= h->deposition_planes)
            return "deposition_plane names a plane that deposited lacks";
    return NULL;
}

#endif
