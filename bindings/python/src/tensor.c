/* _core.TensorBase, which holds the library's tensor for samebits.Tensor, and the gradient mode. */
#include "core.h"

#include "cpu/cpu.h"
#include "dlpack.h"
#include "tensor/tape.h"

#define OWN (((sbi_py_holder *)self)->tensor)

static void tensor_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    sb_tensor_release(OWN);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF((PyObject *)type);
}

/* Data that does not travel is cast where it is, in its stream's order, and then moved. */
static sb_status copy_unrecorded(sb_tensor **out, const sb_tensor *data, int dtype,
                                 const sbi_device *device) {
    const sb_dtype own = sb_tensor_dtype(data), usual = own == SB_FLOAT64 ? SB_FLOAT32 : own;
    const sbi_tape_mode before = sbi_tape_set_mode(SBI_TAPE_OFF);
    const sb_status status = sb_cast(NULL, out, data, dtype < 0 ? usual : (sb_dtype)dtype);
    sbi_tape_set_mode(before);
    return status == SB_OK && device ? sbi_py_move(out, device) : status;
}

/* TensorBase(data, dtype, device): a dtype of -1 keeps data's own, but narrows float64. */
static PyObject *tensor_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *object, *result = NULL;
    int dtype;
    const char *device;
    sbi_py_site source = {0}, target;
    if (!PyArg_ParseTuple(args, "Oiz", &object, &dtype, &device) ||
        !sbi_py_site_named(&target, device)) {
        return NULL;
    }
    sbi_py_operand data;
    if (sbi_py_open_adapted(&source, &data, "data", object)) {
        sb_tensor *copy = NULL;
        sb_status status;
        SBI_PY_WITH(source.place.device ? &source : &target, &data, 1, status,
                    copy_unrecorded(&copy, data.tensor, dtype, target.place.device));
        result = status == SB_OK ? sbi_py_hold(type, copy) : sbi_py_raise(status);
    }
    sbi_py_close(&data);
    return result;
}

#define GETTER(name, value)                                                                        \
    static PyObject *get_##name(PyObject *self, void *unused) {                                    \
        (void)unused;                                                                              \
        return value;                                                                              \
    }

GETTER(shape, sbi_py_integers(sb_tensor_ndim(OWN), sb_tensor_shape(OWN), 1))
GETTER(dtype_name, PyUnicode_FromString(sb_dtype_name(sb_tensor_dtype(OWN))))
GETTER(device, PyUnicode_FromString(sb_tensor_device(OWN)))
GETTER(requires_grad, PyBool_FromLong(sb_tensor_requires_grad(OWN)))
GETTER(is_leaf, PyBool_FromLong(sb_tensor_is_leaf(OWN)))
GETTER(is_c_order, PyBool_FromLong(sbi_view_is_c_order(&OWN->view)))

static int set_requires_grad(PyObject *self, PyObject *value, void *unused) {
    (void)unused;
    const int required = value ? PyObject_IsTrue(value) : 0;
    const sb_status status = required < 0 ? SB_OK : sb_tensor_set_requires_grad(OWN, required);
    if (status != SB_OK) {
        sbi_py_raise(status);
    }
    return required < 0 || status != SB_OK ? -1 : 0;
}

static PyObject *tensor_grad(PyObject *self, PyObject *unused) {
    (void)unused;
    sb_tensor *grad = sb_tensor_grad(OWN);
    return grad ? sbi_py_wrap_tensor(grad) : Py_NewRef(Py_None);
}

static PyObject *tensor_set_grad(PyObject *self, PyObject *object) {
    sbi_py_site site = {{OWN->device}, "its tensor"};
    sbi_py_operand grad = {0};
    PyObject *result = NULL;
    if (object == Py_None || sbi_py_open_adapted(&site, &grad, "grad", object)) {
        sb_status status;
        SBI_PY_WITH(&site, &grad, grad.tensor != NULL, status,
                    sb_tensor_set_grad(NULL, OWN, grad.tensor));
        result = sbi_py_none(status);
    }
    sbi_py_close(&grad);
    return result;
}

static PyObject *tensor_backward(PyObject *self, PyObject *args) {
    PyObject *object, *result = NULL;
    int retain;
    if (!PyArg_ParseTuple(args, "Op", &object, &retain)) {
        return NULL;
    }
    sbi_py_site site = {{OWN->device}, "its tensor"};
    sbi_py_operand gradient = {0};
    if (object == Py_None || sbi_py_open_adapted(&site, &gradient, "gradient", object)) {
        const sb_backward_options options = {sizeof options, gradient.tensor, retain};
        sb_status status;
        SBI_PY_AT(&site, status, sb_backward(NULL, OWN, &options));
        result = sbi_py_none(status);
    }
    sbi_py_close(&gradient);
    return result;
}

static PyObject *tensor_detach(PyObject *self, PyObject *unused) {
    (void)unused;
    sb_tensor *view;
    const sb_status status = sb_tensor_detach(&view, OWN);
    return status == SB_OK ? sbi_py_wrap_tensor(view) : sbi_py_raise(status);
}

static PyObject *tensor_to(PyObject *self, PyObject *args) {
    const char *device;
    sbi_py_site site;
    if (!PyArg_ParseTuple(args, "s", &device) || !sbi_py_site_named(&site, device)) {
        return NULL;
    }
    if (site.place.device == OWN->device) {
        return Py_NewRef(self);
    }
    sb_tensor *moved;
    sb_status status;
    SBI_PY_AT(&site, status, sb_to_device(NULL, &moved, OWN));
    return status == SB_OK ? sbi_py_wrap_tensor(moved) : sbi_py_raise(status);
}

static PyObject *tensor_numpy(PyObject *self, PyObject *unused) {
    (void)unused;
    sb_tensor *view;
    sb_status status = sb_tensor_detach(&view, OWN);
    if (status == SB_OK && !view->device->is_host) {
        SBI_PY_UNLOCKED(status, sbi_py_move(&view, sbi_cpu_device()));
    }
    return status == SB_OK ? sbi_py_array(view, true) : sbi_py_raise(status);
}

static PyObject *tensor_dlpack(PyObject *self, PyObject *unused) {
    (void)unused;
    return sbi_py_export_dlpack(OWN);
}

static PyObject *core_set_tensor_type(PyObject *module, PyObject *type) {
    (void)module;
    return sbi_py_set_tensor_type(type) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *core_set_recording(PyObject *module, PyObject *on) {
    (void)module;
    const sbi_tape_mode before =
        sbi_tape_set_mode(on == Py_True ? SBI_TAPE_AS_CONTEXT : SBI_TAPE_OFF);
    return PyBool_FromLong(before != SBI_TAPE_OFF);
}

static PyObject *core_memory_used(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    sb_context_info info = {.size = sizeof info};
    const sb_status status = sb_context_get_info(NULL, &info);
    return status == SB_OK ? PyLong_FromUnsignedLongLong(info.memory_used) : sbi_py_raise(status);
}

static PyObject *core_dtype_names(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    PyObject *names = PyTuple_New(SBI_DTYPES);
    for (int type = 0; names && type < SBI_DTYPES; type++) {
        PyObject *name = PyUnicode_FromString(sb_dtype_name(type));
        if (!name || PyTuple_SetItem(names, type, name) != 0) {
            Py_CLEAR(names);
        }
    }
    return names;
}

bool sbi_py_init_tensor(PyObject *module) {
    static PyGetSetDef attributes[] = {
        {"shape", get_shape},
        {"device", get_device},
        {"requires_grad", get_requires_grad, set_requires_grad},
        {"is_leaf", get_is_leaf},
        {"_dtype_name", get_dtype_name},
        {"_is_c_order", get_is_c_order},
        {NULL},
    };
    static PyMethodDef methods[] = {
        {"_grad", tensor_grad, METH_NOARGS},          {"_set_grad", tensor_set_grad, METH_O},
        {"_backward", tensor_backward, METH_VARARGS}, {"_detach", tensor_detach, METH_NOARGS},
        {"_numpy", tensor_numpy, METH_NOARGS},        {"_to", tensor_to, METH_VARARGS},
        {"_dlpack", tensor_dlpack, METH_NOARGS},      {NULL},
    };
    static PyMethodDef functions[] = {
        {"set_tensor_type", core_set_tensor_type, METH_O},
        {"set_recording", core_set_recording, METH_O},
        {"memory_used", core_memory_used, METH_NOARGS},
        {"dtype_names", core_dtype_names, METH_NOARGS},
        {NULL},
    };
    static PyType_Slot slots[] = {{Py_tp_new, tensor_new},
                                  {Py_tp_dealloc, tensor_free},
                                  {Py_tp_getset, attributes},
                                  {Py_tp_methods, methods},
                                  {0, NULL}};
    static PyType_Spec spec = {.name = "samebits._core.TensorBase",
                               .basicsize = sizeof(sbi_py_holder),
                               .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                               .slots = slots};
    PyObject *type = PyType_FromSpec(&spec);
    const bool done = type && sbi_py_set_tensor_type(type) &&
                      PyModule_AddType(module, (PyTypeObject *)type) == 0 &&
                      PyModule_AddFunctions(module, functions) == 0;
    Py_XDECREF(type);
    return done;
}
