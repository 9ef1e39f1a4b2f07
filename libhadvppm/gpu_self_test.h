/* Nobody can inspect what a user's compiler or driver makes of the kernels, so a GPU must give the
 * reference's bits on built-in cases before it is used. */
#ifndef HADVPPM_GPU_SELF_TEST_H
#define HADVPPM_GPU_SELF_TEST_H

#include "solver.h"

/* Tests the device that these settings opened, unless this process has its verdict already. */
hadvppm_status hadvppm_prove_gpu(const open_backend *gpu, const backend_settings *settings);

#endif
