/* The standard case's weather for vertical advection and diffusion. */
#include "report.h"
#include "standard_case.h"

#include <math.h>
#include <string.h>

/* These are fractions of a layer's depth in a step. One column in 200 is retried, as in CAMx. */
static const double MOST_ENTRAINED = 0.5, MOST_DILUTED = 0.002;

/* It is smooth, between -1 and 1, and different in each plane. */
static double ripple(const hadvppm_step_file *step, size_t at) {
    const size_t x = at % step->nx, row = at / step->nx, y = row % step->ny, plane = row / step->ny;
    return sin((double)x / 8 + (double)plane / 3) * cos((double)y / 6 - (double)plane / 5);
}

static float *new_field(const hadvppm_step_file *step) {
    return allocate_or_die(field_cells(step), sizeof(float));
}

static float *new_planes(const hadvppm_step_file *step) {
    return allocate_or_die(plane_cells(step) * step->species, sizeof(float));
}

void add_vertical_advection(hadvppm_step_file *step) {
    const size_t plane = plane_cells(step), cells = field_cells(step);
    float *entrainment = new_field(step), *dilution = new_field(step), *above = new_planes(step);
    for (size_t at = 0; at < cells; at++) {
        const double speed = ripple(step, at) * step->depth[at] / step->dt;
        entrainment[at] = (float)(MOST_ENTRAINED * speed);
        dilution[at] = (float)(MOST_DILUTED * speed);
    }
    for (size_t s = 0; s < (size_t)step->species; s++)
        memcpy(above + s * plane, step->conc + (s + 1) * cells - plane, plane * sizeof *above);
    step->stage = HADVPPM_VERTICAL_ADVECTION;
    step->wide_tallies = 1;
    step->entrainment = entrainment;
    step->dilution = dilution;
    step->above = above;
}

/* Two species in three deposit, each into a plane of its own. */
static void add_deposition(hadvppm_step_file *step) {
    const size_t plane = plane_cells(step);
    float *velocity = new_planes(step);
    int32_t *planes = allocate_or_die(step->species, sizeof *planes);
    for (int32_t s = 0; s < step->species; s++) {
        planes[s] = s % 3 == 2 ? -1 : step->deposition_planes++;
        for (size_t at = s * plane; planes[s] >= 0 && at < (s + 1) * plane; at++)
            velocity[at] = (float)(0.005 + 0.004 * ripple(step, at));
    }
    step->deposition_velocity = velocity;
    step->deposition_plane = planes;
    step->deposited = new_planes(step);
}

void add_diffusion(hadvppm_step_file *step) {
    float *pressure = new_field(step), *temperature = new_field(step);
    float *kx = new_field(step), *ky = new_field(step), *kz = new_field(step);
    for (size_t at = 0; at < field_cells(step); at++) {
        const size_t layer = at / plane_cells(step);
        const double height = (double)layer / step->nz, wave = ripple(step, at);
        pressure[at] = (float)(1000 - 600 * height + 5 * wave);
        temperature[at] = (float)(290 - 40 * height + 3 * wave);
        kx[at] = (float)(2000 + 1000 * wave);
        ky[at] = (float)(2000 - 1000 * wave);
        kz[at] = (float)(height < 0.5 ? 50 + 45 * wave : 0.1); /* a mixed layer under calm air */
    }
    step->stage = HADVPPM_DIFFUSION;
    step->wide_tallies = 1;
    step->pressure = pressure;
    step->temperature = temperature;
    step->kx = kx;
    step->ky = ky;
    step->kz = kz;
    add_deposition(step);
}
