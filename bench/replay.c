#include "replay.h"

#include <math.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

hadvppm_grid grid_of(const hadvppm_step_file *step) {
    return (hadvppm_grid){.size = sizeof(hadvppm_grid),
                          .nx = step->nx,
                          .ny = step->ny,
                          .nz = step->nz,
                          .halo = {step->halo[0], step->halo[1], step->halo[2], step->halo[3]},
                          .dy = step->dy,
                          .dx = step->dx,
                          .map_scale = step->map_scale,
                          .periodic = {step->periodic[0], step->periodic[1]}};
}

hadvppm_flow flow_of(const hadvppm_step_file *step) {
    return (hadvppm_flow){.size = sizeof(hadvppm_flow),
                          .dt = step->dt,
                          .substeps = step->substeps,
                          .u = step->u,
                          .v = step->v,
                          .depth = step->depth,
                          .order = step->order};
}

hadvppm_options options_of(const hadvppm_step_file *step, const char *backend, int32_t threads) {
    return (hadvppm_options){.size = sizeof(hadvppm_options),
                             .backend = backend,
                             .threads = threads,
                             .mass_map_power = step->mass_map_power,
                             .flags = (step->wide_tallies ? HADVPPM_WIDE_TALLIES : 0) |
                                      (step->camx_rules ? HADVPPM_CAMX_RULES : 0)};
}

hadvppm_vertical_flow vertical_flow_of(const hadvppm_step_file *step) {
    return (hadvppm_vertical_flow){.size = sizeof(hadvppm_vertical_flow),
                                   .dt = step->dt,
                                   .ppm = step->ppm,
                                   .skip = step->skip,
                                   .depth = step->depth,
                                   .entrainment = step->entrainment,
                                   .dilution = step->dilution};
}

hadvppm_mixing mixing_of(const hadvppm_step_file *step) {
    return (hadvppm_mixing){.size = sizeof(hadvppm_mixing),
                            .dt = step->dt,
                            .skip = step->skip,
                            .depth = step->depth,
                            .pressure = step->pressure,
                            .temperature = step->temperature,
                            .kx = step->kx,
                            .ky = step->ky,
                            .kz = step->kz};
}

static hadvppm_status advect_vertically(hadvppm_solver *solver, const hadvppm_step_file *step,
                                        outputs out) {
    const hadvppm_vertical_flow flow = vertical_flow_of(step);
    if (out.sensitivities)
        return hadvppm_advect_vertically_with_sensitivities(
            solver, &flow, out.conc, step->species, step->above, out.mass, out.sensitivities);
    return hadvppm_advect_vertically(solver, &flow, out.conc, step->species, step->above, out.mass);
}

static hadvppm_status diffuse(hadvppm_solver *solver, const hadvppm_step_file *step, outputs out) {
    const hadvppm_mixing mixing = mixing_of(step);
    const hadvppm_deposition deposition = {.size = sizeof deposition,
                                           .velocity = step->deposition_velocity,
                                           .field = out.extra_field,
                                           .plane = step->deposition_plane,
                                           .mass = out.mass,
                                           .planes = step->deposition_planes};
    const hadvppm_deposition *if_any = deposition.velocity || deposition.plane ? &deposition : NULL;
    if (out.sensitivities)
        return hadvppm_diffuse_with_sensitivities(solver, &mixing, out.conc, step->species, if_any,
                                                  out.sensitivities);
    return hadvppm_diffuse(solver, &mixing, out.conc, step->species, if_any);
}

hadvppm_status replay(hadvppm_solver *solver, const hadvppm_step_file *step, outputs out) {
    if (step->stage == HADVPPM_VERTICAL_ADVECTION)
        return advect_vertically(solver, step, out);
    if (step->stage == HADVPPM_DIFFUSION)
        return diffuse(solver, step, out);
    const hadvppm_flow flow = flow_of(step);
    return hadvppm_step(solver, &flow, out.conc, step->species, out.mass);
}

size_t count_masses(const hadvppm_step_file *step) {
    static const size_t EACH_SPECIES[] = {[HADVPPM_HORIZONTAL_ADVECTION] = MASSES,
                                          [HADVPPM_VERTICAL_ADVECTION] = 2,
                                          [HADVPPM_DIFFUSION] = 1};
    return EACH_SPECIES[step->stage] * step->species;
}

const double *stored_masses(const hadvppm_step_file *step) {
    const double *const masses[] = {[HADVPPM_HORIZONTAL_ADVECTION] = step->boundary_mass,
                                    [HADVPPM_VERTICAL_ADVECTION] = step->top_mass,
                                    [HADVPPM_DIFFUSION] = step->deposited_mass};
    return masses[step->stage];
}

double count_substeps(const hadvppm_step_file *step) {
    double substeps = 0;
    for (int32_t k = 0; k < step->nz; k++)
        substeps += step->substeps[k];
    return substeps;
}

double count_work(const hadvppm_step_file *step) {
    const double columns = inner_cells(step, 0) * inner_cells(step, 1) * step->species;
    if (step->stage != HADVPPM_HORIZONTAL_ADVECTION)
        return columns * step->nz;
    const bool one_way = step->order == HADVPPM_ORDER_X || step->order == HADVPPM_ORDER_Y;
    return columns * count_substeps(step) * (one_way ? 1 : 2);
}

void flush_subnormals(bool flush) {
#ifdef __x86_64__
    const unsigned bits = 0x8040; /* flush-to-zero and denormals-are-zero */
    _mm_setcsr(flush ? _mm_getcsr() | bits : _mm_getcsr() & ~bits);
#else
    const uint64_t bits = 1 << 24;
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(flush ? control | bits : control & ~bits) : "memory");
#endif
}

static bool same_value(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

size_t count_differences(const float *a, const float *b, size_t count) {
    size_t same = 0;
    for (size_t i = 0; i < count; i++)
        same += same_value(a[i], b[i]);
    return count - same;
}

bool sums_agree(const double *got, const double *expected, size_t count) {
    bool agree = true;
    for (size_t i = 0; i < count; i++)
        agree &= isfinite(expected[i]) ? fabs(got[i] - expected[i]) <= 1e-12 * fabs(expected[i])
                                       : same_value(got[i], expected[i]);
    return agree;
}
