/* Tensors out: NumPy arrays over the library's memory, without a copy. */
#include "core.h"

#include "cpu/cpu.h"

/* An array's base. It keeps the tensor alive and exports the bytes that the tensor spans. */
typedef struct storage {
    PyObject base;
    sb_tensor *tensor;
    char *lowest;
    Py_ssize_t bytes;
    bool read_only;
} storage;

PyObject *sbi_py_ndarray;

static PyTypeObject *storage_type;
static PyObject *numpy_dtypes[SBI_DTYPES]; /* NULL for bfloat16, which NumPy lacks */

static int storage_export(PyObject *self, Py_buffer *buffer, int flags) {
    const storage *own = (storage *)self;
    return PyBuffer_FillInfo(buffer, self, own->lowest, own->bytes, own->read_only, flags);
}

static void storage_free(PyObject *self) {
    sb_tensor_release(((storage *)self)->tensor);
    sbi_py_free(self);
}

/* Takes over the reference to the tensor, also when it fails. */
static storage *storage_new(sb_tensor *tensor) {
    storage *own = PyObject_New(storage, storage_type);
    if (!own) {
        sb_tensor_release(tensor);
        return NULL;
    }
    const int64_t size = (int64_t)sb_dtype_size(tensor->view.dtype);
    own->tensor = tensor;
    own->lowest = sb_tensor_data(tensor);
    own->bytes = 0;
    int64_t low, high;
    if (sb_tensor_count(tensor) > 0 && sbi_view_extent(&tensor->view, &low, &high)) {
        own->lowest += low * size;
        own->bytes = (Py_ssize_t)((high - low + 1) * size);
    }
    return own;
}

/* numpy.ndarray(shape, dtype, buffer[, offset, strides]) */
static PyObject *new_array(storage *own, PyObject *shape, PyObject *dtype) {
    const sbi_view *view = &own->tensor->view;
    if (own->bytes == 0 || sbi_view_is_c_order(view)) {
        return PyObject_CallFunctionObjArgs(sbi_py_ndarray, shape, dtype, own, NULL);
    }
    const Py_ssize_t offset = (char *)sb_tensor_data(own->tensor) - own->lowest;
    PyObject *strides =
        sbi_py_integers(view->ndim, view->strides, (int64_t)sb_dtype_size(view->dtype));
    return strides
               ? PyObject_CallFunction(sbi_py_ndarray, "OOOnN", shape, dtype, own, offset, strides)
               : NULL;
}

PyObject *sbi_py_array(sb_tensor *tensor, bool read_only) {
    storage *own = storage_new(tensor);
    if (!own) {
        return NULL;
    }
    own->read_only = read_only;
    const sbi_view *view = &tensor->view;
    PyObject *dtype = numpy_dtypes[view->dtype];
    PyObject *shape = dtype ? sbi_py_integers(view->ndim, view->shape, 1)
                            : PyErr_Format(PyExc_TypeError, "NumPy has no type for a %s result",
                                           sb_dtype_name(view->dtype));
    PyObject *result = shape ? new_array(own, shape, dtype) : NULL;
    Py_XDECREF(shape);
    Py_DECREF((PyObject *)own);
    return result;
}

/* A view of an operand. A large product of host arrays is wrapped too, but holds its memory. */
static bool is_borrowed(const sb_tensor *tensor) {
    return sbi_tensor_is_wrapped(tensor) &&
           !(tensor->device->is_host && sbi_tensor_owner(tensor)->release);
}

PyObject *sbi_py_result(const sbi_py_site *site, sb_tensor *tensor, bool as_tensor) {
    sb_status status = SB_OK;
    if (is_borrowed(tensor)) {
        sb_tensor *copy = NULL;
        SBI_PY_AT(site, status, sb_copy(NULL, &copy, tensor));
        sb_tensor_release(tensor);
        tensor = copy;
    }
    if (status == SB_OK && !as_tensor && !tensor->device->is_host) {
        SBI_PY_UNLOCKED(status, sbi_py_move(&tensor, sbi_cpu_device()));
    }
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    if (as_tensor || tensor->view.dtype == SB_BFLOAT16) {
        return sbi_py_wrap_tensor(tensor);
    }
    const bool is_scalar = tensor->view.ndim == 0;
    PyObject *array = sbi_py_array(tensor, false);
    if (!array || !is_scalar) {
        return array;
    }
    PyObject *scalar = PyObject_CallMethod(array, "__getitem__", "(())");
    Py_DECREF(array);
    return scalar;
}

static bool import_numpy(void) {
    PyObject *numpy = PyImport_ImportModule("numpy");
    sbi_py_ndarray = numpy ? PyObject_GetAttrString(numpy, "ndarray") : NULL;
    bool done = sbi_py_ndarray;
    for (int type = 0; done && type < SBI_DTYPES; type++) {
        if (type != SB_BFLOAT16) {
            numpy_dtypes[type] = PyObject_CallMethod(numpy, "dtype", "s", sb_dtype_name(type));
            done = numpy_dtypes[type];
        }
    }
    Py_XDECREF(numpy);
    return done;
}

bool sbi_py_init_result(PyObject *module) {
    (void)module;
    static PyType_Slot slots[] = {
        {Py_bf_getbuffer, storage_export}, {Py_tp_dealloc, storage_free}, {0, NULL}};
    static PyType_Spec spec = {.name = "samebits._core.Storage",
                               .basicsize = sizeof(storage),
                               .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               .slots = slots};
    storage_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return storage_type && import_numpy();
}
