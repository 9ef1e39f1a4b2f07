/* What it takes to run a step file. The tests use this too. */
#ifndef BENCH_REPLAY_H
#define BENCH_REPLAY_H

#include <hadvppm.h>

#include <math.h>
#include <stdbool.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { MASSES = 8 }; /* for each species */

static inline size_t field_cells(const hadvppm_step_file *step) {
    return (size_t)step->nx * step->ny * step->nz;
}

static inline size_t conc_cells(const hadvppm_step_file *step) {
    return field_cells(step) * step->species;
}

static inline hadvppm_grid grid_of(const hadvppm_step_file *step) {
    return (hadvppm_grid){.size = sizeof(hadvppm_grid),
                          .nx = step->nx,
                          .ny = step->ny,
                          .nz = step->nz,
                          .halo = {step->halo[0], step->halo[1], step->halo[2], step->halo[3]},
                          .dy = step->dy,
                          .dx = step->dx,
                          .map_scale = step->map_scale};
}

static inline hadvppm_flow flow_of(const hadvppm_step_file *step) {
    return (hadvppm_flow){sizeof(hadvppm_flow), step->dt, step->substeps, step->u, step->v,
                          step->depth};
}

static inline hadvppm_options options_of(const hadvppm_step_file *step, const char *backend,
                                         int32_t threads) {
    return (hadvppm_options){.size = sizeof(hadvppm_options),
                             .backend = backend,
                             .threads = threads,
                             .mass_map_power = step->mass_map_power};
}

/* For this thread. */
static inline void flush_subnormals(bool flush) {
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

/* The sign of a zero and the bits of a NaN are not specified. Call it with subnormals kept. */
static inline size_t count_differences(const float *a, const float *b, size_t count) {
    size_t different = 0;
    for (size_t i = 0; i < count; i++)
        different += a[i] != b[i] && !(isnan(a[i]) && isnan(b[i]));
    return different;
}

static inline bool masses_agree(const double *a, const double *b, size_t species) {
    for (size_t i = 0; i < species * MASSES; i++)
        if (isfinite(b[i]) && !(fabs(a[i] - b[i]) <= 1e-12 * fabs(b[i])))
            return false;
    return true;
}

#endif
