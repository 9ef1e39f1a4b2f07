// Launches the kernels. The build names the subnormal mode, and sets the compiler to match.
#include "gpu/device/geometry.h"
#include "gpu/device/sample.h"
#include "gpu/device/scan_flow.h"
#include "gpu/device/sweep.h"

#include <initializer_list>

namespace SUBNORMAL_MODE {
namespace {

size_t blocks_for(size_t items, size_t per_block) { return (items + per_block - 1) / per_block; }

// Kernels that loop over their work need no more blocks than fill a card.
size_t capped(size_t blocks) { return blocks < 4096 ? blocks : 4096; }

// Unlike <<<>>>, this returns the launch's own error, not the thread's last one.
template <typename Arguments>
gpu_error launch(void (*kernel)(Arguments), size_t blocks, unsigned threads, Arguments arguments,
                 gpu_stream stream) {
    void *pointers[] = {&arguments};
    return GPU(LaunchKernel)(GPU_KERNEL(kernel), dim3(unsigned(blocks)), dim3(threads), pointers, 0,
                             stream);
}

// The indices are the direction, and whether it is periodic.
void (*const SWEEPS[DIRECTIONS][2])(SweepArguments) = {{sweep<X, false>, sweep<X, true>},
                                                       {sweep<Y, false>, sweep<Y, true>}};

// Asking about a kernel loads it.
gpu_error load_all() {
    for (const void *kernel :
         {GPU_KERNEL(scan_rows), GPU_KERNEL(load_geometry<false>), GPU_KERNEL(load_geometry<true>),
          GPU_KERNEL(SWEEPS[X][0]), GPU_KERNEL(SWEEPS[X][1]), GPU_KERNEL(SWEEPS[Y][0]),
          GPU_KERNEL(SWEEPS[Y][1]), GPU_KERNEL(sum_groups), GPU_KERNEL(sample_conc)}) {
        GPU(FuncAttributes) attributes;
        if (const gpu_error error = GPU(FuncGetAttributes)(&attributes, kernel))
            return error;
    }
    return GPU(Success);
}

gpu_error launch_scan(const FlowArguments &a, gpu_stream stream) {
    const size_t rows = size_t(a.on.grid.ny) * a.on.grid.nz;
    return launch(scan_rows, capped(blocks_for(rows, 2)), SCAN_THREADS, a, stream);
}

gpu_error launch_sample(const SampleArguments &a, gpu_stream stream) {
    return launch(sample_conc, capped(a.species), SAMPLE_THREADS, a, stream);
}

gpu_error launch_geometry(const FlowArguments &a, gpu_stream stream) {
    const size_t blocks = blocks_for(a.on.grid.plane * a.on.grid.nz, GEOMETRY_THREADS);
    const bool any_periodic = a.on.grid.periodic[X] || a.on.grid.periodic[Y];
    return launch(any_periodic ? load_geometry<true> : load_geometry<false>, capped(blocks),
                  GEOMETRY_THREADS, a, stream);
}

gpu_error launch_sweep(SweepArguments a, Direction direction, int32_t layers, gpu_stream stream) {
    const size_t groups = blocks_for(a.planes, a.on.grid.nz) * a.on.sweeps[direction].groups;
    a.blocks_per_layer = unsigned(blocks_for(groups, GROUPS_PER_BLOCK));
    return launch(SWEEPS[direction][a.on.grid.periodic[direction]],
                  size_t(layers) * a.blocks_per_layer, SWEEP_THREADS, a, stream);
}

gpu_error launch_sums(const BatchArguments &a, gpu_stream stream) {
    const size_t blocks = blocks_for(size_t(a.planes) * MASSES_PER_SPECIES, SUM_THREADS);
    return launch(sum_groups, blocks, SUM_THREADS, a, stream);
}

} // namespace

const KernelSet &kernels() {
    static const KernelSet set = {load_all,        launch_scan,  launch_sample,
                                  launch_geometry, launch_sweep, launch_sums};
    return set;
}

} // namespace SUBNORMAL_MODE
