// The CUDA and HIP runtimes get one set of names: GPU(Malloc) is cudaMalloc or hipMalloc.
#pragma once

#ifdef RUNTIME_HIP
#include "gpu/runtime/runtime_hip.h"
#else
#include "gpu/runtime/runtime_cuda.h"
#endif

// Up to CUDA 12.5, the typed launch takes no function pointer.
#ifndef GPU_KERNEL
#define GPU_KERNEL(kernel) reinterpret_cast<const void *>(kernel)
#endif

using gpu_error = GPU(Error_t);
using gpu_stream = GPU(Stream_t);
using gpu_event = GPU(Event_t);
