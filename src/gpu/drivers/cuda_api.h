/* The part of CUDA's driver API, NVRTC and cuBLAS that has no twin in HIP (see twins_api.h). */
#ifndef SBI_GPU_DRIVERS_CUDA_API_H
#define SBI_GPU_DRIVERS_CUDA_API_H

#include <stddef.h>

/* clang-format off */
#define SBI_NVRTC_FLAGS \
    "--std=c++17 -default-device -w --fmad=false --ftz=false --prec-div=true --prec-sqrt=true"

#define SBI_CUDA_CONSTANTS(X) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

#define SBI_CUDA_API(X) \
    X(int, cuGetErrorName, (int, const char **)) \
    X(int, cuDeviceGetAttribute, (int *, int, int)) \
    X(int, cuDevicePrimaryCtxRetain, (void **, int)) \
    X(int, cuCtxPushCurrent_v2, (void *)) \
    X(int, cuCtxPopCurrent_v2, (void **))

#define SBI_NVRTC_API(X) \
    X(int, nvrtcGetNumSupportedArchs, (int *)) \
    X(int, nvrtcGetSupportedArchs, (int *))

#define SBI_CUBLAS_CONSTANTS(X) \
    X(CUBLAS_OP_N, 0) X(CUBLAS_OP_T, 1) X(CUBLAS_TF32_TENSOR_OP_MATH, 3) \
    X(CUBLAS_STATUS_ALLOC_FAILED, 3)

#define SBI_CUBLAS_API(X) \
    X(int, cublasCreate_v2, (void **)) \
    X(int, cublasSetMathMode, (void *, int)) \
    X(int, cublasSetStream_v2, (void *, void *)) \
    X(int, cublasSgemmStridedBatched, (void *, int, int, int, int, int, const float *, \
                                       const float *, int, long long, const float *, int, \
                                       long long, const float *, float *, int, long long, int))
/* clang-format on */

#endif
