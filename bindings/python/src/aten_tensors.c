/* PyTorch's tensors as the library's, and the library's as PyTorch's, without a copy. */
#include "aten.h"

#include <string.h>

#include "base/memory.h"
#include "cpu/cpu.h"

#if defined(__x86_64__) || defined(__aarch64__)
#define LOADS_ANYWHERE true
#else
#define LOADS_ANYWHERE false
#endif

/* DLManagedTensorVersioned. */
typedef struct managed {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct managed *self);
    uint64_t flags;
    dlpack_tensor tensor;
} managed;

/* DLPackExchangeAPI. Its functions return 0, or else set an exception. */
typedef struct exchange {
    uint32_t major, minor;
    const void *previous;
    void (*allocate)(void), (*share)(void);
    int (*adopt)(managed *tensor, void **object);
    int (*describe)(void *object, dlpack_tensor *tensor);
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} exchange;

static struct {
    const exchange *table;
    PyObject *tensor_type, *new_empty_strided, *is_neg, *get_default_dtype;
    PyObject *grad_name;            /* "requires_grad" */
    PyObject *hook_name, *no_hook;  /* "__torch_dispatch__", and a plain tensor's */
    PyObject *dtypes;               /* a tuple, in the order of sb_dtype */
    PyObject *keywords[SBI_DTYPES]; /* {"dtype": ...} */
} torch;

PyObject *sbi_aten_setup(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count != 4 || !PyType_Check(args[0]) || PyTuple_Size(args[2]) != SBI_DTYPES) {
        return PyErr_Format(PyExc_TypeError,
                            "aten_setup takes a type, a capsule, types and a function");
    }
    const exchange *table = PyCapsule_GetPointer(args[1], "dlpack_exchange_api");
    if (!table) {
        return NULL;
    }
    if (table->major != 1 || !table->describe) {
        return PyErr_Format(PyExc_ImportError, "PyTorch offers DLPack %d, but samebits needs 1",
                            (int)table->major);
    }
    for (int i = 0; i < SBI_DTYPES; i++) {
        if (!(torch.keywords[i] = Py_BuildValue("{sO}", "dtype", PyTuple_GetItem(args[2], i)))) {
            return NULL;
        }
    }
    if (!(torch.new_empty_strided = PyObject_GetAttrString(args[0], "new_empty_strided")) ||
        !(torch.is_neg = PyObject_GetAttrString(args[0], "is_neg")) ||
        !(torch.grad_name = PyUnicode_InternFromString("requires_grad")) ||
        !(torch.hook_name = PyUnicode_InternFromString("__torch_dispatch__")) ||
        !(torch.no_hook = PyObject_GetAttr(args[0], torch.hook_name))) {
        return NULL;
    }
    torch.table = table;
    torch.tensor_type = Py_NewRef(args[0]);
    torch.dtypes = Py_NewRef(args[2]);
    torch.get_default_dtype = Py_NewRef(args[3]);
    return Py_NewRef(Py_None);
}

bool sbi_aten_is_tensor(PyObject *object) {
    return torch.table && PyObject_TypeCheck(object, (PyTypeObject *)torch.tensor_type);
}

static int truth_of(PyObject *answer) {
    const int truth = answer ? answer == Py_True : -1;
    Py_XDECREF(answer);
    return truth;
}

int sbi_aten_is_negated(PyObject *tensor) {
    return truth_of(PyObject_CallFunctionObjArgs(torch.is_neg, tensor, NULL));
}

int sbi_aten_requires_grad(PyObject *tensor) {
    return truth_of(PyObject_GetAttr(tensor, torch.grad_name));
}

/* A subclass that wraps other tensors, as DTensor does, has no memory of its own. A slice of one
 * still has an address, which is its offset from NULL. */
static bool is_hollow(PyObject *tensor, const void *data, sb_dtype dtype) {
    PyObject *type = (PyObject *)Py_TYPE(tensor);
    if (type == torch.tensor_type) {
        return false;
    }
    PyObject *hook = PyObject_GetAttr(type, torch.hook_name);
    const bool has_hook = hook != torch.no_hook;
    Py_XDECREF(hook);
    if (!has_hook) {
        return false;
    }
    PyErr_Clear();
    PyObject *number = PyObject_CallMethod(tensor, "storage_offset", NULL);
    const size_t offset = number ? PyLong_AsSize_t(number) : SIZE_MAX;
    Py_XDECREF(number);
    PyErr_Clear();
    return offset == SIZE_MAX || (uintptr_t)data == offset * sb_dtype_size(dtype);
}

bool sbi_aten_describe(PyObject *tensor, dlpack_tensor *described, sb_dtype *dtype) {
    if (torch.table->describe(tensor, described) != 0) {
        PyErr_Clear();
        return false;
    }
    bool has_memory = described->data != NULL;
    for (int axis = 0; !has_memory && axis < described->ndim; axis++) {
        has_memory = described->shape[axis] == 0;
    }
    return has_memory && described->ndim <= SB_MAX_DIMS && sbi_py_is_readable(described, dtype) &&
           !(described->data && is_hollow(tensor, described->data, *dtype));
}

bool sbi_aten_default_dtype(sb_dtype *dtype) {
    PyObject *type = PyObject_CallNoArgs(torch.get_default_dtype);
    const Py_ssize_t index = type ? PySequence_Index(torch.dtypes, type) : -1;
    Py_XDECREF(type);
    *dtype = index < 0 ? SB_FLOAT32 : (sb_dtype)index;
    return index >= 0;
}

void sbi_aten_begin(sbi_aten_call *call) {
    call->site = (sbi_py_site){{sbi_cpu_device()}};
    call->model = NULL;
    call->has_host_array = call->is_product = false;
    call->count = 0;
}

/* As in PyTorch, only a host tensor without axes may join a call on a GPU. */
static bool settle(sbi_aten_call *call, PyObject *object, const dlpack_tensor *described,
                   const sb_tensor *tensor) {
    const sbi_device *device = tensor->device;
    sbi_place *place = &call->site.place;
    if (device->is_host) {
        call->has_host_array |= described->ndim > 0;
        call->model = call->model ? call->model : object;
    } else if (place->device->is_host) {
        place->device = device;
        call->model = object;
        if (torch.table->current_stream(described->device_type, described->device_id,
                                        &place->stream) != 0) {
            return false;
        }
    }
    if (!place->device->is_host &&
        (call->has_host_array || !(device->is_host || device == place->device))) {
        PyErr_Format(PyExc_ValueError, "a tensor is on '%s', but not all of them are",
                     place->device->name);
        return false;
    }
    return true;
}

static bool open_number(sbi_py_operand *operand, PyObject *number) {
    const bool is_real = PyFloat_Check(number);
    if (is_real) {
        operand->number.real = PyFloat_AsDouble(number);
    } else if ((operand->number.integer = PyLong_AsLongLong(number)) == -1 && PyErr_Occurred()) {
        return false;
    }
    return sbi_py_wrap(operand, "a number", is_real ? SB_FLOAT64 : SB_INT64, 0, NULL, NULL,
                       &operand->number) == SBI_PY_OPEN;
}

static size_t span_of(const sbi_view *view) {
    int64_t low, high; /* PyTorch has no negative strides */
    sbi_view_extent(view, &low, &high);
    return (size_t)(high + 1) * sb_dtype_size(view->dtype);
}

/* A mapped safetensors file may put its floats at any address, and they get an aligned stand-in.
 * That would double the time of a product with one row, so where loads need no alignment, its
 * factors are read in place. ISO C does not allow that, so it rests on the kernels loading their
 * vectors with memcpy. */
static bool place_unaligned(const sbi_aten_call *call, sb_tensor *tensor, void *data) {
    if (LOADS_ANYWHERE && call->is_product) {
        tensor->view.memory = data;
        return true;
    }
    const size_t bytes = span_of(&tensor->view);
    if (!(tensor->view.memory = tensor->owner = sbi_alloc(bytes))) {
        return sbi_py_raise(SB_ERROR_MEMORY);
    }
    tensor->release = sbi_free;
    memcpy(tensor->owner, data, bytes);
    return true;
}

/* *unaligned becomes the tensor's address, if it is that. */
static bool open_tensor(sbi_aten_call *call, sbi_py_operand *operand, PyObject *object,
                        void **unaligned) {
    dlpack_tensor described;
    sb_dtype dtype;
    if (!sbi_aten_describe(object, &described, &dtype)) {
        PyErr_SetString(PyExc_TypeError, "samebits can't read a tensor of this kind");
        return false;
    }
    char *data = described.data;
    const size_t excess = sbi_py_is_on_gpu(&described) ? 0 : (uintptr_t)data % sb_dtype_size(dtype);
    described.data = excess ? data - excess : data;
    if (sbi_py_open_described(operand, "a tensor", &described) != SBI_PY_OPEN) {
        return false;
    }
    if (excess && sb_tensor_count(operand->tensor) > 0) {
        if (!place_unaligned(call, operand->tensor, data)) {
            return false;
        }
        *unaligned = data;
    }
    return settle(call, object, &described, operand->tensor);
}

static bool open_object(sbi_aten_call *call, PyObject *object, sb_tensor **tensor, bool written) {
    const int i = call->count++;
    sbi_py_operand *operand = &call->operands[i];
    void *unaligned = NULL;
    operand->tensor = NULL;
    const bool done = object == Py_None ||
                      (sbi_aten_is_tensor(object) ? open_tensor(call, operand, object, &unaligned)
                                                  : open_number(operand, object));
    call->homes[i] = written ? unaligned : NULL;
    *tensor = operand->tensor;
    return done;
}

bool sbi_aten_open(sbi_aten_call *call, PyObject *object, sb_tensor **tensor) {
    return open_object(call, object, tensor, false);
}

bool sbi_aten_open_output(sbi_aten_call *call, PyObject *object, sb_tensor **tensor) {
    call->is_product = false;
    return open_object(call, object, tensor, true);
}

PyObject *sbi_aten_end(sbi_aten_call *call, PyObject *result) {
    for (int i = 0; i < call->count; i++) {
        sb_tensor *tensor = call->operands[i].tensor;
        if (result && call->homes[i]) {
            memcpy(call->homes[i], tensor->view.memory, span_of(&tensor->view));
        }
        sb_tensor_release(tensor);
    }
    return result;
}

PyObject *sbi_aten_empty_like(PyObject *model, const sbi_view *layout) {
    PyObject *args = Py_BuildValue("ONN", model, sbi_py_integers(layout->ndim, layout->shape, 1),
                                   sbi_py_integers(layout->ndim, layout->strides, 1));
    PyObject *keywords = torch.keywords[layout->dtype];
    PyObject *tensor = args ? PyObject_Call(torch.new_empty_strided, args, keywords) : NULL;
    Py_XDECREF(args);
    return tensor;
}

/* PyTorch may call this on any thread, without the GIL. */
static void delete_managed(managed *self) {
    sb_tensor_release(self->owner);
    sbi_free(self);
}

PyObject *sbi_aten_share(sb_tensor *tensor) {
    managed *shared = sbi_alloc(sizeof *shared);
    if (!shared) {
        return sbi_py_raise(SB_ERROR_MEMORY);
    }
    *shared = (managed){1, 0, sb_tensor_retain(tensor), delete_managed, 0, sbi_py_describe(tensor)};
    void *object = NULL;
    return torch.table->adopt(shared, &object) == 0 ? object : NULL;
}
