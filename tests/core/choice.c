/* Which back end a name gives. */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

/* From the processor itself, and not as the library asks. */
static bool has(unsigned feature, unsigned saved_registers) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & saved_registers) == saved_registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           b & feature;
}

static bool runs_here(const char *name) {
    if (strcmp(name, "avx512") == 0)
        return has(bit_AVX512F, 0xe6);
    return strcmp(name, "avx2") == 0 ? has(bit_AVX2, 0x6) : strcmp(name, "neon") != 0;
}
#else
static bool runs_here(const char *name) { return !strcmp(name, "neon") || !strcmp(name, "scalar"); }
#endif

/* A null pointer expects that the machine lacks it. */
static void check_choice(const char *name, const char *expected) {
    note_case("\"%s\"", name);
    test_case c = make_case(SMALL_CASE);
    const hadvppm_grid grid = grid_of(&c.step);
    const hadvppm_options options = options_of(&c.step, name, 1);
    hadvppm_solver *solver;
    CHECK(hadvppm_init(&solver, &grid, &options) == (expected ? HADVPPM_OK : HADVPPM_NO_BACKEND));
    CHECK(!expected || strcmp(hadvppm_backend(solver), expected) == 0);
    hadvppm_finalize(solver);
    free_case(&c);
}

TEST(every_instruction_set_of_the_processor_is_found_and_cpu_is_the_widest) {
    const char *const widest_last[] = {"scalar", "neon", "sse2", "avx2", "avx512"};
    const char *widest = NULL;
    for (size_t n = 0; n < COUNT(widest_last); n++) {
        const char *name = widest_last[n];
        check_choice(name, runs_here(name) ? name : NULL);
        widest = runs_here(name) ? name : widest;
    }
    check_choice("cpu", widest);
}

TEST(names_may_be_in_any_case_with_blanks_around_them) {
    const char *const spellings[] = {"SCALAR", "Scalar", " scalar", "scalar\r", "\tSCALAR \r\n"};
    for (size_t n = 0; n < COUNT(spellings); n++) {
        CHECK(setenv("HADVPPM_BACKEND", "abacus", 1) == 0);
        check_choice(spellings[n], "scalar");
        CHECK(setenv("HADVPPM_BACKEND", spellings[n], 1) == 0);
        check_choice("  ", "scalar");
    }
    check_choice(" CUDA:999999 ", NULL);
}

TEST(the_version_macros_are_the_librarys_version) {
    char version[40];
    (void)snprintf(version, sizeof version, "%d.%d.%d", HADVPPM_VERSION_MAJOR,
                   HADVPPM_VERSION_MINOR, HADVPPM_VERSION_PATCH);
    CHECK(strcmp(version, hadvppm_version()) == 0);
}
