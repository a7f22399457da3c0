/* DLPack: other libraries' tensors in, and ours out, without a copy. */
#include "dlpack.h"

#include <stdio.h>

#include "base/memory.h"
#include "gpu/buffers.h"

enum {
    DEVICE_CPU = 1,
    DEVICE_CUDA = 2,
    DEVICE_CUDA_HOST = 3,
    DEVICE_ROCM = 10,
    DEVICE_ROCM_HOST = 11
};

/* DLManagedTensor. */
typedef struct dlpack_managed {
    dlpack_tensor tensor;
    void *owner;
    void (*deleter)(struct dlpack_managed *self);
} dlpack_managed;

static const struct {
    int kind, bits;
} types[SBI_DTYPES] = {
    [SB_FLOAT32] = {KIND_FLOAT, 32},   [SB_FLOAT64] = {KIND_FLOAT, 64},
    [SB_BOOL] = {KIND_BOOL, 8},        [SB_INT64] = {KIND_INT, 64},
    [SB_INT32] = {KIND_INT, 32},       [SB_INT16] = {KIND_INT, 16},
    [SB_INT8] = {KIND_INT, 8},         [SB_UINT64] = {KIND_UINT, 64},
    [SB_UINT32] = {KIND_UINT, 32},     [SB_UINT16] = {KIND_UINT, 16},
    [SB_BFLOAT16] = {KIND_BFLOAT, 16}, [SB_UINT8] = {KIND_UINT, 8},
    [SB_FLOAT16] = {KIND_FLOAT, 16},
};

bool sbi_py_find_dtype(int kind, Py_ssize_t bits, sb_dtype *dtype) {
    for (int i = 0; i < SBI_DTYPES; i++) {
        if (types[i].kind == kind && types[i].bits == bits) {
            *dtype = (sb_dtype)i;
            return true;
        }
    }
    return false;
}

bool sbi_py_settle_on_gpu(sb_tensor *tensor, const dlpack_tensor *from) {
    char name[32];
    snprintf(name, sizeof name, "%s:%d", from->device_type == DEVICE_CUDA ? "cuda" : "hip",
             from->device_id);
    sbi_py_site site;
    if (!sbi_py_site_named(&site, name)) {
        return false;
    }
    sbi_buffer *buffer = sbi_buffer_borrow((sbi_gpu *)site.place.device, tensor->view.memory);
    if (!buffer) {
        return sbi_py_raise(SB_ERROR_MEMORY);
    }
    tensor->device = site.place.device;
    tensor->view.memory = tensor->owner = buffer;
    tensor->release = sbi_buffer_free;
    return true;
}

bool sbi_py_is_on_gpu(const dlpack_tensor *tensor) {
    return tensor->device_type == DEVICE_CUDA || tensor->device_type == DEVICE_ROCM;
}

bool sbi_py_is_readable(const dlpack_tensor *tensor, sb_dtype *dtype) {
    const int where = tensor->device_type;
    return (sbi_py_is_on_gpu(tensor) || where == DEVICE_CPU || where == DEVICE_CUDA_HOST ||
            where == DEVICE_ROCM_HOST) &&
           tensor->lanes == 1 && sbi_py_find_dtype(tensor->kind, tensor->bits, dtype);
}

/* The consumer may call this on any thread, without the GIL. */
static void delete_managed(dlpack_managed *managed) {
    sb_tensor_release(managed->owner);
    sbi_free(managed);
}

/* A consumer renames the capsule, and then owns the content. */
static void delete_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, SBI_PY_DLPACK_CAPSULE)) {
        delete_managed(PyCapsule_GetPointer(capsule, SBI_PY_DLPACK_CAPSULE));
    }
}

dlpack_tensor sbi_py_describe(const sb_tensor *tensor) {
    const sbi_view *view = &tensor->view;
    dlpack_tensor described = {.data = sb_tensor_data(tensor),
                               .device_type = DEVICE_CPU,
                               .ndim = view->ndim,
                               .kind = (uint8_t)types[view->dtype].kind,
                               .bits = (uint8_t)types[view->dtype].bits,
                               .lanes = 1,
                               .shape = view->shape,
                               .strides = view->strides};
    if (!tensor->device->is_host) {
        const sbi_gpu *gpu = (const sbi_gpu *)tensor->device;
        const sbi_buffer *buffer = view->memory;
        described.data =
            (char *)buffer->memory + view->offset * (int64_t)sb_dtype_size(view->dtype);
        described.device_type = gpu->driver == &sbi_cuda_driver ? DEVICE_CUDA : DEVICE_ROCM;
        described.device_id = gpu->index;
    }
    return described;
}

PyObject *sbi_py_export_dlpack(sb_tensor *tensor) {
    const sbi_device *device = tensor->device;
    if (device->is_host || !device->address) {
        return PyErr_Format(PyExc_ValueError, "a tensor on device '%s' has no GPU address to share",
                            device->name);
    }
    dlpack_managed *managed = sbi_alloc(sizeof *managed);
    if (!managed) {
        return sbi_py_raise(SB_ERROR_MEMORY);
    }
    *managed = (dlpack_managed){sbi_py_describe(tensor), sb_tensor_retain(tensor), delete_managed};
    PyObject *capsule = PyCapsule_New(managed, SBI_PY_DLPACK_CAPSULE, delete_capsule);
    if (!capsule) {
        delete_managed(managed);
    }
    return capsule;
}
