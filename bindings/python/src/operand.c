/* Python objects in: tensors over their memory, by the buffer protocol or DLPack. */
#include "core.h"

#include <string.h>

#include "base/integer.h"

/* DLPack's numbers for the kinds of element, and for host memory. */
enum {
    KIND_INT = 0,
    KIND_UINT = 1,
    KIND_FLOAT = 2,
    KIND_BFLOAT = 4,
    KIND_BOOL = 6,
    KIND_OTHER = -1,
    DEVICE_CPU = 1,
    DEVICE_PINNED = 3
};

/* The layout of DLPack's DLTensor, with which the content of a "dltensor" capsule starts. */
typedef struct dlpack_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t kind, bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL for C order */
    uint64_t byte_offset;
} dlpack_tensor;

static bool find_dtype(int kind, Py_ssize_t bits, sb_dtype *dtype) {
    static const struct {
        int kind, bits;
        sb_dtype dtype;
    } types[] = {
        {KIND_FLOAT, 32, SB_FLOAT32}, {KIND_FLOAT, 64, SB_FLOAT64},   {KIND_BOOL, 8, SB_BOOL},
        {KIND_INT, 64, SB_INT64},     {KIND_INT, 32, SB_INT32},       {KIND_INT, 16, SB_INT16},
        {KIND_INT, 8, SB_INT8},       {KIND_UINT, 64, SB_UINT64},     {KIND_UINT, 32, SB_UINT32},
        {KIND_UINT, 16, SB_UINT16},   {KIND_BFLOAT, 16, SB_BFLOAT16}, {KIND_UINT, 8, SB_UINT8},
        {KIND_FLOAT, 16, SB_FLOAT16},
    };
    for (size_t i = 0; i < SBI_COUNT(types); i++) {
        if (types[i].kind == kind && types[i].bits == bits) {
            *dtype = types[i].dtype;
            return true;
        }
    }
    return false;
}

/* The kind of a struct-module format that is one number in this machine's byte order. */
static int kind_of_format(const char *format) {
    const char native = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';
    format += *format == '@' || *format == '=' || *format == native;
    if (format[0] == '\0' || format[1] != '\0') {
        return KIND_OTHER;
    }
    return strchr("fde", *format)     ? KIND_FLOAT
           : strchr("bhilq", *format) ? KIND_INT
           : strchr("BHILQ", *format) ? KIND_UINT
           : *format == '?'           ? KIND_BOOL
                                      : KIND_OTHER;
}

static sbi_py_opened too_many_axes(const char *name, int ndim) {
    PyErr_Format(PyExc_ValueError, "%s has %d axes, but the limit is %d", name, ndim, SB_MAX_DIMS);
    return SBI_PY_FAILED;
}

static sbi_py_opened wrap(sbi_py_operand *operand, sb_dtype dtype, int ndim, const int64_t *shape,
                          const int64_t *strides, void *data) {
    const sb_status status =
        sb_tensor_wrap(&operand->tensor, dtype, ndim, shape, strides, data, NULL, NULL);
    if (status != SB_OK) {
        sbi_py_raise(status);
        return SBI_PY_FAILED;
    }
    return SBI_PY_OPEN;
}

static sbi_py_opened open_array(sbi_py_operand *operand, const char *name, PyObject *array,
                                bool writable) {
    Py_buffer *buffer = &operand->buffer;
    if (PyObject_GetBuffer(array, buffer, writable ? PyBUF_RECORDS : PyBUF_RECORDS_RO) != 0) {
        PyErr_Clear(); /* read-only, or a type with no format: samebits._arrays says which */
        buffer->obj = NULL;
        return SBI_PY_FOREIGN;
    }
    sb_dtype dtype;
    if (!find_dtype(kind_of_format(buffer->format), buffer->itemsize * 8, &dtype)) {
        return SBI_PY_FOREIGN;
    }
    if (buffer->ndim > SB_MAX_DIMS) {
        return too_many_axes(name, buffer->ndim);
    }
    int64_t shape[SB_MAX_DIMS], strides[SB_MAX_DIMS];
    uintptr_t addresses = (uintptr_t)buffer->buf;
    for (int axis = 0; axis < buffer->ndim; axis++) {
        shape[axis] = buffer->shape[axis];
        strides[axis] = buffer->strides[axis] / buffer->itemsize;
        addresses |= shape[axis] > 1 ? (uintptr_t)buffer->strides[axis] : 0;
    }
    if (buffer->len > 0 && (addresses & (uintptr_t)(buffer->itemsize - 1)) != 0) {
        return SBI_PY_FOREIGN;
    }
    return wrap(operand, dtype, buffer->ndim, shape, strides, buffer->buf);
}

static sbi_py_opened open_dlpack(sbi_py_operand *operand, const char *name,
                                 const dlpack_tensor *from) {
    sb_dtype dtype;
    if ((from->device_type != DEVICE_CPU && from->device_type != DEVICE_PINNED) ||
        from->lanes != 1 || !find_dtype(from->kind, from->bits, &dtype)) {
        return SBI_PY_FOREIGN;
    }
    if (from->ndim > SB_MAX_DIMS) {
        return too_many_axes(name, from->ndim);
    }
    char *data = from->data ? (char *)from->data + from->byte_offset : NULL;
    return wrap(operand, dtype, from->ndim, from->shape, from->strides, data);
}

static sbi_py_opened open_number(sbi_py_operand *operand, PyObject *number) {
    const bool is_real = PyFloat_CheckExact(number);
    int too_large = 0;
    if (is_real) {
        operand->number.real = PyFloat_AsDouble(number);
    } else {
        operand->number.integer = PyLong_AsLongLongAndOverflow(number, &too_large);
    }
    return too_large
               ? SBI_PY_FOREIGN
               : wrap(operand, is_real ? SB_FLOAT64 : SB_INT64, 0, NULL, NULL, &operand->number);
}

sbi_py_opened sbi_py_open(sbi_py_operand *operand, const char *name, PyObject *object,
                          bool writable) {
    operand->tensor = NULL;
    operand->buffer.obj = NULL;
    if ((PyObject *)Py_TYPE(object) == sbi_py_ndarray) {
        return open_array(operand, name, object, writable);
    }
    if ((operand->tensor = sb_tensor_retain(sbi_py_tensor(object)))) {
        return SBI_PY_OPEN;
    }
    if (!writable && (PyFloat_CheckExact(object) || PyLong_CheckExact(object))) {
        return open_number(operand, object);
    }
    if (PyCapsule_IsValid(object, "dltensor")) {
        return open_dlpack(operand, name, PyCapsule_GetPointer(object, "dltensor"));
    }
    return object == Py_None ? SBI_PY_OPEN : SBI_PY_FOREIGN;
}

bool sbi_py_open_adapted(sbi_py_operand *operand, const char *name, PyObject *object) {
    if (sbi_py_open(operand, name, object, false) != SBI_PY_FAILED && !operand->tensor) {
        PyErr_Format(PyExc_TypeError, "%s must be an array of aligned, native numbers", name);
    }
    return operand->tensor != NULL;
}

void sbi_py_close(sbi_py_operand *operand) {
    sb_tensor_release(operand->tensor);
    if (operand->buffer.obj) {
        PyBuffer_Release(&operand->buffer);
    }
}
