/* A test case's arrays, copied to a solver's GPU. */
#ifndef TESTS_ON_DEVICE_H
#define TESTS_ON_DEVICE_H

#include "cases.h"

#define SIX_PLANES ((recipe){.nx = 40, .ny = 36, .nz = 2, .species = 3, .seed = 1})

typedef struct {
    hadvppm_flow flow;
    float *conc; /* the start of the one allocation */
} device_case;

static inline void copy_floats(hadvppm_solver *solver, float *to, const float *from, size_t count) {
    const hadvppm_copy copy = {sizeof copy, to, from, count * sizeof(float)};
    CHECK_OK(hadvppm_device_copy(solver, &copy, NULL));
}

static inline device_case upload_case(hadvppm_solver *solver, const hadvppm_step_file *step) {
    const size_t cells = field_cells(step);
    void *memory;
    CHECK_OK(hadvppm_device_alloc(solver, (conc_cells(step) + 3 * cells) * sizeof(float), &memory));
    device_case d = {flow_of(step), memory};
    copy_floats(solver, d.conc, step->conc, conc_cells(step));
    const float **fields[] = {&d.flow.u, &d.flow.v, &d.flow.depth};
    for (size_t n = 0; n < COUNT(fields); n++) {
        float *field = d.conc + conc_cells(step) + n * cells;
        if (!*fields[n])
            continue;
        copy_floats(solver, field, *fields[n], cells);
        *fields[n] = field;
    }
    return d;
}

/* Also frees the device's copy. */
static inline void check_device_results(hadvppm_solver *solver, device_case d, test_case *c,
                                        const double *mass) {
    copy_floats(solver, c->conc, d.conc, conc_cells(&c->step));
    check_results(&c->step, c->conc, mass);
    CHECK_OK(hadvppm_device_free(solver, d.conc));
}

static inline hadvppm_timings timings_of(const hadvppm_solver *solver) {
    hadvppm_timings timings = {.size = sizeof timings};
    CHECK_OK(hadvppm_last_timings(solver, &timings));
    return timings;
}

/* Room for about this many planes of a case in the batch buffers. */
static inline hadvppm_solver *open_with_room(const hadvppm_step_file *step, size_t planes) {
    hadvppm_options options = options_of(step, tested_backend, 2);
    options.device_memory = planes * ((size_t)step->nx * step->ny * sizeof(float) + 400);
    return open_with(step, options);
}

#endif
