// What the pipeline knows of the kernels. Every pointer here is to device memory.
#pragma once

#include "common/backend.h"
#include "runtime.h"

// A thread walks one line. A strip is this many neighbouring lines of one plane: it sets the width
// of memory accesses, and need not match the hardware's warp or wavefront.
constexpr int STRIP_LINES = 32;

enum Direction { X, Y, DIRECTIONS };

// What a sweep needs of face i and cell i of a strip's lines. Every species shares it.
struct StripGeometry {
    float courant[STRIP_LINES], face_area[STRIP_LINES], inv_area[STRIP_LINES];
};

struct SweepShape {
    index_range lines;
    int32_t strips, cells;   // in a plane, and in a line
    StripGeometry *geometry; // [nz][strips][cells - 1]
};

// In and out at a line's low end, then at its high end.
constexpr int MASSES_PER_SWEEP = 2 * MASSES_PER_SIDE;

struct DeviceGrid {
    checked_grid grid;
    SweepShape sweeps[DIRECTIONS];
    int32_t *substeps; // [nz]
};

struct FlowArguments {
    DeviceGrid on;
    const float *u, *v, *depth;
    float dt;
    row_extremes *rows; // [nz][ny]
};

// Consecutive planes of conc, which need not begin or end with a species.
struct BatchArguments {
    DeviceGrid on;
    float *conc;
    int32_t first_layer, planes;
    double *strip_mass; // [planes][x strips, then y strips][MASSES_PER_SWEEP]
    double *plane_mass; // [planes][MASSES_PER_SPECIES]
};

struct KernelSet {
    gpu_error (*probe)(gpu_stream);
    gpu_error (*survey)(FlowArguments, gpu_stream);
    gpu_error (*load_geometry)(FlowArguments, gpu_stream);
    gpu_error (*advect)(BatchArguments, gpu_stream);
};

// kernels.cu is compiled once in each subnormal mode.
namespace keeping_subnormals {
const KernelSet &kernels();
}
namespace flushing_subnormals {
const KernelSet &kernels();
}
