/* The part of HIP that has no twin in CUDA (see twins_api.h). */
#ifndef SBI_GPU_DRIVERS_HIP_API_H
#define SBI_GPU_DRIVERS_HIP_API_H

#include <stddef.h>

/* hipDeviceProp_t as it was before ROCm 6, which later releases keep under the suffix R0000. */
typedef struct sbi_hip_properties {
    _Alignas(8) char before[396];
    char gcnArchName[256];
    char after[1396];
} sbi_hip_properties;

/* clang-format off */
#define SBI_HIPRTC_FLAGS \
    "-std=c++17 -O3 -w -ffp-contract=off -fno-gpu-flush-denormals-to-zero " \
    "-fhip-fp32-correctly-rounded-divide-sqrt"

#define SBI_HIP_API(X) \
    X(const char *, hipGetErrorName, (int)) \
    X(int, hipGetLastError, (void)) \
    X(int, hipGetDevicePropertiesR0000, (void *, int)) \
    X(int, hipGetDevice, (int *)) \
    X(int, hipSetDevice, (int))
/* clang-format on */

#endif
