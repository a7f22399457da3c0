/* The part of OpenCL 1.2 that the driver uses. Every handle is a pointer. */
#ifndef SBI_GPU_DRIVERS_OPENCL_API_H
#define SBI_GPU_DRIVERS_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define SBI_OPENCL_CONSTANTS(X) \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4) X(CL_OUT_OF_HOST_MEMORY, -6) \
    X(CL_INVALID_BUFFER_SIZE, -61) \
    X(CL_DEVICE_TYPE_CPU, 2) X(CL_DEVICE_TYPE_GPU, 4) X(CL_DEVICE_TYPE_ACCELERATOR, 8) \
    X(CL_DEVICE_TYPE, 0x1000) X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B) X(CL_DEVICE_ENDIAN_LITTLE, 0x1026) \
    X(CL_DEVICE_NAME, 0x102B) X(CL_DEVICE_VENDOR, 0x102C) X(CL_DRIVER_VERSION, 0x102D) \
    X(CL_DEVICE_VERSION, 0x102F) \
    X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) \
    X(CL_MEM_READ_WRITE, 1) X(CL_MEM_ALLOC_HOST_PTR, 16) X(CL_MAP_READ, 1) X(CL_MAP_WRITE, 2) \
    X(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 2) \
    X(CL_PROGRAM_BINARY_SIZES, 0x1165) X(CL_PROGRAM_BINARIES, 0x1166) \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)

#define SBI_OPENCL_API(X) \
    X(int32_t, clGetPlatformIDs, (uint32_t, void **, uint32_t *)) \
    X(int32_t, clGetDeviceIDs, (void *, uint64_t, uint32_t, void **, uint32_t *)) \
    X(int32_t, clGetDeviceInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    X(void *, clCreateContext, (const intptr_t *, uint32_t, void *const *, void *, void *, \
                                int32_t *)) \
    X(void *, clCreateCommandQueue, (void *, void *, uint64_t, int32_t *)) \
    X(void *, clCreateBuffer, (void *, uint64_t, size_t, void *, int32_t *)) \
    X(int32_t, clReleaseMemObject, (void *)) \
    X(int32_t, clEnqueueMigrateMemObjects, (void *, uint32_t, void *const *, uint64_t, uint32_t, \
                                            void *const *, void **)) \
    X(void *, clEnqueueMapBuffer, (void *, void *, uint32_t, uint64_t, size_t, size_t, uint32_t, \
                                   void *const *, void **, int32_t *)) \
    X(int32_t, clEnqueueWriteBuffer, (void *, void *, uint32_t, size_t, size_t, const void *, \
                                      uint32_t, void *const *, void **)) \
    X(int32_t, clEnqueueReadBuffer, (void *, void *, uint32_t, size_t, size_t, void *, uint32_t, \
                                     void *const *, void **)) \
    X(void *, clCreateProgramWithSource, (void *, uint32_t, const char **, const size_t *, \
                                          int32_t *)) \
    X(void *, clCreateProgramWithBinary, (void *, uint32_t, void *const *, const size_t *, \
                                          const unsigned char **, int32_t *, int32_t *)) \
    X(int32_t, clBuildProgram, (void *, uint32_t, void *const *, const char *, void *, void *)) \
    X(int32_t, clGetProgramInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    X(int32_t, clGetProgramBuildInfo, (void *, void *, uint32_t, size_t, void *, size_t *)) \
    X(int32_t, clReleaseProgram, (void *)) \
    X(void *, clCreateKernel, (void *, const char *, int32_t *)) \
    X(int32_t, clSetKernelArg, (void *, uint32_t, size_t, const void *)) \
    X(int32_t, clEnqueueNDRangeKernel, (void *, void *, uint32_t, const size_t *, const size_t *, \
                                        const size_t *, uint32_t, void *const *, void **)) \
    X(int32_t, clEnqueueMarkerWithWaitList, (void *, uint32_t, void *const *, void **)) \
    X(int32_t, clEnqueueBarrierWithWaitList, (void *, uint32_t, void *const *, void **)) \
    X(int32_t, clWaitForEvents, (uint32_t, void *const *)) \
    X(int32_t, clReleaseEvent, (void *)) \
    X(int32_t, clFlush, (void *)) \
    X(int32_t, clFinish, (void *))
/* clang-format on */

#endif
