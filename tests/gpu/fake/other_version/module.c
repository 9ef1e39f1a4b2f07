/* A module that a later release might leave behind. */
#include "common/backend.h"

HADVPPM_API const gpu_module hadvppm_gpu_module = {"99.0.0", NULL};
