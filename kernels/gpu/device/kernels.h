// What the host knows of the kernels. Every pointer here is to memory that the device can reach.
#pragma once

#include "common/job.h"
#include "common/reach.h"
#include "gpu/runtime/runtime.h"

// A thread walks one line. A strip is this many neighbouring lines of one plane: it sets the width
// of memory accesses, and need not match the hardware's warp or wavefront.
constexpr int STRIP_LINES = 32;

enum Direction { X = X_AXIS, Y = Y_AXIS, DIRECTIONS };

// What a sweep needs of face i and cell i of a strip's lines. Every species shares it.
struct StripGeometry {
    float courant[STRIP_LINES], face_area[STRIP_LINES], inv_area[STRIP_LINES];
};

// A periodic line's geometry begins with copies of its last faces.
constexpr int SEAM_FACES = STENCIL_REACH;

struct SweepShape {
    index_range lines;
    int32_t strips;          // in a plane; 0 if the flow does not sweep this way
    int32_t cells, faces;    // in a line
    StripGeometry *geometry; // [nz][strips][faces]
};

// In and out at a line's low end, then at its high end.
constexpr int MASSES_PER_SWEEP = 2 * MASSES_PER_SIDE;

struct Layer {
    int32_t number, substeps;
};

struct DeviceGrid {
    checked_grid grid;
    SweepShape sweeps[DIRECTIONS];
    const Layer *layers; // [nz]; those with the most sub-steps come first
};

constexpr int FLOW_ARRAYS = 3;

struct FlowArrays {
    const float *u, *v, *depth; // a wind that is not swept is null
};

struct FlowArguments {
    DeviceGrid on;
    FlowArrays flow;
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

// Some more sub-steps in one direction, for the layers that have any left. Those come first.
struct SweepArguments : BatchArguments {
    int32_t done, most; // sub-steps
    unsigned blocks_per_layer;
};

struct KernelSet {
    // Onto the current device. It fails if the module has no code for that.
    gpu_error (*load)();
    gpu_error (*survey)(const FlowArguments &, gpu_stream);
    gpu_error (*load_geometry)(const FlowArguments &, gpu_stream);
    gpu_error (*sweep)(SweepArguments, Direction, int32_t layers, gpu_stream);
    gpu_error (*sum_strips)(const BatchArguments &, gpu_stream);
};

// kernels.cu is compiled once in each subnormal mode.
namespace keeping_subnormals {
const KernelSet &kernels();
}
namespace flushing_subnormals {
const KernelSet &kernels();
}
