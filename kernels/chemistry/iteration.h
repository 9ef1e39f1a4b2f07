/* One iteration in every lane. kernel_tmpl.c compiles this once for each instruction set. */
#ifndef HADVPPM_CHEMISTRY_ITERATION_H
#define HADVPPM_CHEMISTRY_ITERATION_H

#include "chemistry/kernels.h"
#include "lanes/vectors.h"

#include <math.h>

/* at_least and at_most pass on a NaN in x. A row has enough vectors to hide the latency of a sum,
 * and few enough for the accumulator to stay in registers. It spans an odd number of cache lines,
 * so that one lane's values spread over all sets of the cache. */
#if defined(LANES_AVX512)
#define INTRINSIC(name) _mm512_##name##_ps
enum { ROW_VECTORS = 5 };
#elif defined(LANES_AVX2)
#define INTRINSIC(name) _mm256_##name##_ps
enum { ROW_VECTORS = 6 };
#elif defined(__x86_64__)
#define INTRINSIC(name) _mm_##name##_ps
enum { ROW_VECTORS = 12 };
#else
#define INTRINSIC(name) v##name##q_f32
enum { ROW_VECTORS = 12 };
#endif
KERNEL_INLINE lanes at_least(lanes bound, lanes x) { return INTRINSIC(max)(bound, x); }
KERNEL_INLINE lanes at_most(lanes bound, lanes x) { return INTRINSIC(min)(bound, x); }
KERNEL_INLINE lanes square_root(lanes x) { return INTRINSIC(sqrt)(x); }

enum { LANES = ROW_VECTORS * WIDTH };
_Static_assert((int)LANES <= (int)MOST_LANES, "the scratch must hold a row");

typedef union {
    lanes vector[ROW_VECTORS];
    float lane[LANES];
} row;

/* These two set all bits, which is a NaN, where a NaN would make the choice. */
KERNEL_INLINE lanes with_sign_of(lanes x, lanes sign) {
    const int_lanes is_number = lanes_abs(sign) <= INFINITY;
    return (lanes)((int_lanes)lanes_abs(x) | ((int_lanes)sign & INT32_MIN) | ~is_number);
}

KERNEL_INLINE lanes selected(lanes a, lanes b, lanes yes, lanes no) {
    const int_lanes above = a > b, not_above = a <= b;
    return (lanes)(((int_lanes)yes & above) | ((int_lanes)no & not_above) | ~(above | not_above));
}

#define EACH_VECTOR _Pragma("GCC unroll 12") for (int v = 0; v < vectors; v++)
#define OPERAND(n) rows[i->operand[n]].vector[v]

/* Runs the instructions on the first vectors of each row.
 *
 * A chain of loops and tests is nearly twice as fast as a switch: processors learn its branches,
 * but not a list's indirect jumps. The most common operations come first. */
KERNEL_INLINE void run_instructions(const program *p, row *rows, const int vectors) {
    const float *constants = p->mechanism.constants;
    const lanes empty = lanes_of(-0.0f);
    lanes x[ROW_VECTORS];
    EACH_VECTOR x[v] = empty;
    for (const instruction *i = p->instructions;; i++) {
        for (; i->code == HADVPPM_OP_ADD; i++)
            EACH_VECTOR x[v] += constants[i->operand[0]] * OPERAND(1);
        if (i->code == HADVPPM_OP_STORE) {
            row *const to = &rows[i->operand[0]];
            EACH_VECTOR to->vector[v] = x[v], x[v] = empty;
            continue;
        }
        if (i->code == HADVPPM_OP_EULER) {
            row *const y = &rows[i->operand[0] - NEXT_ROW];
            EACH_VECTOR {
                const lanes h = rows[STEP_ROW].vector[v];
                x[v] = (y[START_ROW].vector[v] + OPERAND(1) * h) /
                       (1 + x[v] * h / y[LAST_ROW].vector[v]);
            }
            const lanes least = lanes_of(p->mechanism.floor), most = lanes_of(p->mechanism.ceiling);
            EACH_VECTOR y[NEXT_ROW].vector[v] = at_most(most, at_least(least, x[v])), x[v] = empty;
            continue;
        }
        for (; i->code == HADVPPM_OP_ADD_PRODUCT; i++)
            EACH_VECTOR x[v] += constants[i->operand[0]] * OPERAND(1) * OPERAND(2);
        for (; i->code == HADVPPM_OP_PRODUCT3; i++) {
            row *const to = &rows[i->operand[0]];
            const row *a = &rows[i->operand[1]], *b = &rows[i->operand[2]],
                      *c = &rows[i->operand[3]];
            EACH_VECTOR to->vector[v] = a->vector[v] * b->vector[v] * c->vector[v];
        }
        for (; i->code == HADVPPM_OP_PRODUCT; i++) {
            row *const to = &rows[i->operand[0]];
            const row *a = &rows[i->operand[1]], *b = &rows[i->operand[2]];
            EACH_VECTOR to->vector[v] = a->vector[v] * b->vector[v];
        }
        if (i->code == HADVPPM_OP_MULTIPLY)
            EACH_VECTOR x[v] *= OPERAND(0);
        else if (i->code == HADVPPM_OP_DIVIDE)
            EACH_VECTOR x[v] /= OPERAND(0);
        else if (i->code == HADVPPM_OP_MAX)
            EACH_VECTOR x[v] = selected(x[v], OPERAND(0), x[v], OPERAND(0));
        else if (i->code == HADVPPM_OP_MIN)
            EACH_VECTOR x[v] = selected(OPERAND(0), x[v], x[v], OPERAND(0));
        else if (i->code == HADVPPM_OP_SQRT)
            EACH_VECTOR x[v] = square_root(x[v]);
        else if (i->code == HADVPPM_OP_SIGN)
            EACH_VECTOR x[v] = with_sign_of(x[v], OPERAND(0));
        else if (i->code == HADVPPM_OP_SELECT)
            EACH_VECTOR x[v] = selected(OPERAND(0), OPERAND(1), x[v], OPERAND(2));
        else if (i->code == END_OF_LIST)
            return;
        else
            i--;
    }
}

/* Over each lane's species. A NaN shows in the total. */
typedef struct {
    row largest, total, largest_change;
} errors;

/* The exchange readies the next iteration, and costs no time beside the divisions. */
KERNEL_INLINE void compare_and_exchange_guesses(const hadvppm_mechanism *m, row *rows,
                                                const int vectors, errors *e) {
    row *const first = rows + SPECIES_ROWS;
    const row *const end = first + (ptrdiff_t)ROWS_PER_SPECIES * m->species;
    const lanes least_change = lanes_of(m->floor), least_value = lanes_of(m->absolute_tolerance);
    const bool tests_ratio = m->test == HADVPPM_RATIO_TEST;
    for (int v = 0; v < vectors; v++) {
        lanes largest = {0}, total = {0}, largest_change = {0};
        for (row *y = first; y < end; y += ROWS_PER_SPECIES) {
            const lanes last = y[LAST_ROW].vector[v], next = y[NEXT_ROW].vector[v];
            const lanes change = lanes_abs(next - last);
            y[LAST_ROW].vector[v] = next;
            y[NEXT_ROW].vector[v] = last;
            lanes error;
            if (tests_ratio) {
                error = lanes_abs(1 - next / last);
                largest_change = at_least(largest_change, change);
            } else {
                error = at_least(least_change, change) / at_least(least_value, last);
            }
            largest = at_least(largest, error);
            total += error;
        }
        e->largest.vector[v] = largest;
        e->total.vector[v] = total;
        e->largest_change.vector[v] = largest_change;
    }
}

#endif
