/* The reference for tracers (docs/scheme.md). */
#include "reference/line.h"

#include <math.h>

static float floored(float tracer) { return tracer > 1e-16f ? tracer : 1e-16f; }

void hadvppm_add_to_classes(const line *l, float *sums, const float *values, int32_t count,
                            const plane_set *planes, int32_t species) {
    for (size_t group = 0; group < (size_t)planes->tracers.classes; group++, sums += l->n) {
        const float weight = planes->tracers.weight[group * planes->count + species];
        for (int32_t i = 0; weight != 0 && i < count; i++)
            sums[i] = sums[i] + values[i] * weight;
    }
}

static void carry(const line *l, const float *class_flux, const float *class_conc) {
    float *const t = l->c, *const f = l->flux;
    const float *const area = l->face_area;
    for (int32_t i = 1; i <= l->n - 2; i++)
        t[i] = floored(t[i]);
    for (int32_t i = 0; i <= l->n - 2; i++) {
        const int32_t upwind = class_flux[i] >= 0 ? i : i + 1;
        const float sum = class_conc[upwind], scale = fabsf(sum) > 0x1p48f ? 0x1p-80f : 1;
        f[i] = sum == 0 ? 0 : t[upwind] * (class_flux[i] * scale) / (sum * scale);
    }
    for (int32_t i = 1; i <= l->n - 2; i++)
        t[i] = floored(t[i] - l->inv_area[i] * (area[i] * f[i] - area[i - 1] * f[i - 1]));
}

void hadvppm_carry_tracers(const line *l, const hadvppm_tracers *tracers, size_t apart) {
    for (size_t group = 0; group < (size_t)tracers->classes; group++)
        for (int32_t t = tracers->class_start[group]; t < tracers->class_start[group + 1]; t++) {
            load_line(l, tracers->values + t * apart);
            carry(l, l->class_flux + group * l->n, l->class_conc + group * l->n);
            store_line(l, tracers->values + t * apart);
        }
}
