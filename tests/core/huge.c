/* Offsets past 2^31 elements. */
#include "cases.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

TEST(the_last_species_may_lie_past_two_to_the_31_elements) {
    enum { SIDE = 512, LAYERS = 4, SPECIES = 2050 };
    test_case c =
        make_case((recipe){.nx = SIDE, .ny = SIDE, .nz = LAYERS, .species = 1, .most_substeps = 1});
    const size_t cells = field_cells(&c.step), bytes = cells * sizeof(float);
    CHECK(cells * (SPECIES - 1) > (size_t)1 << 31);
    float *conc = mmap(NULL, bytes * SPECIES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    /* All other species are the same pages of zeros, and stay zero. */
    const int zeros = memfd_create("zeros", 0);
    CHECK(conc != MAP_FAILED && ftruncate(zeros, (off_t)bytes) == 0);
    for (size_t s = 0; s < SPECIES - 1; s++)
        CHECK(mmap(conc + s * cells, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, zeros,
                   0) != MAP_FAILED);
    float *last = memcpy(conc + (SPECIES - 1) * cells, c.conc, bytes);
    static double mass[SPECIES][MASSES];
    hadvppm_solver *solver = open_tested(&c.step, 0);
    const hadvppm_flow flow = flow_of(&c.step);
    CHECK_OK(hadvppm_step(solver, &flow, conc, SPECIES, *mass));
    check_results(&c.step, last, mass[SPECIES - 1]);
    hadvppm_finalize(solver);
    free_case(&c);
}
