/* A benchmark's output: facts and tables, as text or as one JSON object. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdbool.h>
#include <stddef.h>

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

void report_begin(bool json);
void report_fact(const char *key, const char *format, ...) __attribute__((format(printf, 2, 3)));
void report_table(const char *key, const char *title, const column *columns, size_t count);
void report_row(const cell *cells);
void report_end(void);

/* One line on a terminal, which the next output replaces. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints one line, and exits with status 2. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate_or_die(size_t count, size_t size);

#endif
