/* Results as PyTorch's tensors: small ones in its memory, and large ones in the library's. */
#include "aten.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* From 2.14 on, PyTorch's stable C interface can make a tensor for Python, in half the time of
 * Tensor.new_empty_strided. Its functions give 0 if they succeed. */
static struct {
    bool is_there;
    int32_t (*empty_strided)(int64_t ndim, const int64_t *shape, const int64_t *strides,
                             int32_t dtype, int32_t device_type, int32_t device_index,
                             void **handle);
    int32_t (*to_object)(void *handle, void *type, void **object);
    int32_t (*release)(void *handle);
    int32_t cpu, dtypes[SBI_DTYPES];
} stable;

static bool find_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

static bool find_constant(void *library, const char *kind, const char *name, int32_t *value) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "aoti_torch_%s_%s", kind, name);
    int32_t (*get)(void);
    const bool found = find_function(library, symbol, (void *)&get);
    *value = found ? get() : 0;
    return found;
}

static bool find_stable(void *library) {
    bool found =
        find_function(library, "aoti_torch_empty_strided", (void *)&stable.empty_strided) &&
        find_function(library, "torch_tensor_to_pyobject", (void *)&stable.to_object) &&
        find_function(library, "aoti_torch_delete_tensor_object", (void *)&stable.release) &&
        find_constant(library, "device_type", "cpu", &stable.cpu);
    for (int i = 0; found && i < SBI_DTYPES; i++) {
        found = find_constant(library, "dtype", sb_dtype_name((sb_dtype)i), &stable.dtypes[i]);
    }
    return found;
}

PyObject *sbi_aten_link(PyObject *module, PyObject *args) {
    (void)module;
    const char *path;
    if (!PyArg_ParseTuple(args, "y", &path)) {
        return NULL;
    }
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    stable.is_there = library && find_stable(library);
    return PyBool_FromLong(stable.is_there);
}

static PyObject *empty_by_c(const sbi_view *layout) {
    void *handle, *object = NULL;
    if (stable.empty_strided(layout->ndim, layout->shape, layout->strides,
                             stable.dtypes[layout->dtype], stable.cpu, -1, &handle) != 0) {
        return PyErr_NoMemory();
    }
    const bool is_made = stable.to_object(handle, NULL, &object) == 0;
    stable.release(handle);
    return is_made ? object : PyErr_NoMemory();
}

PyObject *sbi_aten_empty(const sbi_aten_call *call, const sbi_view *layout) {
    return stable.is_there && call->site.place.device->is_host
               ? empty_by_c(layout)
               : sbi_aten_empty_like(call->model, layout);
}

/* Whether the elements fill a block that starts with the first. */
static bool is_block(const sbi_view *view) {
    int64_t low, high;
    return sbi_view_extent(view, &low, &high) && low == 0 && high + 1 == sbi_view_count(view);
}

/* PyTorch can resize its own memory, which it can't do to the library's. */
static PyObject *copy_out(const sbi_aten_call *call, const sb_tensor *tensor, size_t bytes) {
    sbi_view layout = tensor->view;
    if (bytes == 0) {
        sbi_view_set_c_order(&layout);
    }
    PyObject *object = sbi_aten_empty(call, &layout);
    if (!object || bytes == 0) {
        return object;
    }
    dlpack_tensor to;
    sb_dtype dtype;
    if (!sbi_aten_describe(object, &to, &dtype)) {
        Py_DECREF(object);
        return PyErr_Format(PyExc_RuntimeError, "PyTorch made a tensor that samebits can't fill");
    }
    memcpy(to.data, sb_tensor_data(tensor), bytes);
    return object;
}

PyObject *sbi_aten_deliver(sbi_aten_call *call, sb_tensor *tensor) {
    if (!tensor) {
        return Py_NewRef(Py_None);
    }
    sb_status status = SB_OK;
    const uint64_t bytes = (uint64_t)sb_tensor_count(tensor) * sb_dtype_size(tensor->view.dtype);
    const sb_tensor *owner = sbi_tensor_owner(tensor);
    if (bytes > 0 && (!owner->charged || owner->bytes == 0 || !is_block(&tensor->view))) {
        sb_tensor *view = tensor; /* of an operand, or one that repeats its elements */
        tensor = NULL;
        SBI_PY_AT(&call->site, status, sb_copy(NULL, &tensor, view));
        sb_tensor_release(view);
    }
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    const bool is_small = bytes == 0 || (bytes < SBI_ATEN_SMALL_BYTES && tensor->device->is_host);
    PyObject *object =
        is_small && call->model ? copy_out(call, tensor, (size_t)bytes) : sbi_aten_share(tensor);
    sb_tensor_release(tensor);
    return object;
}

PyObject *sbi_aten_deliver_all(sbi_aten_call *call, sb_tensor **tensors, int count) {
    PyObject *results = PyTuple_New(count);
    for (int i = 0; i < count; i++) {
        if (!results) {
            sb_tensor_release(tensors[i]);
            continue;
        }
        PyObject *result = sbi_aten_deliver(call, tensors[i]);
        if (!result || PyTuple_SetItem(results, i, result) != 0) {
            Py_CLEAR(results);
        }
    }
    return results;
}
