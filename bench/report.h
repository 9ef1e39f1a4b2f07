/* A benchmark's output: facts and tables, as text or as one JSON object. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <hadvppm.h>

#include <stdbool.h>

enum { TEXT = -1, FLAG = -2 };

typedef struct {
    const char *key, *heading;
    int decimals; /* or TEXT or FLAG */
    double scale; /* for people; JSON has plain seconds, bytes and fractions */
} column;

typedef struct {
    const char *text;
    double number; /* NaN where there is none */
} cell;

#define WORDS(text) ((cell){text, 0})
#define NUMBER(number) ((cell){NULL, (double)(number)})
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* clang-format off */
#define SPREAD_COLUMN {"spread", "spread %", 0, 100}
#define TIME_COLUMNS {"seconds_per_step", "  ms/step", 3, 1e3}, SPREAD_COLUMN
#define TIME_CELLS(time) NUMBER((time).best), NUMBER((time).spread)
#define SAME_BITS_COLUMN {"same_bits", "same bits", FLAG, 0}
/* clang-format on */

void report_begin(bool json);
void report_fact(const char *key, const char *format, ...) __attribute__((format(printf, 2, 3)));
void report_table(const char *key, const char *title, const column *columns, size_t count);
void report_row(const cell *cells);
void report_end(void);

/* One line on a terminal, which the next output replaces. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints one line, and exits with status 2. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Dies with the library's message at a failure. */
void require_ok(hadvppm_status status);
void *allocate_or_die(size_t count, size_t size);

#endif
