/* A fake of the CUDA runtime and driver, for tests: the calls that the module makes, and the
 * controls. Misuse that a real runtime might let pass aborts the process. The environment sets:
 *   FAKE_GPU_DEVICES=N         the device count (default 2)
 *   FAKE_GPU_MANAGED=1         all memory is managed, for host fallbacks of OpenACC and OpenMP
 *   FAKE_GPU_PINS=0            no memory can be registered
 *   FAKE_GPU_NO_CODE=1         the module has no code for the cards
 *   FAKE_GPU_ROOT=FOLDER       where HIP's module looks for /sys and /dev
 *   FAKE_GPU_REMOVE=FILE:LINE  the barrier or event wait there does nothing */
#ifndef TESTS_FAKE_GPU_H
#define TESTS_FAKE_GPU_H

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
    cudaErrorNoKernelImageForDevice,
} cudaError_t;

enum {
    cudaHostAllocDefault,
    cudaHostRegisterPortable,
    cudaStreamNonBlocking,
    cudaEventBlockingSync,
    cudaMemcpyDefault,
};

typedef struct FakeStream *cudaStream_t;
typedef struct FakeEvent *cudaEvent_t;
typedef struct {
    char name[256];
    int pageableMemoryAccess;
} cudaDeviceProp;
typedef struct {
    int numRegs;
} cudaFuncAttributes;

cudaError_t cudaGetLastError(void);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
/* Destroys the memory, streams and events of the current context. */
cudaError_t cudaDeviceReset(void);
/* Not the primary context, which the runtime makes. It becomes current. */
int cuCtxCreate(void **context, unsigned flags, int device);
int cuCtxGetCurrent(void **context);
int cuCtxSetCurrent(void *context);

cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void *memory);
int cuPointerGetAttributes(unsigned count, const int *attributes, void **values, size_t address);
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

/* How a spoiled kernel goes wrong. The last two are for kernels whose argument begins with the
 * grid, and round to zero only under those rules. */
typedef enum {
    SKIPS_A_BLOCK,
    ROUNDS_TO_ZERO,
    SWAPS_SUBNORMAL_MODE,
    WRONG_UNDER_GENERAL_RULES,
    WRONG_UNDER_CAMX_RULES,
} fake_gpu_fault;

typedef struct {
    long calls;
    long failing_call;  /* the value of `calls` at which one fails; 0 for none */
    bool failure_lasts; /* every later call fails too, and queued work is lost */
    size_t device_limit;
    bool xnack;         /* HIP calls all of the host's memory device memory */
    bool unified;       /* kernels reach all of the host's memory */
    int spoiled_kernel; /* counted from 1 in the order of loading; 0 for none, and -1 for all */
    fake_gpu_fault fault;

    int kernels;       /* that the modules have */
    int registered;    /* binaries and kernels that were handed to HIP */
    int open_ranges;   /* of NVTX and ROCTX */
    char ranges[1024]; /* the distinct names, each ended by a semicolon */
    size_t device_bytes, most_device_bytes;
    long allocations;  /* ever */
    long live_objects; /* memory, registrations, streams and events */
    long registrations, queued_work, most_queued_kernels, queued_kernels;
    size_t pageable_bytes, registered_bytes, transferred_bytes; /* copied, by kind of host memory */
    long launches;
    long late_long_blocks; /* that pass more barriers than the working block before them */
    unsigned contexts;     /* a bit for each device */
} fake_gpu_state;

extern fake_gpu_state fake_gpu;

/* Device memory that HIP did not allocate, as OpenMP target's is. cudaFree frees it. */
cudaError_t fake_gpu_allocate_behind_hip(void **memory, size_t bytes);

/* While held, a call that waits for queued work blocks, unless the holder makes it. */
void fake_gpu_hold_work(bool hold);

#ifdef __cplusplus
}
#endif

#endif
