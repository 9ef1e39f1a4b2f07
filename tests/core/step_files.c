/* The step-file reader and writer. */
#include "cases.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char SAMPLE[] = "vectors/small_7x5.step";
enum { MOST_BYTES = 1 << 16, HEADER_BYTES = 64 };

static char scratch[] = P_tmpdir "/hadvppm-test-XXXXXX";

__attribute__((constructor)) static void make_scratch(void) { CHECK(close(mkstemp(scratch)) == 0); }
__attribute__((destructor)) static void remove_scratch(void) { (void)remove(scratch); }

static size_t load(const char *path, char bytes[MOST_BYTES]) {
    FILE *in = fopen(path, "rb");
    CHECK(in);
    const size_t count = fread(bytes, 1, MOST_BYTES, in);
    CHECK(count < MOST_BYTES && fclose(in) == 0);
    return count;
}

static void check_unreadable(const char *bytes, size_t count, const char *words) {
    FILE *out = fopen(scratch, "wb");
    CHECK(out && fwrite(bytes, 1, count, out) == count && fclose(out) == 0);
    hadvppm_step_file *step = (hadvppm_step_file *)scratch;
    CHECK_REFUSED(hadvppm_step_file_read(scratch, &step), HADVPPM_BAD_ARGUMENT, words);
    CHECK(step == NULL && strstr(hadvppm_last_error(), scratch));
}

/* The sample is of version 1, so only its version and the length of its header change. */
static void check_scratch_is_the_sample(void) {
    enum { VERSION_END = 12, NEWEST_HEADER_BYTES = 108 };
    static char ours[MOST_BYTES], theirs[MOST_BYTES];
    const size_t arrays = load(SAMPLE, theirs) - HEADER_BYTES;
    CHECK(load(scratch, ours) == NEWEST_HEADER_BYTES + arrays && theirs[8] == 1 && ours[8] == 3);
    CHECK(memcmp(ours + VERSION_END, theirs + VERSION_END, HEADER_BYTES - VERSION_END) == 0);
    CHECK(memcmp(ours + NEWEST_HEADER_BYTES, theirs + HEADER_BYTES, arrays) == 0);
}

TEST(a_file_of_version_1_is_read_under_camx_rules_and_written_whole) {
    hadvppm_step_file *step;
    CHECK_OK(hadvppm_step_file_read(SAMPLE, &step));
    CHECK(step->nx == 7 && step->ny == 5 && step->camx_rules && step->order == HADVPPM_ORDER_XY);
    CHECK_OK(hadvppm_step_file_write(scratch, step));
    check_scratch_is_the_sample();
    hadvppm_step_file_free(step);
}

TEST(a_file_needs_no_result_and_no_map_scale) {
    test_case c = make_case(SMALL_CASE);
    c.step.result = c.step.map_scale = NULL;
    CHECK_OK(hadvppm_step_file_write(scratch, &c.step));
    hadvppm_step_file *step;
    CHECK_OK(hadvppm_step_file_read(scratch, &step));
    CHECK(!step->result && !step->boundary_mass && step->map_scale[40] == 1);
    CHECK(count_differences(step->conc, c.conc, conc_cells(step)) == 0);
    hadvppm_step_file_free(step);
    free_case(&c);
}

TEST(truncated_and_padded_files_are_refused) {
    static char bytes[MOST_BYTES];
    const size_t count = load(SAMPLE, bytes);
    for (size_t kept = 0; kept < count; kept += kept < HEADER_BYTES ? 1 : 97)
        check_unreadable(bytes, kept, "truncated");
    check_unreadable(bytes, count - 1, "truncated");
    check_unreadable(bytes, count + 1, "corrupt");
    check_unreadable("just some text\n", 15, "not a step file");
}

TEST(corrupt_headers_are_refused) {
    static const struct {
        size_t field;
        int32_t value;
        const char *words;
    } FAULTS[] = {
        {0, 4, "version 4"},       {0, 1 << 24, "little-endian"}, {1, 3, "too small"},
        {2, INT32_MAX, "corrupt"}, {3, -1, "too small"},          {4, INT32_MAX, "corrupt"},
        {6, -1, "halo"},           {9, 3, "mass_map_power"},      {11, 2, "has_result"}};
    static char bytes[MOST_BYTES];
    for (size_t n = 0; n < COUNT(FAULTS); n++) {
        const size_t count = load(SAMPLE, bytes);
        memcpy(bytes + 8 + 4 * FAULTS[n].field, &FAULTS[n].value, 4);
        check_unreadable(bytes, count, FAULTS[n].words);
    }
    memset(bytes + 12, 0x7f, 16);
    memset(bytes + 52, 0, 4);
    check_unreadable(bytes, HEADER_BYTES, "overflow");
}

TEST(paths_that_are_no_file_are_refused) {
    hadvppm_step_file *step;
    CHECK_REFUSED(hadvppm_step_file_read("absent", &step), HADVPPM_BAD_ARGUMENT, "No such file");
    CHECK_REFUSED(hadvppm_step_file_read(".", &step), HADVPPM_BAD_ARGUMENT, "not a regular file");
    CHECK_REFUSED(hadvppm_step_file_read(NULL, &step), HADVPPM_BAD_ARGUMENT, "path");
}

static void write_to_a_full_disk(void *step) {
    const struct rlimit little = {100, 100};
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && setrlimit(RLIMIT_FSIZE, &little) == 0);
    CHECK_REFUSED(hadvppm_step_file_write(scratch, step), HADVPPM_BAD_ARGUMENT, "cannot write");
}

TEST(a_failed_write_leaves_the_earlier_file) {
    hadvppm_step_file *step;
    CHECK_OK(hadvppm_step_file_read(SAMPLE, &step));
    CHECK_OK(hadvppm_step_file_write(scratch, step));
    check_in_child(write_to_a_full_disk, step);
    step->u = NULL;
    CHECK_REFUSED(hadvppm_step_file_write(scratch, step), HADVPPM_BAD_ARGUMENT, "u is a null");
    check_scratch_is_the_sample();
    hadvppm_step_file_free(step);
}
