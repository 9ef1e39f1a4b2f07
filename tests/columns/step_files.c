/* Step files of the vertical stages, and the fields that versions 2 and 3 added. */
#include "column_cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 17, POWER_BYTE = 44, FIRST_HEADER_BYTES = 64, HEADER_BYTES = 104 };

typedef struct {
    size_t count;
    char bytes[MOST_BYTES];
} contents;

static char path[] = P_tmpdir "/hadvppm-test-XXXXXX";
__attribute__((constructor)) static void make_path(void) { CHECK(close(mkstemp(path)) == 0); }
__attribute__((destructor)) static void remove_path(void) { (void)remove(path); }

static void read_whole(contents *to, const char *from) {
    FILE *in = fopen(from, "rb");
    CHECK(in);
    to->count = fread(to->bytes, 1, MOST_BYTES, in);
    CHECK(feof(in) && fclose(in) == 0);
}

static hadvppm_step_file *written_and_read(const hadvppm_step_file *step) {
    hadvppm_step_file *again;
    CHECK_OK(hadvppm_step_file_write(path, step));
    CHECK_OK(hadvppm_step_file_read(path, &again));
    return again;
}

TEST(a_file_of_version_2_is_read_under_camx_rules_and_written_whole) {
    static const char *const SAMPLES[] = {"vectors/columns/drained_advect.step",
                                          "vectors/columns/drained_diffuse.step",
                                          "vectors/columns/not_positive_advect.step"};
    static contents ours, theirs;
    for (size_t n = 0; n < COUNT(SAMPLES); n++) {
        hadvppm_step_file *step;
        CHECK_OK(hadvppm_step_file_read(SAMPLES[n], &step));
        CHECK(!step->u && !step->substeps && !step->boundary_mass && step->camx_rules);
        CHECK((uintptr_t)step->top_mass % 8 == 0 && (uintptr_t)step->deposited_mass % 8 == 0);
        CHECK_OK(hadvppm_step_file_write(path, step));
        read_whole(&ours, path);
        read_whole(&theirs, SAMPLES[n]);
        CHECK(theirs.bytes[8] == 2 && ours.bytes[8] == 3 && ours.count == theirs.count + 4);
        CHECK(theirs.bytes[POWER_BYTE] == 0 && step->mass_map_power == 1);
        theirs.bytes[POWER_BYTE] = 1;
        theirs.bytes[8] = 3, theirs.bytes[FIRST_HEADER_BYTES + 4] = HADVPPM_ORDER_XY;
        CHECK(memcmp(ours.bytes, theirs.bytes, HEADER_BYTES) == 0);
        CHECK(memcmp(ours.bytes + HEADER_BYTES + 4, theirs.bytes + HEADER_BYTES,
                     theirs.count - HEADER_BYTES) == 0);
        hadvppm_step_file_free(step);
    }
}

TEST(what_a_call_goes_without_is_read_as_null) {
    column_case c = make_columns(
        (column_recipe){.nx = 7, .ny = 5, .nz = 3, .species = 2, .method = DIFFUSION, .seed = 0});
    c.step.result = c.step.conc;
    c.step.deposition_planes = 0;
    hadvppm_step_file *step = written_and_read(&c.step);
    CHECK(step->deposition_velocity && !step->deposited && !step->deposited_mass && !step->skip);
    hadvppm_step_file_free(step);
    c.step.deposition_velocity = NULL;
    step = written_and_read(&c.step);
    CHECK(!step->deposition_velocity &&
          count_differences(step->kz, c.step.kz, field_cells(step)) == 0);
    hadvppm_step_file_free(step);
    c.step.kx = NULL;
    CHECK_REFUSED(hadvppm_step_file_write(path, &c.step), HADVPPM_BAD_ARGUMENT, "kx is a null");
    free_columns(&c);
}

TEST(a_horizontal_step_keeps_its_order_sides_and_rules) {
    test_case c = make_case(SMALL_CASE);
    for (c.step.camx_rules = 1; c.step.camx_rules >= 0; c.step.camx_rules--) {
        hadvppm_step_file *again = written_and_read(&c.step);
        CHECK(again->camx_rules == c.step.camx_rules);
        hadvppm_step_file_free(again);
    }
    CHECK_REFUSED(hadvppm_step_file_write(path, &c.step), HADVPPM_BAD_ARGUMENT, "camx_rules");
    c.step.camx_rules = 0;
    c.step.order = HADVPPM_ORDER_Y, c.step.periodic[1] = 1, c.step.u = NULL;
    hadvppm_step_file *step = written_and_read(&c.step);
    CHECK(step->order == HADVPPM_ORDER_Y && !step->periodic[0] && step->periodic[1] && !step->u);
    CHECK(count_differences(step->v, c.v, field_cells(step)) == 0);
    check_results(step, c.result, c.mass);
    hadvppm_step_file_free(step);
    free_case(&c);
}

static void check_unreadable(const contents *file, size_t count, const char *words) {
    FILE *out = fopen(path, "wb");
    CHECK(out && fwrite(file->bytes, 1, count, out) == count && fclose(out) == 0);
    hadvppm_step_file *step;
    CHECK_REFUSED(hadvppm_step_file_read(path, &step), HADVPPM_BAD_ARGUMENT, words);
}

TEST(a_damaged_file_is_refused) {
    static contents good, bad;
    read_whole(&good, "vectors/columns/tiny_ftz_diffuse.step");
    for (size_t kept = FIRST_HEADER_BYTES; kept <= HEADER_BYTES; kept++)
        check_unreadable(&good, kept, "truncated");
    for (size_t field = FIRST_HEADER_BYTES; field < HEADER_BYTES; field += 4)
        for (int high = 0; high <= 3; high += 3) {
            bad = good;
            bad.bytes[field + high] = (char)0x85;
            check_unreadable(&bad, bad.count, "corrupt");
        }
    /* The last species' plane comes before two fields of 3 x 5 x 18 values, and 3 masses. */
    bad = good;
    bad.bytes[bad.count - 3 * sizeof(double) - sizeof(float[2][3][5][18]) - 4] = 3;
    check_unreadable(&bad, bad.count, "deposition_plane names a plane");
}
