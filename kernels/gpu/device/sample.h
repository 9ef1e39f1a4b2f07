// Fetches the few values by which the core checks the unit of a conc that it cannot read.
#pragma once

#include "gpu/device/kernels.h"

namespace SUBNORMAL_MODE {

constexpr int SAMPLE_THREADS = 128;

// A block takes a species at a time.
__global__ void __launch_bounds__(SAMPLE_THREADS) sample_conc(const SampleArguments a) {
    for (size_t s = blockIdx.x; s < a.species; s += gridDim.x)
        for (size_t n = threadIdx.x; n < a.samples.count; n += SAMPLE_THREADS)
            a.values[s * a.samples.count + n] =
                a.conc[s * a.cells + a.samples.first + n * a.samples.spacing];
}

} // namespace SUBNORMAL_MODE
