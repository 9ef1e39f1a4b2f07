/* Tracers give the bits of CAMx's own. The build unpacks the archives of tests/vectors/probing. */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void *owned[16];
    size_t owned_count, latest_count;
} archive;

/* Reads a NumPy file of 4-byte values, whose header ends in the first line feed after byte 10. */
static void *array(archive *from, const char *name) {
    enum { MOST_VALUES = 10000 };
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s/%s.npy", UNPACKED, from->name, name);
    note_case("%s", path);
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 10, SEEK_SET) == 0 && fgets(path, sizeof path, file));
    void *values = from->owned[from->owned_count++] = allocate(MOST_VALUES, sizeof(float));
    from->latest_count = fread(values, sizeof(float), MOST_VALUES, file);
    CHECK(from->latest_count > 0 && feof(file) && fclose(file) == 0);
    return values;
}

static void check_archive(archive a, int32_t nx, int32_t ny, int32_t nz, int32_t species,
                          int32_t classes) {
    hadvppm_step_file step = {.nx = nx, .ny = ny, .nz = nz, .species = species, .camx_rules = 1};
    memcpy(step.halo, array(&a, "halo"), sizeof step.halo);
    step.dt = *(float *)array(&a, "dt");
    step.dy = *(float *)array(&a, "dy");
    step.dx = array(&a, "dx");
    step.map_scale = array(&a, "map_scale");
    step.substeps = array(&a, "substeps");
    step.u = array(&a, "u");
    step.v = array(&a, "v");
    step.depth = array(&a, "depth");
    float *conc = array(&a, "conc");
    CHECK(a.latest_count == conc_cells(&step));
    hadvppm_tracers tracers = {.size = sizeof tracers, .classes = classes};
    tracers.class_start = array(&a, "class_start");
    tracers.weight = array(&a, "weight");
    tracers.values = array(&a, "tracers");
    const size_t tracer_cells = a.latest_count;
    hadvppm_solver *solver = open_tested(&step, 1);
    const hadvppm_flow flow = flow_of(&step);
    CHECK_OK(hadvppm_step_with_tracers(solver, &flow, conc, species, NULL, &tracers));
    CHECK(count_differences(conc, array(&a, "conc_after"), conc_cells(&step)) == 0);
    CHECK(count_differences(tracers.values, array(&a, "tracers_after"), tracer_cells) == 0);
    hadvppm_finalize(solver);
    while (a.owned_count)
        free(a.owned[--a.owned_count]);
}

TEST(tracers_reproduce_camx) {
    check_archive((archive){.name = "apportionment_720"}, 14, 13, 2, 25, 10);
    check_archive((archive){.name = "apportionment_halo"}, 21, 13, 3, 5, 2);
}
