#define _GNU_SOURCE /* program_invocation_short_name */
#include "report.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_WIDTH = 7, FIRST_TEXT_WIDTH = 20, MOST_COLUMNS = 16 };

static bool as_json, progress_shown;
static struct {
    column columns[MOST_COLUMNS];
    size_t count, rows; /* no columns outside a table */
    /* Text sets the columns after the flag below the others, so that a row fits a terminal. */
    size_t upper_count, lower_bytes;
    FILE *lower;
    char *lower_text;
} table;

static void clear_progress(void) {
    if (progress_shown)
        (void)fputs("\r\033[K", stderr);
    progress_shown = false;
}

void show_progress(const char *format, ...) {
    if (!isatty(STDERR_FILENO) || (as_json && isatty(STDOUT_FILENO)))
        return;
    clear_progress();
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    progress_shown = true;
}

void die(const char *format, ...) {
    clear_progress();
    (void)fprintf(stderr, "%s: ", program_invocation_short_name);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    exit(2);
}

void require_ok(hadvppm_status status) {
    if (status != HADVPPM_OK)
        die("%s", hadvppm_last_error());
}

void *allocate_or_die(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die("out of memory for %zu values; try a smaller --size", count);
    return memory;
}

static void print_json_text(const char *text) {
    putchar('"');
    for (; *text; text++)
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    putchar('"');
}

static void end_table(void) {
    clear_progress();
    if (table.lower) {
        (void)fclose(table.lower);
        printf("\n%s", table.lower_text);
        free(table.lower_text);
        table.lower = NULL;
    }
    if (table.count)
        printf(as_json ? "\n  ]" : "\n");
    table.count = 0;
}

void report_begin(bool json) {
    as_json = json;
    clear_progress();
    printf(json ? "{\n  \"version\": \"%s\"" : "hadvppm %s\n", hadvppm_version());
}

void report_end(void) {
    end_table();
    if (as_json)
        printf("\n}\n");
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the report");
}

void report_fact(const char *key, const char *format, ...) {
    char text[5000];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    end_table();
    if (as_json) {
        printf(",\n  \"%s\": ", key);
        print_json_text(text);
    } else {
        printf("%s: %s\n", key, text);
    }
}

static void print_aligned(size_t index, const char *text) {
    const column *c = &table.columns[index];
    const int least = index == 0 && c->decimals == TEXT ? FIRST_TEXT_WIDTH : LEAST_WIDTH;
    const int width = (int)strlen(c->heading) > least ? (int)strlen(c->heading) : least;
    const int field = c->decimals == TEXT ? -width : width;
    const bool ends_line = index + 1 == table.upper_count || index + 1 == table.count;
    if (index < table.upper_count)
        printf("%*s%s", field, text, ends_line ? "\n" : "  ");
    if (table.lower && (index == 0 || index >= table.upper_count))
        (void)fprintf(table.lower, "%*s%s", field, text, ends_line ? "\n" : "  ");
}

void report_table(const char *key, const char *title, const column *columns, size_t count) {
    const bool after_table = table.count;
    end_table();
    memcpy(table.columns, columns, count * sizeof *columns);
    table.count = count;
    table.rows = 0;
    if (as_json) {
        printf(",\n  \"%s\": [", key);
        return;
    }
    table.upper_count = 1;
    while (table.upper_count < count && columns[table.upper_count - 1].decimals != FLAG)
        table.upper_count++;
    if (table.upper_count < count) {
        table.lower = open_memstream(&table.lower_text, &table.lower_bytes);
        if (!table.lower)
            die("out of memory for the report");
    }
    printf("%s%s\n", after_table ? "" : "\n", title);
    for (size_t n = 0; n < count; n++)
        print_aligned(n, columns[n].heading);
}

static void print_json_cell(const column *c, cell value) {
    printf("\"%s\": ", c->key);
    if (c->decimals == TEXT)
        print_json_text(value.text);
    else if (!isfinite(value.number))
        printf("null");
    else if (c->decimals == FLAG)
        printf(value.number != 0 ? "true" : "false");
    else
        printf("%.12g", value.number);
}

static void print_text_cell(size_t index, cell value) {
    const column *c = &table.columns[index];
    char number[64];
    if (c->decimals == TEXT)
        print_aligned(index, value.text);
    else if (!isfinite(value.number))
        print_aligned(index, "-");
    else if (c->decimals == FLAG)
        print_aligned(index, value.number != 0 ? "yes" : "NO");
    else if (snprintf(number, sizeof number, "%.*f", c->decimals, value.number * c->scale) > 0)
        print_aligned(index, number);
}

void report_row(const cell *cells) {
    clear_progress();
    for (size_t n = 0; n < table.count; n++)
        if (as_json) {
            printf(n ? ", " : table.rows ? ",\n    {" : "\n    {");
            print_json_cell(&table.columns[n], cells[n]);
        } else {
            print_text_cell(n, cells[n]);
        }
    if (as_json)
        putchar('}');
    table.rows++;
    (void)fflush(stdout);
}
