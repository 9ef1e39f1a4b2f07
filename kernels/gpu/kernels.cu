// Launches the kernels. The build names the subnormal mode, and sets the compiler to match.
#include "kernels.h"

#include "common/reach.h"
#include "schemes/geometry.h"
#include "schemes/line_ends.h"
#include "schemes/ppm.h"

#include "flow_kernels.h"
#include "sweep_kernels.h"

#include <algorithm>

namespace SUBNORMAL_MODE {

__global__ void do_nothing(const int) {}

namespace {

// For the kernels that loop over their work.
constexpr size_t MOST_BLOCKS = 4096;

size_t blocks_for(size_t items, size_t per_block) { return (items + per_block - 1) / per_block; }

// Unlike <<<>>>, this returns the launch's own error, not the thread's last one.
template <typename Arguments>
gpu_error launch(void (*kernel)(Arguments), size_t blocks, unsigned threads, Arguments arguments,
                 gpu_stream stream) {
    void *pointers[] = {&arguments};
    return GPU(LaunchKernel)(GPU_KERNEL(kernel), dim3(unsigned(blocks)), dim3(threads), pointers, 0,
                             stream);
}

gpu_error launch_probe(gpu_stream stream) { return launch(do_nothing, 1, 1, 0, stream); }

gpu_error launch_survey(FlowArguments a, gpu_stream stream) {
    const size_t rows = size_t(a.on.grid.ny) * a.on.grid.nz;
    return launch(survey_rows, std::min(blocks_for(rows, 2), MOST_BLOCKS), SURVEY_THREADS, a,
                  stream);
}

template <Direction direction>
gpu_error launch_geometry(const FlowArguments &a, gpu_stream stream) {
    const SweepShape &shape = a.on.sweeps[direction];
    const size_t entries = size_t(shape.cells - 1) * shape.strips * a.on.grid.nz;
    const size_t blocks = blocks_for(entries, GEOMETRY_THREADS / STRIP_LINES);
    return launch(load_geometry<direction>, std::min(blocks, MOST_BLOCKS), GEOMETRY_THREADS, a,
                  stream);
}

gpu_error launch_geometries(FlowArguments a, gpu_stream stream) {
    const gpu_error error = launch_geometry<X>(a, stream);
    return error != GPU(Success) ? error : launch_geometry<Y>(a, stream);
}

template <Direction direction> gpu_error launch_sweep(const BatchArguments &a, gpu_stream stream) {
    const size_t layers = std::min(a.planes, a.on.grid.nz), species = blocks_for(a.planes, layers);
    const size_t per_layer = blocks_for(species * a.on.sweeps[direction].strips, STRIPS_PER_BLOCK);
    return launch(sweep<direction>, layers * per_layer, SWEEP_THREADS, a, stream);
}

gpu_error launch_batch(BatchArguments a, gpu_stream stream) {
    gpu_error error = launch_sweep<X>(a, stream);
    if (error == GPU(Success))
        error = launch_sweep<Y>(a, stream);
    if (error == GPU(Success))
        error = launch(sum_strips, blocks_for(size_t(a.planes) * MASSES_PER_SPECIES, SUM_THREADS),
                       SUM_THREADS, a, stream);
    return error;
}

} // namespace

const KernelSet &kernels() {
    static const KernelSet set = {launch_probe, launch_survey, launch_geometries, launch_batch};
    return set;
}

} // namespace SUBNORMAL_MODE
