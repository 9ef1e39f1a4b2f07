#include "weather_cases.h"

#include <stdlib.h>

static bool is_inner_line(int32_t periodic, size_t index, int32_t count) {
    return periodic || (index > 0 && index < (size_t)count - 1);
}

bool is_inner(const weather_case *c, size_t cell) {
    const weather_recipe *how = &c->how;
    return is_inner_line(how->periodic[0], cell % how->nx, how->nx) &&
           is_inner_line(how->periodic[1], cell % c->plane / how->nx, how->ny);
}

/* Calm weather has the first value everywhere, and rough weather lies between the other two. */
static float *filled(weather_case *c, size_t count, float calm, float least, float most) {
    float *values = allocate(count, sizeof *values);
    const bool rough = c->how.seed != 0;
    for (size_t n = 0; n < count; n++)
        values[n] = rough ? least + (most - least) * random_fraction(&c->how.seed) : calm;
    return values;
}

static void spoil_unless(bool is_read, float *array, size_t planes, size_t plane, size_t at) {
    for (size_t k = 0; !is_read && k < planes; k++)
        array[k * plane + at] = NAN;
}

static void spoil_unread_weather(weather_case *c) {
    const size_t nx = (size_t)c->how.nx, nz = (size_t)c->how.nz, plane = c->plane;
    const size_t species = (size_t)c->how.species;
    for (size_t at = 0; at < plane; at++) {
        const size_t row = at - at % nx;
        const bool inner = is_inner(c, at), east = is_inner(c, row + (at + 1) % nx);
        const bool north = is_inner(c, (at + nx) % plane);
        const bool has_air = inner || east || north || is_inner(c, row + (at + nx - 1) % nx) ||
                             is_inner(c, (at + plane - nx) % plane);
        for (int time = 0; time < 2; time++) {
            spoil_unless(inner || east, c->at[time].u, nz, plane, at);
            spoil_unless(inner || north, c->at[time].v, nz, plane, at);
            spoil_unless(has_air, c->at[time].depth, nz, plane, at);
            spoil_unless(has_air, c->at[time].density, nz, plane, at);
        }
        spoil_unless(has_air, c->field, species * nz, plane, at);
        spoil_unless(inner && east, c->kx, nz, plane, at);
        spoil_unless(inner && north, c->ky, nz, plane, at);
        spoil_unless(inner, c->kz, nz, plane, at);
        spoil_unless(inner, c->above, species, plane, at);
        spoil_unless(inner, c->velocity, species, plane, at);
        c->kz[c->cells - plane + at] = NAN;
    }
}

static void roughen(weather_case *c) {
    for (size_t cell = 0; cell < c->how.species * c->cells; cell++)
        c->field[cell] = fmaxf(c->field[cell], 0); /* a quarter of the cells are clean */
    spoil_unread_weather(c);
    c->step.above = c->above;
    c->step.kx = c->kx;
    c->step.ky = c->ky;
    c->step.kz = c->kz;
    c->step.deposition_velocity = c->velocity;
}

weather_case *make_weather_case(weather_recipe how) {
    weather_case *c = allocate(1, sizeof *c);
    const size_t plane = (size_t)how.nx * how.ny, cells = plane * how.nz;
    const size_t species = (size_t)how.species;
    *c = (weather_case){.how = how, .plane = plane, .cells = cells};
    c->dx = filled(c, (size_t)how.ny, 1000, 800, 1200);
    c->map_scale = filled(c, plane, 1, 0.8f, 1.3f);
    for (int time = 0; time < 2; time++) {
        weather_arrays *w = &c->at[time];
        w->u = filled(c, cells, 0, -4, 8);
        w->v = filled(c, cells, 0, -7, 4);
        w->depth = filled(c, cells, 100, 30, 300);
        w->density = filled(c, cells, 1, 0.7f, 1.3f);
        c->weather[time] =
            (hadvppm_weather){sizeof(hadvppm_weather), w->u, w->v, w->depth, w->density};
    }
    c->kx = filled(c, cells, 0, 0, 500);
    c->ky = filled(c, cells, 0, 0, 500);
    c->kz = filled(c, cells, 0, 0, 100);
    c->field = filled(c, species * cells, 0, -1, 3);
    c->above = filled(c, species * plane, 0, 0, 2);
    c->velocity = filled(c, species * plane, 0, 0, 0.05f);
    c->sides = allocate(species * 8, sizeof(double));
    c->top = allocate(species * 2, sizeof(double));
    c->deposited = allocate(species, sizeof(double));
    c->grid = (hadvppm_grid){.size = sizeof c->grid,
                             .nx = how.nx,
                             .ny = how.ny,
                             .nz = how.nz,
                             .dy = 1000,
                             .dx = c->dx,
                             .map_scale = c->map_scale,
                             .periodic = {how.periodic[0], how.periodic[1]}};
    c->step = (hadvppm_transport_step){.size = sizeof c->step,
                                       .dt = how.dt,
                                       .concentrations = how.concentrations,
                                       .start = &c->weather[0],
                                       .end = how.seed ? &c->weather[1] : NULL};
    c->budget = (hadvppm_budget){sizeof c->budget, c->sides, c->top, .deposited = c->deposited};
    if (how.seed)
        roughen(c);
    return c;
}

void free_weather_case(weather_case *c) {
    for (const weather_arrays *w = c->at; w < c->at + 2; w++)
        free(w->u), free(w->v), free(w->depth), free(w->density);
    void *arrays[] = {c->dx, c->map_scale, c->field, c->above, c->kx,        c->ky,
                      c->kz, c->velocity,  c->sides, c->top,   c->deposited, c};
    for (size_t n = 0; n < COUNT(arrays); n++)
        free(arrays[n]);
}

hadvppm_solver *open_for_weather(const weather_case *c, const char *backend, int32_t threads) {
    const hadvppm_options options = {sizeof options, backend, .threads = threads};
    hadvppm_solver *solver;
    CHECK_OK(hadvppm_init(&solver, &c->grid, &options));
    return solver;
}

hadvppm_status transport_case(weather_case *c, const char *backend, int32_t threads) {
    hadvppm_solver *solver = open_for_weather(c, backend, threads);
    const hadvppm_status status =
        hadvppm_transport(solver, &c->step, c->field, c->how.species, &c->budget);
    hadvppm_finalize(solver);
    return status;
}

bool budgets_agree(const weather_case *a, const weather_case *b) {
    const size_t species = (size_t)a->how.species;
    return a->budget.substeps == b->budget.substeps &&
           sums_agree(a->sides, b->sides, 8 * species) && sums_agree(a->top, b->top, 2 * species) &&
           sums_agree(a->deposited, b->deposited, species);
}
