// One set of names for the CUDA and HIP runtimes: GPU(Malloc) is cudaMalloc or hipMalloc.
#pragma once

#ifdef RUNTIME_HIP
#include "runtime_hip.h"
#else
#include "runtime_cuda.h"
#endif

using gpu_error = GPU(Error_t);
using gpu_stream = GPU(Stream_t);
