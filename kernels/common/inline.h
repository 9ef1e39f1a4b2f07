#ifndef HADVPPM_COMMON_INLINE_H
#define HADVPPM_COMMON_INLINE_H

/* For arithmetic that CPU and GPU kernels share. */
#if defined(__CUDACC__) || defined(__HIP__)
#define KERNEL_INLINE static inline __attribute__((device, always_inline))
#else
#define KERNEL_INLINE static inline __attribute__((always_inline))
#endif

#endif
