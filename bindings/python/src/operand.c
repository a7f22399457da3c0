/* Python objects in: tensors over their memory, by the buffer protocol or DLPack. */
#include "dlpack.h"

#include <string.h>

#include "base/error.h"
#include "ops/place.h"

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

sbi_py_opened sbi_py_wrap(sbi_py_operand *operand, const char *name, sb_dtype dtype, int ndim,
                          const int64_t *shape, const int64_t *strides, void *data) {
    if (ndim > SB_MAX_DIMS) {
        return too_many_axes(name, ndim);
    }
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
    if (!sbi_py_find_dtype(kind_of_format(buffer->format), buffer->itemsize * 8, &dtype)) {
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
    return sbi_py_wrap(operand, name, dtype, buffer->ndim, shape, strides, buffer->buf);
}

static sbi_py_opened open_number(sbi_py_operand *operand, const char *name, PyObject *number) {
    const bool is_real = PyFloat_CheckExact(number);
    int too_large = 0;
    if (is_real) {
        operand->number.real = PyFloat_AsDouble(number);
    } else {
        operand->number.integer = PyLong_AsLongLongAndOverflow(number, &too_large);
    }
    return too_large ? SBI_PY_FOREIGN
                     : sbi_py_wrap(operand, name, is_real ? SB_FLOAT64 : SB_INT64, 0, NULL, NULL,
                                   &operand->number);
}

sbi_py_opened sbi_py_open_described(sbi_py_operand *operand, const char *name,
                                    const dlpack_tensor *from) {
    sb_dtype dtype;
    if (!sbi_py_is_readable(from, &dtype)) {
        return SBI_PY_FOREIGN;
    }
    char *data = from->data ? (char *)from->data + from->byte_offset : NULL;
    if (sbi_py_wrap(operand, name, dtype, from->ndim, from->shape, from->strides, data) !=
        SBI_PY_OPEN) {
        return SBI_PY_FAILED;
    }
    if (sbi_py_is_on_gpu(from) && !sbi_py_settle_on_gpu(operand->tensor, from)) {
        sb_tensor_release(operand->tensor);
        operand->tensor = NULL;
        return SBI_PY_FAILED;
    }
    return SBI_PY_OPEN;
}

/* The capsule is not consumed. */
static sbi_py_opened open_capsule(sbi_py_operand *operand, const char *name, PyObject *capsule) {
    return sbi_py_open_described(operand, name,
                                 PyCapsule_GetPointer(capsule, SBI_PY_DLPACK_CAPSULE));
}

static bool is_capsule(PyObject *object) {
    return PyCapsule_IsValid(object, SBI_PY_DLPACK_CAPSULE);
}

static sbi_py_opened open_on_stream(sbi_py_site *site, sbi_py_operand *operand, const char *name,
                                    PyObject *pair) {
    site->place.stream = PyLong_AsVoidPtr(PyTuple_GetItem(pair, 1));
    return PyErr_Occurred() ? SBI_PY_FAILED : open_capsule(operand, name, PyTuple_GetItem(pair, 0));
}

static sbi_py_opened open_object(sbi_py_site *site, sbi_py_operand *operand, const char *name,
                                 PyObject *object, bool writable) {
    operand->tensor = NULL;
    operand->buffer.obj = NULL;
    if ((PyObject *)Py_TYPE(object) == sbi_py_ndarray) {
        return open_array(operand, name, object, writable);
    }
    if ((operand->tensor = sb_tensor_retain(sbi_py_tensor(object)))) {
        return SBI_PY_OPEN;
    }
    if (!writable && (PyFloat_CheckExact(object) || PyLong_CheckExact(object))) {
        return open_number(operand, name, object);
    }
    if (is_capsule(object)) {
        return open_capsule(operand, name, object);
    }
    if (PyTuple_CheckExact(object) && PyTuple_Size(object) == 2 &&
        is_capsule(PyTuple_GetItem(object, 0))) {
        return open_on_stream(site, operand, name, object);
    }
    return object == Py_None ? SBI_PY_OPEN : SBI_PY_FOREIGN;
}

sbi_py_opened sbi_py_open(sbi_py_site *site, sbi_py_operand *operand, const char *name,
                          PyObject *object, bool writable) {
    const sbi_py_opened state = open_object(site, operand, name, object, writable);
    const sb_tensor *tensor = operand->tensor;
    return !tensor || sbi_py_travels(tensor) || sbi_py_site_add(site, name, tensor->device)
               ? state
               : SBI_PY_FAILED;
}

bool sbi_py_open_adapted(sbi_py_site *site, sbi_py_operand *operand, const char *name,
                         PyObject *object) {
    if (sbi_py_open(site, operand, name, object, false) == SBI_PY_FAILED) {
        return false;
    }
    if (!operand->tensor) {
        PyErr_Format(PyExc_TypeError, "%s must be an array of aligned, native numbers", name);
    }
    return operand->tensor != NULL;
}

sb_status sbi_py_bring(sbi_py_operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sb_tensor *brought;
        SBI_TRY(sbi_bring(NULL, &brought, operands[i].tensor));
        sb_tensor_release(operands[i].tensor);
        operands[i].tensor = brought;
    }
    return SB_OK;
}

void sbi_py_close(sbi_py_operand *operand) {
    sb_tensor_release(operand->tensor);
    if (operand->buffer.obj) {
        PyBuffer_Release(&operand->buffer);
    }
}
