/* Two devices, whose memory is the host's. */
#include "stand_in.h"

typedef EITHER(CUdeviceptr, hipDeviceptr_t) address;
typedef EITHER(CUevent, hipEvent_t) event;
typedef EITHER(CUmodule, hipModule_t) module;
typedef EITHER(CUfunction, hipFunction_t) function;

typedef enum kind {
    FREED,
    CONTEXT,
    MEMORY,
    PINNED,
    STREAM,
    EVENT,
    MODULE,
    KERNEL
} kind;

/* A handle is the address of the data. */
typedef struct object {
    kind kind;
    int device;
    char *data;
    size_t bytes;
    const char *image;
    bool recorded;
} object;

static object objects[256];
static int object_count, calls, current = EITHER(-1, 0), last_error;
static bool started, busy;

int stand_in_call(const char *name) {
    const int error = ++calls == setting("STAND_IN_FAIL", 0) ? setting("STAND_IN_ERROR", 999) : 0;
    printf("%s %s\n", error ? "failing" : "call", name);
    last_error = error ? error : last_error;
    return error;
}

int stand_in_device(void) {
    assert(started && current >= 0);
    return current;
}

static void *create(kind what, int device, size_t bytes) {
    assert(object_count < 256);
    objects[object_count] = (object){what, device, calloc(bytes, 1), bytes};
    return objects[object_count++].data;
}

static object *find(kind what, uintptr_t at, size_t bytes) {
    for (object *o = objects; o < objects + object_count; o++) {
        if (o->kind == what && at >= (uintptr_t)o->data &&
            at + bytes <= (uintptr_t)o->data + o->bytes) {
            assert(what == CONTEXT || o->device == stand_in_device());
            return o;
        }
    }
    abort();
}

#define CREATE(what, bytes) create(what, stand_in_device(), bytes)
#define FIND(what, handle) find(what, (uintptr_t)(handle), 1)

void *stand_in_memory(uintptr_t at, size_t bytes) {
    const object *o = find(MEMORY, at, bytes);
    return o->data + (at - (uintptr_t)o->data);
}

void stand_in_queue_work(stream queue) {
    stand_in_device();
    printf("on %s stream\n", queue && FIND(STREAM, queue) ? "a created" : "the default");
    busy = true;
}

__attribute__((destructor)) static void check_end(void) {
    assert(current == EITHER(-1, 0));
}

result EITHER(cuInit, hipInit)(unsigned flags) {
    BEGIN()
    assert(flags == 0);
    started = true;
    return 0;
}

result EITHER(cuDriverGetVersion, hipRuntimeGetVersion)(int *version) {
    BEGIN()
    *version = EITHER(setting("STAND_IN_VERSION", 13010), 60443482);
    return 0;
}

result EITHER(cuDeviceGetCount, hipGetDeviceCount)(int *count) {
    BEGIN()
    assert(started);
    *count = 2;
    return 0;
}

/* CUDA's devices are handles, so they are not given their ordinals here. */
#define FIRST_DEVICE EITHER(70, 0)

result EITHER(cuDeviceGet, hipDeviceGet)(int *device, int ordinal) {
    BEGIN()
    assert(started && ordinal >= 0 && ordinal < 2);
    *device = FIRST_DEVICE + ordinal;
    return 0;
}

result EITHER(cuDeviceGetName, hipDeviceGetName)(char *name, int size, int device) {
    BEGIN()
    snprintf(name, (size_t)size, "Stand-in %d", device - FIRST_DEVICE);
    return 0;
}

#ifdef STAND_IN_HIP

const char *hipGetErrorName(result error) {
    assert(last_error == 0); /* it was not left for PyTorch to find */
    return error == hipErrorOutOfMemory ? "NO_MEMORY" : NULL;
}

result hipGetLastError(void) {
    const result error = last_error;
    last_error = 0;
    return error;
}

#if HIP_VERSION_MAJOR < 6
#define hipDeviceProp_tR0000 hipDeviceProp_t
#else
#include <hip/hip_deprecated.h>
#endif

result hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *properties, int device) {
    BEGIN()
    assert(device >= 0 && device < 2);
    *properties = (hipDeviceProp_tR0000){.gcnArchName = "gfx942:sramecc+:xnack-"};
    return 0;
}

result hipGetDevice(int *device) {
    BEGIN()
    *device = current;
    return 0;
}

/* Going back to device 0 takes effect even if it fails. */
result hipSetDevice(int device) {
    current = device == 0 ? 0 : current;
    BEGIN()
    current = device;
    return 0;
}

#else

result cuGetErrorName(result error, const char **name) {
    *name = error == CUDA_ERROR_OUT_OF_MEMORY ? "NO_MEMORY" : NULL;
    return *name ? 0 : CUDA_ERROR_INVALID_VALUE;
}

/* The real NVRTC asks the driver for this, for its cache. */
result cuGetExportTable(const void **table, const CUuuid *id) {
    (void)id;
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

result cuDeviceGetAttribute(int *value, CUdevice_attribute what, CUdevice device) {
    BEGIN()
    const bool major = what == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
    assert(device >= FIRST_DEVICE &&
           (major || what == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    const int architecture = setting("STAND_IN_ARCHITECTURE", 90);
    *value = major ? architecture / 10 : architecture % 10;
    return 0;
}

result cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    BEGIN()
    assert(started && device >= FIRST_DEVICE);
    *context = create(CONTEXT, device - FIRST_DEVICE, 1);
    return 0;
}

result cuCtxPushCurrent(CUcontext context) {
    BEGIN()
    assert(current < 0);
    current = FIND(CONTEXT, context)->device;
    return 0;
}

result cuCtxPopCurrent(CUcontext *context) {
    stand_in_device();
    current = -1;
    *context = NULL;
    return stand_in_call(__func__);
}

#endif

result EITHER(cuMemAlloc, hipMalloc)(address *memory, size_t bytes) {
    BEGIN()
    assert(bytes > 0);
    *memory = (address)CREATE(MEMORY, bytes);
    return 0;
}

result EITHER(cuMemFree, hipFree)(address memory) {
    BEGIN()
    object *o = FIND(MEMORY, memory);
    assert(!busy && (address)o->data == memory);
    o->kind = FREED;
    return 0;
}

result EITHER(cuMemHostAlloc, hipHostMalloc)(void **host, size_t bytes, unsigned flags) {
    BEGIN()
    assert(flags == 0);
    *host = CREATE(PINNED, bytes);
    return 0;
}

result EITHER(cuMemcpyHtoDAsync, hipMemcpyHtoDAsync)(address to, EITHER(const, ) void *from,
                                                     size_t bytes, stream queue) {
    BEGIN()
    stand_in_queue_work(queue);
    find(PINNED, (uintptr_t)from, bytes);
    memcpy(stand_in_memory((uintptr_t)to, bytes), from, bytes);
    return 0;
}

result EITHER(cuMemcpyDtoHAsync, hipMemcpyDtoHAsync)(void *to, address from, size_t bytes,
                                                     stream queue) {
    BEGIN()
    stand_in_queue_work(queue);
    find(PINNED, (uintptr_t)to, bytes);
    memcpy(to, stand_in_memory((uintptr_t)from, bytes), bytes);
    return 0;
}

result EITHER(cuModuleLoadData, hipModuleLoadData)(module *out, const void *image) {
    BEGIN()
    *out = CREATE(MODULE, 1);
    FIND(MODULE, *out)->image = image;
    return 0;
}

/* A binary is its source, or a real cubin. It is read only now, as by a driver that loads lazily.
 */
result EITHER(cuModuleGetFunction, hipModuleGetFunction)(function *out, module from,
                                                         const char *name) {
    BEGIN()
    const char *image = FIND(MODULE, from)->image;
    assert(strstr(image, name) || strncmp(image, "\177ELF", 4) == 0);
    *out = CREATE(KERNEL, 1);
    return 0;
}

/* The one kernel takes (int32 p, int64 first_group, int32 *x, NULL), and adds p * GROUP to x[0]. */
result EITHER(cuLaunchKernel, hipModuleLaunchKernel)(function kernel, unsigned groups,
                                                     unsigned groups_y, unsigned groups_z,
                                                     unsigned threads, unsigned threads_y,
                                                     unsigned threads_z, unsigned shared,
                                                     stream queue, void **arguments, void **extra) {
    BEGIN()
    stand_in_queue_work(queue);
    FIND(KERNEL, kernel);
    assert(threads == 256 && groups_y * groups_z * threads_y * threads_z == 1 && !shared && !extra);
    assert(*(void **)arguments[3] == NULL);
    int32_t *x = stand_in_memory((uintptr_t)(*(void **)arguments[2]), sizeof *x);
    for (int64_t group = 0; group < groups; group++) {
        *x += *(int32_t *)arguments[0] * (int32_t)(*(int64_t *)arguments[1] + group);
    }
    return 0;
}

result EITHER(cuStreamCreate, hipStreamCreateWithFlags)(stream *queue, unsigned flags) {
    BEGIN()
    assert(flags == EITHER(CU_STREAM_NON_BLOCKING, hipStreamNonBlocking));
    *queue = CREATE(STREAM, 1);
    return 0;
}

result EITHER(cuEventCreate, hipEventCreateWithFlags)(event *out, unsigned flags) {
    BEGIN()
    assert(flags == EITHER(CU_EVENT_DISABLE_TIMING, hipEventDisableTiming));
    *out = CREATE(EVENT, 1);
    return 0;
}

result EITHER(cuEventRecord, hipEventRecord)(event mark, stream queue) {
    BEGIN()
    stand_in_queue_work(queue);
    FIND(EVENT, mark)->recorded = true;
    return 0;
}

result EITHER(cuStreamWaitEvent, hipStreamWaitEvent)(stream queue, event mark, unsigned flags) {
    BEGIN()
    stand_in_queue_work(queue);
    assert(FIND(EVENT, mark)->recorded && flags == 0);
    return 0;
}

result EITHER(cuEventSynchronize, hipEventSynchronize)(event mark) {
    BEGIN()
    assert(FIND(EVENT, mark)->recorded);
    return 0;
}

result EITHER(cuCtxSynchronize, hipDeviceSynchronize)(void) {
    stand_in_device();
    busy = false;
    return stand_in_call(__func__);
}
