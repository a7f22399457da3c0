/* samebits._core: the module, and its exceptions. Like NumPy, it loads once in a process. */
#include "core.h"

PyObject *sbi_py_ndarray;

static PyObject *exception_for(sb_status status) {
    switch (status) {
    case SB_ERROR_VALUE:
    case SB_ERROR_FORMAT:
    case SB_ERROR_UNSUPPORTED: return PyExc_ValueError;
    case SB_ERROR_TYPE: return PyExc_TypeError;
    case SB_ERROR_MEMORY: return PyExc_MemoryError;
    case SB_ERROR_OVERFLOW: return PyExc_OverflowError;
    case SB_ERROR_IO: return PyExc_OSError;
    default: return PyExc_RuntimeError;
    }
}

PyObject *sbi_py_raise(sb_status status) {
    /* Unlike PyErr_SetString, this takes a message that is not valid UTF-8. */
    return PyErr_Format(exception_for(status), "%s", sb_last_error());
}

void sbi_py_free(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}

static bool import_numpy(void) {
    PyObject *numpy = PyImport_ImportModule("numpy");
    if (!numpy) {
        return false;
    }
    sbi_py_ndarray = PyObject_GetAttrString(numpy, "ndarray");
    const bool done = sbi_py_ndarray && sbi_py_init_result(numpy);
    Py_DECREF(numpy);
    return done;
}

static bool add_constants(PyObject *module) {
    return PyModule_AddStringConstant(module, "VERSION", sb_version()) == 0 &&
           PyModule_AddIntConstant(module, "CONTRACT", SB_CONTRACT_VERSION) == 0 &&
           PyModule_AddStringConstant(module, "FIXED_SPEC_VERSION", SB_FIXED_SPEC_VERSION) == 0 &&
           PyModule_AddIntConstant(module, "FIXED_SCALE", SB_FIXED_SCALE) == 0;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT,
                                     .m_name = "samebits._core",
                                     .m_doc = "The C library behind samebits.",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        !(import_numpy() && add_constants(module) && sbi_py_init_tensor(module) &&
          sbi_py_init_concat(module) && sbi_py_init_call(module) && sbi_py_init_inspect(module) &&
          sbi_py_init_packed(module) && sbi_py_init_settings(module) && sbi_py_init_train(module) &&
          sbi_py_init_layers(module) && sbi_py_init_site(module))) {
        Py_CLEAR(module);
    }
    return module;
}
