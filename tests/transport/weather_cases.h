/* Made-up weather and fields for hadvppm_transport. */
#ifndef TESTS_WEATHER_CASES_H
#define TESTS_WEATHER_CASES_H

#include "cases.h"

typedef struct {
    int32_t nx, ny, nz, species, periodic[2];
    float dt;
    bool concentrations;
    /* 0 gives calm air of density 1 in cells of 1000 x 1000 x 100 m, and a field of zeros. Another
     * seed gives rough weather on a rough grid, every option, and NaN in all that is not read. */
    uint64_t seed;
} weather_recipe;

typedef struct {
    float *u, *v, *depth, *density;
} weather_arrays;

typedef struct {
    weather_recipe how;
    size_t plane, cells;
    float *dx, *map_scale, *field, *above, *kx, *ky, *kz, *velocity;
    weather_arrays at[2];
    double *sides, *top, *deposited;

    /* These point at the arrays above. */
    hadvppm_grid grid;
    hadvppm_weather weather[2];
    hadvppm_transport_step step;
    hadvppm_budget budget;
} weather_case;

weather_case *make_weather_case(weather_recipe how);
void free_weather_case(weather_case *c);

bool is_inner(const weather_case *c, size_t cell);
hadvppm_solver *open_for_weather(const weather_case *c, const char *backend, int32_t threads);
/* With a solver of its own. */
hadvppm_status transport_case(weather_case *c, const char *backend, int32_t threads);
bool budgets_agree(const weather_case *a, const weather_case *b);

#endif
