#include "machine_limits.h"

#include "timing.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 2000000, CHAINS = 14 };

#ifdef __x86_64__
#define IN_A_REGISTER "+x"
#else
#define IN_A_REGISTER "+w"
#endif

/* The empty asm keeps each operation, and keeps it in registers. */
#define ADD_AND_MULTIPLY(sum, product)                                                             \
    sum += one, product *= one;                                                                    \
    __asm__ volatile("" : IN_A_REGISTER(sum), IN_A_REGISTER(product))

#define DEFINE_SPIN(name, width, attribute)                                                        \
    __attribute__((attribute)) static double name(void) {                                          \
        typedef float vector __attribute__((vector_size((width) * sizeof(float))));                \
        vector one = (vector){0} + 1, a = one, b = a, c = a, d = a, e = a, f = a, g = a;           \
        vector h = a, i = a, j = a, k = a, l = a, m = a, n = a;                                    \
        __asm__ volatile("" : IN_A_REGISTER(one));                                                 \
        for (int round = 0; round < ROUNDS; round++) {                                             \
            ADD_AND_MULTIPLY(a, b);                                                                \
            ADD_AND_MULTIPLY(c, d);                                                                \
            ADD_AND_MULTIPLY(e, f);                                                                \
            ADD_AND_MULTIPLY(g, h);                                                                \
            ADD_AND_MULTIPLY(i, j);                                                                \
            ADD_AND_MULTIPLY(k, l);                                                                \
            ADD_AND_MULTIPLY(m, n);                                                                \
        }                                                                                          \
        return (double)ROUNDS * CHAINS * (width);                                                  \
    }

DEFINE_SPIN(spin_4, 4, used)
#ifdef __x86_64__
DEFINE_SPIN(spin_8, 8, target("avx2"))
DEFINE_SPIN(spin_16, 16, target("avx512f"))
#endif

double measure_operation_rate(const char *backend) {
    static const struct {
        const char *backend;
        double (*spin)(void);
    } SPINS[] = {
#ifdef __x86_64__
        {"sse2", spin_4},
        {"avx2", spin_8},
        {"avx512", spin_16},
#else
        {"neon", spin_4},
#endif
    };
    for (size_t n = 0; n < sizeof SPINS / sizeof *SPINS; n++) {
        if (strcmp(backend, SPINS[n].backend) != 0)
            continue;
        double operations = 0;
        runs time = begin_runs(0.1);
        while (wants_more(&time)) {
            const double start = now();
            operations = SPINS[n].spin();
            note_run(&time, now() - start);
        }
        return operations / end_runs(&time).best;
    }
    return NAN;
}

double measure_rewrite_seconds(float *array, size_t count) {
    enum { FLOATS_PER_CACHE_LINE = 16 };
    runs time = begin_runs(0.3);
    while (wants_more(&time)) {
        const double start = now();
        /* One value brings its whole cache line in, and makes it go back. */
        for (size_t i = 0; i < count; i += FLOATS_PER_CACHE_LINE)
            ((volatile float *)array)[i] = -array[i];
        note_run(&time, now() - start);
    }
    return end_runs(&time).best;
}
