/* A test-only stand-in for CUDA's driver, NVRTC and cuBLAS, or with STAND_IN_HIP for HIP and
 * hipRTC. It is compiled against the vendor's headers, prints the name of each call, and aborts on
 * one that is out of order or has a wrong argument. It runs no kernel, and is no evidence about
 * hardware.
 *
 *   STAND_IN_FAIL, STAND_IN_ERROR   the number of the call that fails, from 1, and its error
 *   STAND_IN_VERSION, STAND_IN_ARCHITECTURE   CUDA's, such as 13000 and 90 */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef STAND_IN_HIP
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#define EITHER(cuda, hip) hip
#else
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>
#define EITHER(cuda, hip) cuda
#endif

typedef EITHER(CUresult, hipError_t) result;
typedef EITHER(CUstream, hipStream_t) stream;

static inline int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

/* Prints the call, and gives its error. */
int stand_in_call(const char *name);
/* The thread's device. There must be one. */
int stand_in_device(void);
/* Aborts unless the bytes lie in one allocation of the thread's device. */
void *stand_in_memory(uintptr_t address, size_t bytes);
void stand_in_queue_work(stream queue);

#define BEGIN()                                                                                    \
    const int error = stand_in_call(__func__);                                                     \
    if (error != 0) {                                                                              \
        return error;                                                                              \
    }

#endif
