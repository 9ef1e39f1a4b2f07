/* A test program is run as: PROGRAM [BACKEND [PART OF A TEST'S NAME]]. It stops at the first
 * failure, and exits with status 77 if this machine lacks the back end. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <hadvppm.h>

#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

extern const char *tested_backend;

void add_test(const char *name, void (*run)(void));
#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); }           \
    static void name(void)

/* Says which case of a loop is running, should it fail. */
void note_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

_Noreturn void fail_test(const char *file, int line, const char *what);
bool is_refusal(hadvppm_status got, hadvppm_status expected, const char *words);

#define CHECK(condition) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, #condition))
#define CHECK_OK(call) CHECK((call) == HADVPPM_OK)
/* The message must be one line that holds the words. */
#define CHECK_REFUSED(call, status, words) CHECK(is_refusal(call, status, words))

/* Checks that a function returns in a forked child. */
void check_in_child(void (*run)(void *), void *argument);

#endif
