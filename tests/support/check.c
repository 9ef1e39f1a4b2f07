#include "check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TESTS = 64, SKIPPED = 77, CHILD_SECONDS = 60 };

const char *tested_backend = "cpu";

static struct {
    const char *name;
    void (*run)(void);
} tests[MOST_TESTS];
static size_t test_count;
static _Thread_local char current_case[200];

void add_test(const char *name, void (*run)(void)) {
    CHECK(test_count < MOST_TESTS);
    tests[test_count].name = name;
    tests[test_count++].run = run;
}

void note_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void fail_test(const char *file, int line, const char *what) {
    (void)fprintf(stderr, "%s:%d: FAILED on %s: %s\n  case: %s\n  latest message: %s\n", file, line,
                  tested_backend, what, current_case, hadvppm_last_error());
    _Exit(1);
}

bool is_refusal(hadvppm_status got, hadvppm_status expected, const char *words) {
    const char *message = hadvppm_last_error();
    return got == expected && strstr(message, words) && !strchr(message, '\n');
}

void check_in_child(void (*run)(void *), void *argument) {
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(CHILD_SECONDS);
        run(argument);
        _Exit(0);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static bool backend_is_absent(void) {
    static const float DX[] = {1, 1, 1, 1};
    const hadvppm_grid grid = {.size = sizeof grid, .nx = 4, .ny = 4, .nz = 1, .dy = 1, .dx = DX};
    const hadvppm_options options = {.size = sizeof options, .backend = tested_backend};
    hadvppm_solver *solver;
    const hadvppm_status status = hadvppm_init(&solver, &grid, &options);
    hadvppm_finalize(solver);
    return status == HADVPPM_NO_BACKEND;
}

int main(int count, char **words) {
    if (count > 1)
        tested_backend = words[1];
    if (backend_is_absent()) {
        puts(hadvppm_last_error());
        return getenv("REQUIRE_BACKEND") ? 1 : SKIPPED;
    }
    size_t ran = 0;
    for (size_t n = 0; n < test_count; n++) {
        if (count > 2 && !strstr(tests[n].name, words[2]))
            continue;
        /* Such a test would compare the reference with itself. */
        if (strstr(tests[n].name, "equals_scalar") && strcmp(tested_backend, "scalar") == 0)
            continue;
        puts(tests[n].name);
        (void)fflush(stdout);
        current_case[0] = '\0';
        tests[n].run();
        ran++;
    }
    return ran == 0;
}
