/* Diffusion: its calls and their checks. */
#include "arrays.h"
#include "columns.h"
#include "common/sized.h"
#include "guarded.h"

#include <math.h>

static const value_rule PRESSURE = {
    1e-9f, 2e5f, "above 0, and up to 2000 hPa or 200000 Pa (is it a fill value?)"};
static const value_rule TEMPERATURE = {
    100, 500, "in kelvin, from 100 to 500 (is it in Celsius, or a fill value?)"};
static const value_rule CAMX_AIR = {1e-9f, 1e9f, LENGTH_RULE};
static const value_rule CAMX_VELOCITY = {0, 1e3f, "from 0 to 1000 m/s (is it a fill value?)"};

/* With more mixing times than this in a sub-step, rounding could make CAMx's pivot zero. */
static const float MOST_MIXING_TIMES = 1e6f;

static inline float mixing_time_at(const hadvppm_mixing *mixing, size_t cell, size_t plane) {
    return mixing_time(mixing->depth[cell], mixing->depth[cell + plane], mixing->kz[cell]);
}

static hadvppm_status refuse_quickest(const row_band *band, ptrdiff_t at, float time,
                                      const char *complaint) {
    const hadvppm_mixing *mixing = &band->job->columns->mixing;
    const size_t plane = band->grid->plane;
    int32_t k = 0;
    while (k < band->grid->nz - 2 && mixing_time_at(mixing, k * plane + at, plane) > time)
        k++;
    return hadvppm_refuse_cell(band, "kz", mixing->kz, at, k, complaint);
}

static hadvppm_status count_substeps(const row_band *band) {
    const hadvppm_mixing mixing = band->job->columns->mixing;
    const size_t plane = band->grid->plane;
    float *quickest = band->substeps;
    for (ptrdiff_t at = band->first; at < band->end; at++)
        quickest[at] = mixing.dt;
    for (int32_t k = 0; k < band->grid->nz - 1; k++)
        for (ptrdiff_t at = band->first; at < band->end; at++) {
            const float time = mixing_time_at(&mixing, k * plane + at, plane);
            quickest[at] = time < quickest[at] ? time : quickest[at];
        }
    for (ptrdiff_t at = band->first; at < band->end; at++) {
        const float time = quickest[at];
        const float count = substeps_within(mixing.dt, longest_mixing_substep(time));
        const bool changed = band->roles[at] & CHANGED;
        if (changed && count > HADVPPM_MAX_SUBSTEPS)
            return refuse_quickest(band, at, time, "needs more than 1000 sub-steps; shorten dt");
        /* A kz of -0 gives minus infinity. */
        if (changed && mixing.dt > fabsf(time) * count * MOST_MIXING_TIMES)
            return refuse_quickest(band, at, time,
                                   "mixes its two layers over a million times in a sub-step, which "
                                   "float32 cannot solve; check its unit and the depths");
        band->substeps[at] = changed ? count : 0;
    }
    return HADVPPM_OK;
}

/* Deposition acts on layer 0, and the pressure shows whether that is the ground. */
static hadvppm_status check_upright(const row_band *band) {
    const float *pressure = band->job->columns->mixing.pressure;
    const int32_t top = band->grid->nz - 1;
    for (ptrdiff_t at = band->first; at < band->end; at++)
        if (band->roles[at] & CHANGED && pressure[top * band->grid->plane + at] > pressure[at])
            return hadvppm_refuse_cell(
                band, "pressure", pressure, at, top,
                "is higher than in layer 0, so the column is upside down; put the ground first");
    return HADVPPM_OK;
}

static hadvppm_status check_band(const row_band *band) {
    const column_inputs *in = band->job->columns;
    const int64_t layers = band->grid->nz;
    const int64_t depositing = in->deposition.velocity ? band->job->species : 0;
    const bool camx = band->grid->camx_rules;
    const checked_planes inputs[] = {
        {"depth", in->mixing.depth, layers, "layer", camx ? CHANGED : AIR_READ, DEPTH_RULE},
        {"pressure", in->mixing.pressure, layers, "layer", AIR_READ, camx ? CAMX_AIR : PRESSURE},
        {"temperature", in->mixing.temperature, layers, "layer", AIR_READ,
         camx ? CAMX_AIR : TEMPERATURE},
        {"kx", in->mixing.kx, layers, "layer", EAST_FACE_READ, DIFFUSIVITY_RULE},
        {"ky", in->mixing.ky, layers, "layer", NORTH_FACE_READ, DIFFUSIVITY_RULE},
        {"kz", in->mixing.kz, layers - 1, "layer", CHANGED, DIFFUSIVITY_RULE},
        {"deposition velocity", in->deposition.velocity, depositing, "species", CHANGED,
         camx ? CAMX_VELOCITY : VELOCITY_RULE},
    };
    RETURN_ON_FAILURE(hadvppm_check_planes(band, inputs, sizeof inputs / sizeof *inputs));
    if (!camx)
        RETURN_ON_FAILURE(check_upright(band));
    return count_substeps(band);
}

static hadvppm_status read_deposition(hadvppm_deposition *ours,
                                      const hadvppm_deposition *deposition, int32_t species) {
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_deposition, mass, ours, deposition));
    if (species > 0)
        REQUIRE_POINTER(deposition->velocity);
    if (ours->planes < 0 || ours->reserved)
        return hadvppm_fail(
            HADVPPM_BAD_ARGUMENT,
            "deposition->planes cannot be negative, and its reserved field must be 0");
    REQUIRE_ON_HOST(deposition->plane);
    const int32_t planes = ours->planes ? ours->planes : INT32_MAX;
    for (int32_t s = 0; deposition->field && s < species; s++) {
        REQUIRE_POINTER(deposition->plane);
        if (deposition->plane[s] < -1 || deposition->plane[s] >= planes)
            return hadvppm_fail(HADVPPM_BAD_ARGUMENT,
                                "deposition->plane of species %d (from 0) is %d; use a plane of "
                                "the field, or -1 for none",
                                s, deposition->plane[s]);
        if (deposition->plane[s] >= ours->planes)
            ours->planes = deposition->plane[s] + 1;
    }
    return HADVPPM_OK;
}

GUARDED hadvppm_status diffuse(hadvppm_solver *solver, const hadvppm_mixing *mixing,
                               transport_job job, const hadvppm_deposition *deposition,
                               const hadvppm_sensitivities *sensitivities) {
    REQUIRE_POINTER(mixing);
    column_inputs in = {0};
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_mixing, kz, &in.mixing, mixing));
    REQUIRE_POINTER(mixing->depth);
    REQUIRE_POINTER(mixing->pressure);
    REQUIRE_POINTER(mixing->temperature);
    REQUIRE_POINTER(mixing->kx);
    REQUIRE_POINTER(mixing->ky);
    REQUIRE_POINTER(mixing->kz);
    if (deposition)
        RETURN_ON_FAILURE(read_deposition(&in.deposition, deposition, job.species));
    in.dt = mixing->dt;
    job.totals = in.deposition.mass;
    return hadvppm_run_column_job(solver, job, in, sensitivities, check_band);
}

hadvppm_status hadvppm_diffuse_with_sensitivities(hadvppm_solver *solver,
                                                  const hadvppm_mixing *mixing, float *conc,
                                                  int32_t species,
                                                  const hadvppm_deposition *deposition,
                                                  const hadvppm_sensitivities *sensitivities) {
    const transport_job job = {.op = DIFFUSION, .conc = conc, .species = species};
    RETURN_GUARDED(diffuse(solver, mixing, job, deposition, sensitivities));
}

hadvppm_status hadvppm_diffuse(hadvppm_solver *solver, const hadvppm_mixing *mixing, float *conc,
                               int32_t species, const hadvppm_deposition *deposition) {
    return hadvppm_diffuse_with_sensitivities(solver, mixing, conc, species, deposition, NULL);
}
