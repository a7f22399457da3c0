/* The objects that hold the library's tensors. tensor.c gives their type its methods. */
#include "core.h"

static PyTypeObject *base_type, *result_type;

sb_tensor *sbi_py_tensor(PyObject *object) {
    return PyObject_TypeCheck(object, base_type) ? ((sbi_py_holder *)object)->tensor : NULL;
}

PyObject *sbi_py_hold(PyTypeObject *type, sb_tensor *tensor) {
    sbi_py_holder *own = (sbi_py_holder *)PyType_GenericAlloc(type, 0);
    if (own) {
        own->tensor = tensor;
    } else {
        sb_tensor_release(tensor);
    }
    return (PyObject *)own;
}

PyObject *sbi_py_wrap_tensor(sb_tensor *tensor) {
    return sbi_py_hold(result_type, tensor);
}

bool sbi_py_set_tensor_type(PyObject *type) {
    if (base_type && !(PyType_Check(type) && PyType_IsSubtype((PyTypeObject *)type, base_type))) {
        return PyErr_Format(PyExc_TypeError, "the type must derive from TensorBase");
    }
    result_type = (PyTypeObject *)Py_NewRef(type);
    base_type = base_type ? base_type : result_type;
    return true;
}
