/* A double of the CUDA runtime, for tests: the calls that the module makes, and the controls.
 *
 * Misuse that a real runtime might let pass aborts the process. The environment sets:
 *   DOUBLE_DEVICES=N         the device count (default 2)
 *   DOUBLE_MANAGED=1         all memory counts as managed, for host fallbacks of OpenACC and OpenMP
 *   DOUBLE_REMOVE=FILE:LINE  the barrier or event wait there does nothing */
#ifndef TESTS_DOUBLE_H
#define TESTS_DOUBLE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInitializationError,
    cudaErrorNoDevice,
    cudaErrorNotReady,
    cudaErrorHostMemoryAlreadyRegistered,
    cudaErrorLaunchFailure,
} cudaError_t;

typedef enum {
    cudaMemoryTypeUnregistered,
    cudaMemoryTypeHost,
    cudaMemoryTypeDevice,
    cudaMemoryTypeManaged,
} cudaMemoryType;

enum {
    cudaHostAllocDefault,
    cudaHostRegisterPortable,
    cudaStreamNonBlocking,
    cudaEventBlockingSync,
    cudaMemcpyDefault,
};

typedef struct DoubleStream *cudaStream_t;
typedef struct DoubleEvent *cudaEvent_t;
typedef struct {
    char name[256];
} cudaDeviceProp;
typedef struct {
    cudaMemoryType type;
    int device;
} cudaPointerAttributes;

cudaError_t cudaGetLastError(void);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaSetDevice(int device);
int cuCtxGetCurrent(void **context);
int cuCtxSetCurrent(void *context);

cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void *memory);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *address);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t begin, cudaEvent_t end);

typedef struct {
    long calls;
    long failing_call;  /* the value of `calls` at which one fails; 0 for none */
    bool failure_lasts; /* every later call fails too, and queued work is lost */
    size_t device_limit;

    size_t device_bytes, most_device_bytes;
    long allocations;  /* ever */
    long live_objects; /* memory, registrations, streams and events */
    long registrations, queued_work, most_queued_kernels, queued_kernels;
    size_t pageable_bytes, registered_bytes, link_bytes; /* copied, by kind of host memory */
    unsigned contexts;                                   /* a bit for each device */
} double_state;

extern double_state the_double;

/* While held, a call that waits for queued work blocks, unless the holder makes it. */
void double_hold_work(bool hold);

#ifdef __cplusplus
}
#endif

#endif
