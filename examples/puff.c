/* Blows a puff east across a small grid, and checks that its mass is accounted for. */
#include <hadvppm.h>

#include <math.h>
#include <stdio.h>

enum { NX = 40, NY = 20, STEPS = 60, EAST = 1, OUT = 1 };

static float conc[NY][NX], u[NY][NX], v[NY][NX], depth[NY][NX], dx[NY];

int main(void) {
    const float cell = 1000, height = 50; /* m */
    for (int j = 0; j < NY; j++) {
        dx[j] = cell;
        for (int i = 0; i < NX; i++) {
            u[j][i] = 10;
            depth[j][i] = height;
        }
    }
    conc[10][5] = 1;

    const hadvppm_grid grid = {
        .size = sizeof grid, .nx = NX, .ny = NY, .nz = 1, .dy = cell, .dx = dx};
    const hadvppm_flow flow = {
        .size = sizeof flow, .dt = 60, .u = &u[0][0], .v = &v[0][0], .depth = &depth[0][0]};
    hadvppm_solver *solver;
    hadvppm_status status = hadvppm_init(&solver, &grid, NULL);
    double gone = 0, left = 0;
    for (int step = 0; step < STEPS && status == HADVPPM_OK; step++) {
        double mass[4][2] = {{0}};
        status = hadvppm_step(solver, &flow, &conc[0][0], 1, &mass[0][0]);
        gone += mass[EAST][OUT] / (cell * cell * height);
    }
    if (status != HADVPPM_OK) {
        (void)fprintf(stderr, "hadvppm: %s\n", hadvppm_last_error());
        hadvppm_finalize(solver);
        return 1;
    }

    for (int i = 0; i < NX; i++)
        left += conc[10][i];
    printf("on %s: %.4f of the puff has left to the east, and %.4f remains\n",
           hadvppm_backend(solver), gone, left);
    hadvppm_finalize(solver);
    return gone > 0.5 && fabs(gone + left - 1) < 1e-5 ? 0 : 1;
}
