/* Vertical advection: its calls and their checks. */
#include "columns.h"
#include "common/sized.h"
#include "guarded.h"

#include <math.h>

static const value_rule SPEED = {-90, 90, "from -90 to 90 m/s (is it a fill value?)"};
static const value_rule CAMX_SPEED = {-1e3f, 1e3f, "from -1000 to 1000 m/s (is it a fill value?)"};
static const value_rule ABOVE = {-1e29f, 1e29f, "from -1e29 to 1e29 (is it a fill value?)"};

static inline float longest_in(const hadvppm_vertical_flow *flow, bool camx_rules, size_t cell,
                               size_t below) {
    const float h = flow->depth[cell], e_below = flow->entrainment[below],
                e = flow->entrainment[cell];
    return camx_rules
               ? longest_substep(h, e_below, e)
               : longest_substep_while_thinning(h, e_below, e, flow->dilution[cell], flow->dt);
}

/* The lowest layer is given its own top as the face below, which leaves its speed as it is. */
static size_t start_below(const checked_grid *grid, int32_t layer) {
    return (layer > 0 ? layer - 1 : 0) * grid->plane;
}

static hadvppm_status refuse_substeps(const row_band *band, ptrdiff_t at, float limit) {
    const checked_grid *grid = band->grid;
    const hadvppm_vertical_flow *flow = &band->job->columns->flow;
    int32_t k = 0;
    while (k < grid->nz - 1 && longest_in(flow, grid->camx_rules, k * grid->plane + at,
                                          start_below(grid, k) + at) > limit)
        k++;
    const float *e = flow->entrainment + at;
    const bool bottom_is_faster = fabsf(e[start_below(grid, k)]) > fabsf(e[k * grid->plane]);
    return hadvppm_refuse_cell(band, "entrainment", flow->entrainment, at, k - bottom_is_faster,
                               "needs more than 1000 sub-steps; shorten dt");
}

static hadvppm_status count_ppm_substeps(const row_band *band) {
    const checked_grid *grid = band->grid;
    const hadvppm_vertical_flow flow = band->job->columns->flow;
    const bool camx_rules = grid->camx_rules;
    float *limit = band->substeps;
    for (ptrdiff_t at = band->first; at < band->end; at++)
        limit[at] = flow.dt;
    for (int32_t k = 0; k < grid->nz; k++)
        for (ptrdiff_t at = band->first; at < band->end; at++) {
            const float longest =
                longest_in(&flow, camx_rules, k * grid->plane + at, start_below(grid, k) + at);
            limit[at] = longest < limit[at] ? longest : limit[at];
        }
    for (ptrdiff_t at = band->first; at < band->end; at++) {
        const float count = band->roles[at] & CHANGED ? substeps_within(flow.dt, limit[at]) : 0;
        if (count > HADVPPM_MAX_SUBSTEPS)
            return refuse_substeps(band, at, limit[at]);
        band->substeps[at] = count;
    }
    return HADVPPM_OK;
}

static inline int32_t vanishes(float h, float dilution, float dt, float substeps, float least) {
    return (substeps > 0) & (h + dilution * (dt / substeps) <= least * h);
}

/* Both methods divide by a layer's new depth, which rounding would swamp below a thousandth of the
 * old. CAMx's PPM only needs a depth above zero after one sub-step. */
static hadvppm_status check_thinning(const row_band *band) {
    const hadvppm_vertical_flow flow = band->job->columns->flow;
    const float least = band->grid->camx_rules ? 0 : 1e-3f;
    for (int32_t k = 0; k < band->grid->nz; k++) {
        const float *h = flow.depth + k * band->grid->plane;
        const float *d = flow.dilution + k * band->grid->plane;
        int32_t found = 0;
        for (ptrdiff_t at = band->first; at < band->end; at++)
            found |= vanishes(h[at], d[at], flow.dt, band->substeps[at], least);
        for (ptrdiff_t at = band->first; found; at++)
            if (vanishes(h[at], d[at], flow.dt, band->substeps[at], least))
                return hadvppm_refuse_cell(band, "dilution", flow.dilution, at, k,
                                           "thins the layer to nothing; shorten dt");
    }
    return HADVPPM_OK;
}

static hadvppm_status check_band(const row_band *band) {
    const column_inputs *in = band->job->columns;
    const int64_t layers = band->grid->nz, species = band->job->species;
    const bool camx_rules = band->grid->camx_rules;
    const value_rule speed = camx_rules ? CAMX_SPEED : SPEED;
    const checked_planes inputs[] = {
        {"depth", in->flow.depth, layers, "layer", CHANGED, DEPTH_RULE},
        {"entrainment", in->flow.entrainment, layers, "layer", CHANGED, speed},
        {"dilution", in->flow.dilution, layers, "layer", CHANGED, speed},
        {"above", in->above, species, "species", CHANGED, ABOVE},
        {"sensitivities->above", in->sensitivities.above, species * in->sensitivities.count,
         "plane", CHANGED, ABOVE},
    };
    RETURN_ON_FAILURE(hadvppm_check_planes(band, inputs, sizeof inputs / sizeof *inputs));
    for (ptrdiff_t at = band->first; at < band->end; at++)
        band->substeps[at] = band->roles[at] & CHANGED ? 1 : 0;
    if (!camx_rules)
        RETURN_ON_FAILURE(check_thinning(band));
    if (in->flow.ppm)
        RETURN_ON_FAILURE(count_ppm_substeps(band));
    return camx_rules && in->flow.ppm ? check_thinning(band) : HADVPPM_OK;
}

GUARDED hadvppm_status advect(hadvppm_solver *solver, const hadvppm_vertical_flow *flow,
                              transport_job job, const float *above,
                              const hadvppm_sensitivities *sensitivities) {
    REQUIRE_POINTER(flow);
    column_inputs in = {.above = above};
    RETURN_ON_FAILURE(READ_SIZED(hadvppm_vertical_flow, dilution, &in.flow, flow));
    REQUIRE_POINTER(flow->depth);
    REQUIRE_POINTER(flow->entrainment);
    REQUIRE_POINTER(flow->dilution);
    if (job.species > 0)
        REQUIRE_POINTER(above);
    if (flow->ppm != 0 && flow->ppm != 1)
        return hadvppm_fail(HADVPPM_BAD_ARGUMENT, "ppm is %d; use 0 or 1", flow->ppm);
    in.dt = flow->dt;
    return hadvppm_run_column_job(solver, job, in, sensitivities, check_band);
}

hadvppm_status hadvppm_advect_vertically_with_sensitivities(
    hadvppm_solver *solver, const hadvppm_vertical_flow *flow, float *conc, int32_t species,
    const float *above, double *top_mass, const hadvppm_sensitivities *sensitivities) {
    const transport_job job = {
        .op = VERTICAL_ADVECTION, .conc = conc, .species = species, .totals = top_mass};
    RETURN_GUARDED(advect(solver, flow, job, above, sensitivities));
}

hadvppm_status hadvppm_advect_vertically(hadvppm_solver *solver, const hadvppm_vertical_flow *flow,
                                         float *conc, int32_t species, const float *above,
                                         double *top_mass) {
    return hadvppm_advect_vertically_with_sensitivities(solver, flow, conc, species, above,
                                                        top_mass, NULL);
}
