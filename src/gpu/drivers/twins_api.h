/* What CUDA's driver API and HIP, and NVRTC and hipRTC, have in common under different names. Every
 * handle is a pointer, and so is a device address: both vendors support only 64-bit hosts. */
#ifndef SBI_GPU_DRIVERS_TWINS_API_H
#define SBI_GPU_DRIVERS_TWINS_API_H

#include <stddef.h>

/* clang-format off */
/* X(our name, CUDA's, HIP's, value) */
#define SBI_TWIN_CONSTANTS(X) \
    X(SBI_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory, 2) \
    X(SBI_NO_DEVICE, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice, 100) \
    X(SBI_NON_BLOCKING, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking, 1) \
    X(SBI_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING, hipEventDisableTiming, 2)

/* X(our name, CUDA's, HIP's, (parameters)); each returns an error number. */
#define SBI_TWIN_API(X) \
    X(init, cuInit, hipInit, (unsigned)) \
    X(version, cuDriverGetVersion, hipRuntimeGetVersion, (int *)) \
    X(count, cuDeviceGetCount, hipGetDeviceCount, (int *)) \
    X(device, cuDeviceGet, hipDeviceGet, (int *, int)) \
    X(device_name, cuDeviceGetName, hipDeviceGetName, (char *, int, int)) \
    X(allocate, cuMemAlloc_v2, hipMalloc, (void **, size_t)) \
    X(release, cuMemFree_v2, hipFree, (void *)) \
    X(pin, cuMemHostAlloc, hipHostMalloc, (void **, size_t, unsigned)) \
    X(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (void *, const void *, size_t, void *)) \
    X(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void *, void *, size_t, void *)) \
    X(load, cuModuleLoadData, hipModuleLoadData, (void **, const void *)) \
    X(find, cuModuleGetFunction, hipModuleGetFunction, (void **, void *, const char *)) \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel, \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, \
       void **, void **)) \
    X(create_stream, cuStreamCreate, hipStreamCreateWithFlags, (void **, unsigned)) \
    X(create_event, cuEventCreate, hipEventCreateWithFlags, (void **, unsigned)) \
    X(record, cuEventRecord, hipEventRecord, (void *, void *)) \
    X(follow, cuStreamWaitEvent, hipStreamWaitEvent, (void *, void *, unsigned)) \
    X(wait, cuEventSynchronize, hipEventSynchronize, (void *)) \
    X(synchronise, cuCtxSynchronize, hipDeviceSynchronize, (void))

#define SBI_COMPILER_API(X) \
    X(version, nvrtcVersion, hiprtcVersion, (int *, int *)) \
    X(create, nvrtcCreateProgram, hiprtcCreateProgram, \
      (void **, const char *, const char *, int, const char *const *, const char *const *)) \
    X(compile, nvrtcCompileProgram, hiprtcCompileProgram, (void *, int, const char *const *)) \
    X(log_size, nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, (void *, size_t *)) \
    X(log, nvrtcGetProgramLog, hiprtcGetProgramLog, (void *, char *)) \
    X(binary_size, nvrtcGetCUBINSize, hiprtcGetCodeSize, (void *, size_t *)) \
    X(binary, nvrtcGetCUBIN, hiprtcGetCode, (void *, char *)) \
    X(destroy, nvrtcDestroyProgram, hiprtcDestroyProgram, (void **))
/* clang-format on */

/* For a struct of twins: each field has the function, and the vendor's name for it. */
#define SBI_TWIN_FIELD(field, cuda, hip, parameters)                                               \
    struct {                                                                                       \
        int(*call) parameters; /* NOLINT(bugprone-macro-parentheses) */                            \
        const char *name;                                                                          \
    } field; /* NOLINT(bugprone-macro-parentheses) */

/* Its symbols, given `twins`, which points to it, and `is_hip`. */
#define SBI_TWIN_SYMBOL(field, cuda, hip, parameters)                                              \
    {twins->field.name = is_hip ? #hip : #cuda, &twins->field.call},

#endif
