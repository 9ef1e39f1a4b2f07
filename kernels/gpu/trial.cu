// The build compiles and links this, to learn whether a GPU compiler works.
#include "gpu/runtime/runtime.h"

#include <memory>

__global__ void clear(int *value) { *value = 0; }

gpu_error launch_clear(void **arguments) {
    return GPU(LaunchKernel)(GPU_KERNEL(clear), dim3(1), dim3(1), arguments, 0, nullptr);
}
