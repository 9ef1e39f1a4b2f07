/* A forked child of a host that has used OpenMP. $LIBRARY is loaded only here, by name. */
#include "cases.h"

#include <dlfcn.h>
#include <stdlib.h>

static void use_openmp(void) {
    int team = 0;
#pragma omp parallel num_threads(2) reduction(+ : team)
    team++;
    CHECK(team == 2);
}

static void step_on_threads(void *c) { check_alone(&((test_case *)c)->step, 2); }

TEST(a_child_steps_although_only_the_host_has_used_openmp) {
    test_case c = make_case(THREADED_CASE);
    use_openmp();
    check_in_child(step_on_threads, &c);
    free_case(&c);
}

#define LOADED(library, call) ((__typeof__(call) *)dlsym(library, #call))

static void load_and_step(void *argument) {
    test_case *c = argument;
    void *library = dlopen(getenv("LIBRARY"), RTLD_NOW);
    CHECK(library);
    const hadvppm_grid grid = grid_of(&c->step);
    const hadvppm_options options = options_of(&c->step, "cpu", 2);
    const hadvppm_flow flow = flow_of(&c->step);
    hadvppm_solver *solver;
    CHECK_OK(LOADED(library, hadvppm_init)(&solver, &grid, &options));
    CHECK_OK(LOADED(library, hadvppm_step)(solver, &flow, c->conc, c->step.species, NULL));
    check_results(&c->step, c->conc, NULL);
}

TEST(a_child_steps_although_it_loads_the_library_after_the_fork) {
    test_case c = make_case(THREADED_CASE);
    use_openmp();
    check_in_child(load_and_step, &c);
    free_case(&c);
}
