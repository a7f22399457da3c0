/* What lets one source compile as OpenCL C, CUDA and HIP. Every program starts with it. Kernels
 * keep to what C99 and C++ share, without float64, and no thread of a group may skip a BARRIER.
 *
 *   KERNEL(name, threads, params, buffers...) { ... }   at the start of a line
 *       `p` is the struct of parameters; a buffer is such as `GLOBAL const float *x`
 *   THREAD, GROUP        the thread's number in its group, and (in the kernel itself) the group's
 *   SHARED float t[64];  the group's memory, declared at the top of a kernel; LOCAL points to it
 *   quad                 four floats x, y, z and w, aligned to 16 bytes
 *
 * A thread is one lane of the vector layer (lane.h), so kernels can include src/math. */
#ifndef SBI_GPU_KERNELS_DIALECT_H
#define SBI_GPU_KERNELS_DIALECT_H

#define SBI_GPU 1
#define int8_t signed char
#define uint8_t unsigned char
#define int16_t short
#define uint16_t unsigned short
#define int32_t int
#define uint32_t unsigned
#define UNROLL _Pragma("unroll")
#define GROUP (first_group + GROUP_IN_LAUNCH)

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

#pragma OPENCL FP_CONTRACT OFF
#define int64_t long
#define uint64_t unsigned long
/* OpenCL 1.2 has no static variables in functions, and a program is one file anyway. */
#define static
#define inline
#define half half_ /* a reserved word */
#define INLINE __attribute__((always_inline))
#define KERNEL(name, threads, params, ...)                                                         \
    __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void name(                       \
        const params p, int64_t first_group, __VA_ARGS__)
#define LITERAL(type) (type)
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local __attribute__((aligned(16)))
#define THREAD ((int)get_local_id(0))
#define GROUP_IN_LAUNCH ((int64_t)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define FUSED(a, b, c) fma(a, b, c)
#define ROOT(x) sqrt(x)
#define FLOAT_BITS(x) as_uint(x)
#define BITS_FLOAT(x) as_float(x)
#define LEADING_ZEROS(x) ((int)clz((uint64_t)(x)))
#define MULTIPLY_HIGH(a, b) mul_hi((uint32_t)(a), (uint32_t)(b))
#define ATOMIC_ADD(pointer, x) atomic_add(pointer, (uint32_t)(x))
#define ATOMIC_MIN(pointer, x) atomic_min(pointer, (uint32_t)(x))
#define ATOMIC_MAX(pointer, x) atomic_max(pointer, (uint32_t)(x))
typedef float4 quad;

#else

#define int64_t long long
#define uint64_t unsigned long long
#define LITERAL(type) type
#define GLOBAL
#define LOCAL
typedef struct alignas(16) quad {
    float x, y, z, w;
} quad;

#ifdef __HIP__

#pragma clang fp contract(off)
/* Every function but a kernel is static, and so is every table. */
#define static static __attribute__((device))
#define INLINE static inline __attribute__((always_inline))
#define KERNEL(name, threads, params, ...)                                                         \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(threads, threads))) void name(   \
        const params p, int64_t first_group, __VA_ARGS__)
#define SHARED __attribute__((shared, aligned(16)))
#define THREAD ((int)__builtin_amdgcn_workitem_id_x())
#define GROUP_IN_LAUNCH ((int64_t)__builtin_amdgcn_workgroup_id_x())
#define BARRIER()                                                                                  \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),          \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define FUSED(a, b, c) __builtin_fmaf(a, b, c)
#define ROOT(x) __builtin_sqrtf(x)
#define FLOAT_BITS(x) __builtin_bit_cast(uint32_t, x)
#define BITS_FLOAT(x) __builtin_bit_cast(float, x)
#define LEADING_ZEROS(x) ((x) ? __builtin_clzll(x) : 64)
#define MULTIPLY_HIGH(a, b) ((uint32_t)((uint64_t)(uint32_t)(a) * (uint32_t)(b) >> 32))
#define ATOMIC_ADD(pointer, x) __atomic_fetch_add(pointer, (uint32_t)(x), __ATOMIC_RELAXED)
#define ATOMIC_MIN(pointer, x) __atomic_fetch_min(pointer, (uint32_t)(x), __ATOMIC_RELAXED)
#define ATOMIC_MAX(pointer, x) __atomic_fetch_max(pointer, (uint32_t)(x), __ATOMIC_RELAXED)
#define EXCHANGE(x, distance) __builtin_amdgcn_ds_bpermute((THREAD ^ (distance)) << 2, (int)(x))

#else /* NVRTC, with -default-device */

#define INLINE static __forceinline__
/* Unless it is told that one group a multiprocessor will do, ptxas spills to fit more. */
#define KERNEL(name, threads, params, ...)                                                         \
    extern "C" __global__ void __launch_bounds__(threads, 1)                                       \
        name(const params p, int64_t first_group, __VA_ARGS__)
#define SHARED __shared__ __align__(16)
#define THREAD ((int)threadIdx.x)
#define GROUP_IN_LAUNCH ((int64_t)blockIdx.x)
#define BARRIER() __syncthreads()
#define FUSED(a, b, c) __fmaf_rn(a, b, c)
#define ROOT(x) __fsqrt_rn(x)
#define FLOAT_BITS(x) __float_as_uint(x)
#define BITS_FLOAT(x) __uint_as_float(x)
#define LEADING_ZEROS(x) __clzll((int64_t)(x))
#define MULTIPLY_HIGH(a, b) __umulhi(a, b)
#define ATOMIC_ADD(pointer, x) atomicAdd(pointer, (uint32_t)(x))
#define ATOMIC_MIN(pointer, x) atomicMin(pointer, (uint32_t)(x))
#define ATOMIC_MAX(pointer, x) atomicMax(pointer, (uint32_t)(x))
#define EXCHANGE(x, distance) __shfl_xor_sync(0xffffffff, x, distance)
#define __builtin_inff() __uint_as_float(0x7f800000)
#define __builtin_nanf(payload) __uint_as_float(0x7fc00000)

#endif
#endif

#include "gpu/kernels/lane.h"

#endif
