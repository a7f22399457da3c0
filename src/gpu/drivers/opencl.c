/* The OpenCL driver, over the ICD loader. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "gpu/driver.h"
#include "gpu/drivers/library.h"
#include "gpu/drivers/opencl_api.h"

enum {
    SBI_OPENCL_CONSTANTS(SBI_API_CONSTANT) MOST_DEVICES = 16,
    MOST_QUEUES = 4
};

static struct { SBI_OPENCL_API(SBI_API_FIELD) } api;

typedef struct device {
    void *id, *context;
    void *queues[MOST_QUEUES]; /* the first is the default */
    int queue_count;
} device;

static device devices[MOST_DEVICES];

static sb_status check(const char *call, int32_t error) {
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY ||
        error == CL_INVALID_BUFFER_SIZE) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of device memory: %s gave error %d", call, error);
    }
    return error == 0 ? SB_OK : SBI_FAIL(SB_ERROR_DEVICE, "%s gave error %d", call, error);
}

#define CALL(name, ...) check(#name, api.name(__VA_ARGS__))
/* For the calls that return a handle, and put their error last. */
#define CREATE(handle, name, ...)                                                                  \
    do {                                                                                           \
        int32_t error;                                                                             \
        (handle) = api.name(__VA_ARGS__, &error);                                                  \
        SBI_TRY(check(#name, error));                                                              \
    } while (0)

static uint64_t type_of(void *id) {
    uint64_t type = 0;
    api.clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type;
}

/* Hardware comes before software devices. */
static sb_status count(int *found) {
    static const sbi_symbol symbols[] = {SBI_OPENCL_API(SBI_API_SYMBOL){NULL, NULL}};
    SBI_TRY(
        sbi_library_open((const char *const[]){"libOpenCL.so.1", "libOpenCL.so", NULL}, symbols));
    void *platforms[MOST_DEVICES], *ids[MOST_DEVICES];
    uint32_t platform_count = 0; /* a loader with no platforms gives an error */
    api.clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    *found = 0;
    for (int software = 0; software < 2; software++) {
        for (uint32_t p = 0; p < platform_count && p < MOST_DEVICES; p++) {
            uint32_t listed = 0;
            api.clGetDeviceIDs(platforms[p],
                               CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR,
                               MOST_DEVICES, ids, &listed);
            for (uint32_t i = 0; i < listed && i < MOST_DEVICES && *found < MOST_DEVICES; i++) {
                if (((type_of(ids[i]) & CL_DEVICE_TYPE_CPU) != 0) == software) {
                    devices[(*found)++].id = ids[i];
                }
            }
        }
    }
    return SB_OK;
}

static sb_status read_text(void *id, uint32_t what, char text[SBI_FACT_SIZE]) {
    char whole[1024];
    SBI_TRY(CALL(clGetDeviceInfo, id, what, sizeof whole, whole, NULL));
    snprintf(text, SBI_FACT_SIZE, "%.*s", SBI_FACT_SIZE - 1, whole);
    return SB_OK;
}

static sb_status describe(int index, sbi_gpu_facts *facts) {
    void *id = devices[index].id;
    facts->is_software = (type_of(id) & CL_DEVICE_TYPE_CPU) != 0;
    SBI_TRY(read_text(id, CL_DEVICE_NAME, facts->hardware));
    SBI_TRY(read_text(id, CL_DEVICE_VENDOR, facts->architecture));
    SBI_TRY(read_text(id, CL_DRIVER_VERSION, facts->driver));
    return read_text(id, CL_DEVICE_VERSION, facts->compiler);
}

static sb_status create_queue(void *own, void **queue) {
    device *d = own;
    if (d->queue_count == MOST_QUEUES) {
        return SBI_FAIL(SB_ERROR_DEVICE, "the device has too many queues");
    }
    CREATE(*queue, clCreateCommandQueue, d->context, d->id, 0);
    d->queues[d->queue_count++] = *queue;
    return SB_OK;
}

static sb_status open_device(int index, void **own) {
    device *d = *own = &devices[index];
    uint64_t features;
    uint32_t little;
    size_t threads;
    SBI_TRY(
        CALL(clGetDeviceInfo, d->id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof features, &features, NULL));
    SBI_TRY(CALL(clGetDeviceInfo, d->id, CL_DEVICE_ENDIAN_LITTLE, sizeof little, &little, NULL));
    SBI_TRY(CALL(clGetDeviceInfo, d->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof threads, &threads,
                 NULL));
    const char *lack =
        !(features & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) && !(type_of(d->id) & CL_DEVICE_TYPE_CPU)
            ? "correctly rounded division"
        : !little || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
            ? "little-endian memory, as the host must"
        : threads < 256 ? "groups of 256 threads"
                        : NULL;
    if (lack) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "it does not have %s", lack);
    }
    if (!d->context) {
        CREATE(d->context, clCreateContext, NULL, 1, &d->id, NULL, NULL);
    }
    void *queue;
    return d->queue_count > 0 ? SB_OK : create_queue(d, &queue);
}

static sb_status enter(void *own) {
    (void)own;
    return SB_OK;
}

/* Some drivers start no work until they are told to. */
static void leave(void *own) {
    api.clFlush(((device *)own)->queues[0]);
}

static void *queue_of(void *own, void *queue) {
    return queue ? queue : ((device *)own)->queues[0];
}

/* A driver may put off finding the memory until its first use, when it is too late to make room. */
static sb_status claim(void *queue, void *memory) {
    SBI_TRY(CALL(clEnqueueMigrateMemObjects, queue, 1, &memory,
                 CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL));
    return CALL(clFinish, queue);
}

static sb_status allocate(void *own, uint64_t bytes, void **memory) {
    if (bytes > SIZE_MAX) {
        return check("clCreateBuffer", CL_INVALID_BUFFER_SIZE);
    }
    CREATE(*memory, clCreateBuffer, ((device *)own)->context, CL_MEM_READ_WRITE, (size_t)bytes,
           NULL);
    const sb_status status = claim(queue_of(own, NULL), *memory);
    if (status != SB_OK) {
        api.clReleaseMemObject(*memory);
    }
    return status;
}

static void free_memory(void *own, void *memory) {
    (void)own;
    api.clReleaseMemObject(memory);
}

static sb_status pin(void *own, size_t bytes, void **host) {
    void *memory;
    CREATE(memory, clCreateBuffer, ((device *)own)->context,
           CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
    int32_t error;
    *host = api.clEnqueueMapBuffer(queue_of(own, NULL), memory, true, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   bytes, 0, NULL, NULL, &error);
    if (error != 0) {
        api.clReleaseMemObject(memory);
    }
    return check("clEnqueueMapBuffer", error);
}

static sb_status upload(void *own, void *queue, void *memory, uint64_t offset, const void *host,
                        size_t bytes) {
    return CALL(clEnqueueWriteBuffer, queue_of(own, queue), memory, false, (size_t)offset, bytes,
                host, 0, NULL, NULL);
}

static sb_status download(void *own, void *queue, void *host, void *memory, uint64_t offset,
                          size_t bytes) {
    return CALL(clEnqueueReadBuffer, queue_of(own, queue), memory, false, (size_t)offset, bytes,
                host, 0, NULL, NULL);
}

static sb_status build(const device *d, void *program, const char *flags) {
    char options[1024];
    snprintf(options, sizeof options, "%s %s", sbi_opencl_driver.flags, flags);
    const sb_status status = CALL(clBuildProgram, program, 1, &d->id, options, NULL, NULL);
    size_t size = 0;
    if (status == SB_ERROR_DEVICE &&
        api.clGetProgramBuildInfo(program, d->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) == 0 &&
        size > 1) {
        char *log = sbi_alloc(size);
        if (log &&
            api.clGetProgramBuildInfo(program, d->id, CL_PROGRAM_BUILD_LOG, size, log, NULL) == 0) {
            sbi_set_error("%s: %.800s", sb_last_error(), log);
        }
        sbi_free(log);
    }
    return status;
}

static sb_status take_binary(void *program, sbi_bytes *binary) {
    size_t size;
    SBI_TRY(CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    SBI_TRY(sbi_bytes_reserve(binary, size));
    binary->size = size;
    return CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof(void *), &binary->data,
                NULL);
}

static sb_status compile(void *own, const char *source, const char *flags, sbi_bytes *binary) {
    void *program;
    CREATE(program, clCreateProgramWithSource, ((device *)own)->context, 1, &source, NULL);
    sb_status status = build(own, program, flags);
    if (status == SB_OK) {
        status = take_binary(program, binary);
    }
    api.clReleaseProgram(program);
    return status;
}

static sb_status load(void *own, const void *binary, size_t bytes, const char *flags,
                      void **module) {
    const device *d = own;
    const unsigned char *data = binary;
    CREATE(*module, clCreateProgramWithBinary, d->context, 1, &d->id, &bytes, &data, NULL);
    const sb_status status = build(d, *module, flags);
    if (status != SB_OK) {
        api.clReleaseProgram(*module);
    }
    return status;
}

static sb_status find(void *own, void *module, const char *name, void **kernel) {
    (void)own;
    CREATE(*kernel, clCreateKernel, module, name);
    return SB_OK;
}

static sb_status launch(void *own, void *queue, const sbi_launch *l) {
    SBI_TRY(CALL(clSetKernelArg, l->kernel, 0, l->params_size, l->params));
    SBI_TRY(CALL(clSetKernelArg, l->kernel, 1, sizeof l->first_group, &l->first_group));
    for (int i = 0; i < l->buffer_count; i++) {
        SBI_TRY(CALL(clSetKernelArg, l->kernel, (uint32_t)(2 + i), sizeof(void *), &l->buffers[i]));
    }
    const size_t local = (size_t)l->threads, global = local * (size_t)l->groups;
    return CALL(clEnqueueNDRangeKernel, queue_of(own, queue), l->kernel, 1, NULL, &global, &local,
                0, NULL, NULL);
}

static sb_status mark(void *own, void *queue, void **event) {
    void *fresh;
    SBI_TRY(CALL(clEnqueueMarkerWithWaitList, queue_of(own, queue), 0, NULL, &fresh));
    if (*event) {
        api.clReleaseEvent(*event);
    }
    *event = fresh;
    return CALL(clFlush, queue_of(own, queue));
}

static sb_status follow(void *own, void *queue, void *event) {
    return CALL(clEnqueueBarrierWithWaitList, queue_of(own, queue), 1, &event, NULL);
}

static sb_status wait_for(void *own, void *event) {
    (void)own;
    return CALL(clWaitForEvents, 1, &event);
}

static sb_status synchronise(void *own) {
    const device *d = own;
    for (int i = 0; i < d->queue_count; i++) {
        SBI_TRY(CALL(clFinish, d->queues[i]));
    }
    return SB_OK;
}

const sbi_driver sbi_opencl_driver = {
    .name = "opencl",
    .flags = "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w",
    .count = count,
    .describe = describe,
    .open = open_device,
    .enter = enter,
    .leave = leave,
    .allocate = allocate,
    .free = free_memory,
    .pin = pin,
    .upload = upload,
    .download = download,
    .compile = compile,
    .load = load,
    .find = find,
    .launch = launch,
    .create_queue = create_queue,
    .mark = mark,
    .follow = follow,
    .wait = wait_for,
    .synchronise = synchronise,
};
