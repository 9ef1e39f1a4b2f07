// Declares the kernels to the host. Every pointer here is to memory that the device can reach.
#pragma once

#include "common/job.h"
#include "common/reach.h"
#include "gpu/runtime/runtime.h"

// A thread sweeps one line. A group is this many neighbouring lines of one plane: it sets the width
// of memory accesses, and need not match the hardware's warp or wavefront.
constexpr int GROUP_LINES = 32;

enum Direction { X = X_AXIS, Y = Y_AXIS, DIRECTIONS };

// A sweep needs this of face i and cell i of a group's lines. Every species shares it.
struct GroupGeometry {
    float courant[GROUP_LINES], face_area[GROUP_LINES], inv_area[GROUP_LINES];
};

// A periodic line's geometry begins with copies of its last faces.
constexpr int WRAP_FACES = STENCIL_REACH;

struct SweepShape {
    index_range lines;
    int32_t groups;          // in a plane; 0 if the flow does not sweep this way
    int32_t cells, faces;    // in a line
    GroupGeometry *geometry; // [nz][groups][faces]
};

// A sweep's masses are in and out at a line's low end, and then at its high end.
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
    row_min_max *rows; // [nz][ny]
    bool weigh_winds;
};

struct SampleArguments {
    const float *conc;
    size_t species, cells; // the cells are those of one species
    cell_samples samples;
    float *values; // [species][samples.count]
};

// A batch is consecutive planes of conc, which need not begin or end with a species.
struct BatchArguments {
    DeviceGrid on;
    float *conc;
    int32_t first_layer, planes;
    double *group_mass; // [planes][x groups, then y groups][MASSES_PER_SWEEP]
    double *plane_mass; // [planes][MASSES_PER_SPECIES]
};

// A launch takes further sub-steps in one direction, in the layers that have any left.
struct SweepArguments : BatchArguments {
    int32_t done, most; // sub-steps
    unsigned blocks_per_layer;
};

struct KernelSet {
    // Loads the kernels onto the current device. It fails if the module has no code for that card.
    gpu_error (*load)();
    gpu_error (*scan_flow)(const FlowArguments &, gpu_stream);
    gpu_error (*sample)(const SampleArguments &, gpu_stream);
    gpu_error (*load_geometry)(const FlowArguments &, gpu_stream);
    gpu_error (*sweep)(SweepArguments, Direction, int32_t layers, gpu_stream);
    gpu_error (*sum_groups)(const BatchArguments &, gpu_stream);
};

// kernels.cu is compiled once in each subnormal mode.
namespace keeping_subnormals {
const KernelSet &kernels();
}
namespace flushing_subnormals {
const KernelSet &kernels();
}
