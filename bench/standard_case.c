#include "standard_case.h"

#include "report.h"

#include <math.h>
#include <stdlib.h>

static const double CELL = 12000, TIME_STEP = 300, TURN = 6.283185307179586, PATCH_FRACTION = 0.1;
static const uint64_t SEED = 1984;

/* SplitMix64 gives a number in [0, 1) that is the same on every machine and rank. */
static double seeded(uint64_t index, uint64_t draw) {
    uint64_t z = (SEED + index * 16 + draw) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

static int32_t substeps_of(int32_t layer, int32_t layers) {
    const int32_t count = STANDARD_MOST_SUBSTEPS - (layers - 1 - layer);
    return count > 1 ? count : 1;
}

static void make_flow(hadvppm_step_file *step, const int32_t origin[2]) {
    const size_t plane = (size_t)step->nx * step->ny, cells = field_cells(step);
    int32_t *substeps = allocate_or_die(step->nz, sizeof *substeps);
    float *dx = allocate_or_die(step->ny, sizeof *dx), *map = allocate_or_die(plane, sizeof *map);
    float *u = allocate_or_die(cells, sizeof *u), *v = allocate_or_die(cells, sizeof *v);
    float *depth = allocate_or_die(cells, sizeof *depth);
    for (size_t at = 0; at < cells; at++) {
        const int32_t k = (int32_t)(at / plane), j = (int32_t)(at % plane / step->nx);
        const double x = origin[0] + (double)(at % step->nx), y = origin[1] + j;
        substeps[k] = substeps_of(k, step->nz);
        const double fastest = 0.46 * substeps[k] * CELL / TIME_STEP;
        dx[j] = (float)(CELL * (1 + 0.03 * cos(y / 70)));
        map[at % plane] = (float)(1 + 0.02 * sin(x / 60 + y / 45));
        u[at] = (float)(fastest * (0.7 * sin(y / 17 + k) + 0.3 * cos(x / 11 + y / 29)));
        v[at] = (float)(fastest * (0.7 * cos(x / 19 + k) + 0.3 * sin(y / 13 - x / 31)));
        depth[at] = (float)(40 * (k + 1) * (1 + 0.1 * sin(x / 9) * cos(y / 7)));
    }
    step->substeps = substeps;
    step->dx = dx;
    step->map_scale = map;
    step->u = u;
    step->v = v;
    step->depth = depth;
}

/* A plane's background and plumes are each a profile along x times one along y. */
typedef struct {
    float wave, plume;
    bool in_patch;
} profile;

static void make_profile(profile *along, int32_t cells, int32_t origin, uint64_t plane, int axis) {
    const uint64_t draw = 5 * (uint64_t)axis;
    const double wavelength = 40 + 40 * seeded(plane, draw), phase = seeded(plane, draw + 1);
    const double spacing = 70 + 30 * seeded(plane, draw + 2),
                 radius = 4 + 5 * seeded(plane, draw + 3);
    const int32_t patch = (int32_t)ceil(sqrt(PATCH_FRACTION) * cells);
    const int32_t patch_start = (int32_t)((cells - patch) * seeded(plane, 10 + axis));
    for (int32_t i = 0; i < cells; i++) {
        const double place = (double)origin + i;
        const double from_centre = remainder(place - spacing * seeded(plane, draw + 4), spacing);
        along[i].wave = (float)sin(TURN * (place / wavelength + phase));
        along[i].plume = (float)(1 / (1 + pow(from_centre / radius, 4)));
        along[i].in_patch = i >= patch_start && i < patch_start + patch;
    }
}

static float shape(profile x, profile y, field_kind kind) {
    if ((kind == MOSTLY_FLAT || kind == MOSTLY_ZERO) && !(x.in_patch && y.in_patch))
        return kind == MOSTLY_FLAT ? 1 : 0;
    return 1 + 0.3f * x.wave * y.wave + 5 * x.plume * y.plume;
}

static void make_conc(hadvppm_step_file *step, const int32_t origin[2], field_kind kind) {
    const float magnitude = kind == TINY_PLUMES ? 1e-18f : 1;
    float *conc = allocate_or_die(conc_cells(step), sizeof *conc);
    profile *x = allocate_or_die(step->nx, sizeof *x), *y = allocate_or_die(step->ny, sizeof *y);
    step->conc = conc;
    for (uint64_t plane = 0; plane < (uint64_t)step->species * step->nz; plane++) {
        const float scale = magnitude * (float)pow(10, -2 * seeded(plane / step->nz, 15));
        make_profile(x, step->nx, origin[0], plane, 0);
        make_profile(y, step->ny, origin[1], plane, 1);
        for (int32_t j = 0; j < step->ny; j++)
            for (int32_t i = 0; i < step->nx; i++)
                *conc++ = scale * shape(x[i], y[j], kind);
    }
    free(x);
    free(y);
}

hadvppm_step_file make_standard_block(case_size size, const int32_t origin[2], field_kind kind) {
    show_progress("making the case");
    hadvppm_step_file step = {.size = sizeof step,
                              .nx = size.nx,
                              .ny = size.ny,
                              .nz = size.nz,
                              .species = size.species,
                              .mass_map_power = 2,
                              .camx_rules = 1,
                              .dt = (float)TIME_STEP,
                              .dy = (float)CELL};
    make_flow(&step, origin);
    make_conc(&step, origin, kind);
    return step;
}

void free_standard_case(hadvppm_step_file *step) {
    const void *arrays[] = {step->substeps,
                            step->dx,
                            step->map_scale,
                            step->u,
                            step->v,
                            step->depth,
                            step->conc,
                            step->entrainment,
                            step->dilution,
                            step->above,
                            step->pressure,
                            step->temperature,
                            step->kx,
                            step->ky,
                            step->kz,
                            step->deposition_velocity,
                            step->deposition_plane,
                            step->deposited};
    for (size_t n = 0; n < COUNT(arrays); n++)
        free((void *)arrays[n]);
}
