/* Checks the values of the weather and of the species, and chooses the scales to compute in. */
#include "transport.h"

#include "columns.h"

#include <math.h>
#include <stdio.h>

static const value_rule WIND = {-FASTEST_WIND, FASTEST_WIND, WIND_RULE};
static const value_rule DENSITY = {1e-30f, 1e30f, "from 1e-30 to 1e30 (is it a fill value?)"};
static const value_rule AMOUNT = {0, 1e29f, "from 0 to 1e29 (is it a fill value?)"};

static const float WIDEST_DENSITY_RATIO = 1e12f;
/* Air that is this much denser at the top than at the ground, in every column, is upside down.
 * A surface layer that is 10 K warmer than the air above it makes only 1.03. */
static const float INVERTED_DENSITY_RATIO = 1.05f;

typedef struct {
    transport_call *call;
    const float *values;
    int32_t role;
} scan_job;

static void scan_plane(void *context, int64_t plane, int32_t thread) {
    (void)thread;
    const scan_job *job = context;
    const ptrdiff_t cells = (ptrdiff_t)job->call->air.grid->plane;
    job->call->ranges[plane] = kernels_of(job->call)->range_of(
        job->values + plane * cells, job->call->checked_roles, job->role, cells);
}

/* Fills call->ranges, and returns the first plane that breaks the rule, or else -1. */
static int64_t scan(transport_call *call, const float *values, int64_t planes, int32_t role,
                    value_rule rule) {
    run_on_threads(call, 0.25 * (double)planes / call->air.grid->nz, planes, scan_plane,
                   &(scan_job){call, values, role});
    for (int64_t plane = 0; plane < planes; plane++)
        if (!(call->ranges[plane].least >= rule.least && call->ranges[plane].most <= rule.most))
            return plane;
    return -1;
}

/* plane is the faulty one, and where says which that is. */
static hadvppm_status refuse(const transport_call *call, const char *name, const float *plane,
                             const char *where, int32_t role, value_rule rule) {
    const checked_grid *grid = call->air.grid;
    size_t at = 0;
    while (at + 1 < grid->plane && (!(call->checked_roles[at] & role) ||
                                    (plane[at] >= rule.least && plane[at] <= rule.most)))
        at++;
    return hadvppm_fail(HADVPPM_BAD_FLOW,
                        "%s at column %lld, row %lld, %s (from 0) is %g; it must be %s", name,
                        (long long)(at % grid->nx) + grid->origin[0],
                        (long long)(at / grid->nx) + grid->origin[1], where, plane[at], rule.words);
}

/* The array has so many layers of each of the batch's species, or if it has none, only layers. */
static hadvppm_status check(transport_call *call, const char *name, const float *values,
                            int32_t species, int32_t layers, int32_t role, value_rule rule) {
    const int64_t planes = (int64_t)(species ? species : 1) * layers;
    const int64_t faulty = values ? scan(call, values, planes, role, rule) : -1;
    if (faulty < 0)
        return HADVPPM_OK;
    const int32_t layer = (int32_t)(faulty % layers);
    const int32_t which = call->batch_first + (int32_t)(faulty / layers);
    char where[64];
    if (!species)
        (void)snprintf(where, sizeof where, "layer %d", layer);
    else if (layers == 1)
        (void)snprintf(where, sizeof where, "species %d", which);
    else
        (void)snprintf(where, sizeof where, "layer %d, species %d", layer, which);
    return refuse(call, name, values + faulty * call->air.grid->plane, where, role, rule);
}

/* What the ranks agree on, each as the greatest of all. */
enum {
    MOST_DENSITY,
    MINUS_LEAST_DENSITY,
    MOST_DEPTH,
    MOST_AREA,
    IS_UPRIGHT, /* at each time */
    WEATHER_EXTREMES = IS_UPRIGHT + TIMES
};

static const char *const NAMES[TIMES][WEATHER_ARRAYS] = {
    {"u of start", "v of start", "depth of start", "density of start"},
    {"u of end", "v of end", "depth of end", "density of end"}};

static hadvppm_status check_density(transport_call *call, int time, value_rule rule) {
    return check(call, NAMES[time][3], call->air.weather[time].density, 0, call->air.grid->nz,
                 AIR_READ, rule);
}

static hadvppm_status check_weather(transport_call *call, int time, double *extremes) {
    const hadvppm_weather *weather = &call->air.weather[time];
    const int32_t layers = call->air.grid->nz;
    RETURN_ON_FAILURE(check(call, NAMES[time][0], weather->u, 0, layers, EAST_FACE_READ, WIND));
    RETURN_ON_FAILURE(check(call, NAMES[time][1], weather->v, 0, layers, NORTH_FACE_READ, WIND));
    RETURN_ON_FAILURE(check(call, NAMES[time][2], weather->depth, 0, layers, AIR_READ, DEPTH_RULE));
    extremes[MOST_DEPTH] = greatest_of(call->ranges, layers, extremes[MOST_DEPTH]);
    RETURN_ON_FAILURE(check_density(call, time, DENSITY));
    extremes[MOST_DENSITY] = greatest_of(call->ranges, layers, extremes[MOST_DENSITY]);
    for (int32_t k = 0; k < layers; k++)
        if (-call->ranges[k].least > extremes[MINUS_LEAST_DENSITY])
            extremes[MINUS_LEAST_DENSITY] = -call->ranges[k].least;
    return HADVPPM_OK;
}

static bool has_upright_column(const transport_call *call, int time) {
    const checked_grid *grid = call->air.grid;
    const float *lowest = call->air.weather[time].density;
    const float *highest = lowest + (grid->nz - 1) * grid->plane;
    for (size_t at = 0; at < grid->plane; at++)
        if (call->checked_roles[at] & TALLIED && highest[at] < INVERTED_DENSITY_RATIO * lowest[at])
            return true;
    return false;
}

static double cell_area(const checked_grid *grid, int32_t row, size_t at) {
    const double map = grid->map_scale[at];
    return (double)grid->dx[row] * grid->dy / (map * map);
}

static hadvppm_status check_air(transport_call *call, double *extremes) {
    const air_flow *air = &call->air;
    const checked_grid *grid = air->grid;
    for (int time = 0; time < TIMES; time++) {
        if (time == START || !call->steady)
            RETURN_ON_FAILURE(check_weather(call, time, extremes));
        extremes[IS_UPRIGHT + time] = has_upright_column(call, time);
    }
    size_t at = 0;
    for (int32_t j = 0; j < grid->ny; j++)
        for (int32_t i = 0; i < grid->nx; i++, at++)
            if (call->checked_roles[at] && cell_area(grid, j, at) > extremes[MOST_AREA])
                extremes[MOST_AREA] = cell_area(grid, j, at);
    const float *const *k = air->diffusivity;
    RETURN_ON_FAILURE(check(call, "kx", k[X_AXIS], 0, grid->nz, EAST_FACE_MIXES, DIFFUSIVITY_RULE));
    RETURN_ON_FAILURE(
        check(call, "ky", k[Y_AXIS], 0, grid->nz, NORTH_FACE_MIXES, DIFFUSIVITY_RULE));
    return check(call, "kz", k[Z_AXIS], 0, grid->nz - 1, CHANGED, DIFFUSIVITY_RULE);
}

static hadvppm_status check_densities_together(transport_call *call, const double *extremes) {
    const value_rule near_the_rest = {
        0, (float)-extremes[MINUS_LEAST_DENSITY] * WIDEST_DENSITY_RATIO,
        "within 1e12 times the least density (is it a fill value, or in another unit?)"};
    for (int time = 0; time < TIMES; time++) {
        if (extremes[MOST_DENSITY] > near_the_rest.most)
            RETURN_ON_FAILURE(check_density(call, time, near_the_rest));
        if (!extremes[IS_UPRIGHT + time])
            return hadvppm_fail(HADVPPM_BAD_FLOW,
                                "%s is greater in the last layer than in the first, in every "
                                "column; layer 0 must be at the ground, so reverse the layers of "
                                "every array",
                                NAMES[time][3]);
    }
    return HADVPPM_OK;
}

/* The least power of two that is above a value. */
static double power_above(double value) { return ldexp(1, ilogb(value) + 1); }

hadvppm_status hadvppm_accept_weather(transport_call *call) {
    air_flow *air = &call->air;
    const checked_grid *grid = air->grid;
    double extremes[WEATHER_EXTREMES] = {[MINUS_LEAST_DENSITY] = -INFINITY};
    RETURN_ON_FAILURE(agree(call, check_air(call, extremes), extremes, WEATHER_EXTREMES));
    RETURN_ON_FAILURE(agree(call, check_densities_together(call, extremes), NULL, 0));

    const double density_unit = power_above(extremes[MOST_DENSITY]);
    const double volume_unit = power_above(extremes[MOST_DEPTH] * extremes[MOST_AREA]) / 0x1p24;
    air->density_scale = (float)(1 / density_unit);
    call->least_density = (float)(-extremes[MINUS_LEAST_DENSITY] / density_unit);
    /* A concentration is divided by the scaled density, so that unit cancels. */
    call->mass_unit = call->concentrations ? volume_unit : volume_unit * density_unit;
    size_t at = 0;
    for (int32_t j = 0; j < grid->ny; j++)
        for (int32_t i = 0; i < grid->nx; i++, at++)
            air->area[at] = (float)(cell_area(grid, j, at) / volume_unit);
    return HADVPPM_OK;
}

static hadvppm_status check_batch(transport_call *call, double *most) {
    const species_batch *batch = &call->batch;
    const int32_t species = batch->count, layers = call->air.grid->nz;
    RETURN_ON_FAILURE(check(call, "field", batch->field, species, layers, AIR_READ, AMOUNT));
    for (int32_t s = 0; s < species; s++)
        most[s] = greatest_of(call->ranges + (size_t)s * layers, layers, 0);
    RETURN_ON_FAILURE(check(call, "above", batch->above, species, 1, CHANGED, AMOUNT));
    for (int32_t s = 0; batch->above && s < species; s++)
        most[s] = greatest_of(call->ranges + s, 1, most[s]);
    return check(call, "deposition_velocity", batch->deposition_velocity, species, 1, CHANGED,
                 VELOCITY_RULE);
}

/* PPM's limiter multiplies two differences, so it needs values whose squares fit in float32. Most
 * species are in that range as they come, and keep a scale of 1. */
static float scale_for(double most) {
    const double smallest = 0x1p-32, largest = 0x1p56;
    if (most == 0 || (most >= smallest && most <= largest))
        return 1;
    return (float)((most < smallest ? 0x1p-24 : largest) / power_above(most));
}

hadvppm_status hadvppm_accept_batch(transport_call *call) {
    double most[MOST_BATCH_SPECIES] = {0};
    RETURN_ON_FAILURE(agree(call, check_batch(call, most), most, call->batch.count));
    for (int32_t s = 0; s < call->batch.count; s++)
        call->scales[s] = scale_for(call->concentrations ? most[s] / call->least_density : most[s]);
    return HADVPPM_OK;
}
