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

static bool add_names(PyObject *module) {
    static bool (*const parts[])(PyObject *) = {
        add_constants,       sbi_py_init_tensor, sbi_py_init_concat,    sbi_py_init_call,
        sbi_py_init_inspect, sbi_py_init_packed, sbi_py_init_settings,  sbi_py_init_train,
        sbi_py_init_layers,  sbi_py_init_site,   sbi_py_init_tokenizer, sbi_py_init_llm,
        sbi_py_init_onnx,    sbi_py_init_aten};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (!parts[i](module)) {
            return false;
        }
    }
    return true;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT,
                                     .m_name = "samebits._core",
                                     .m_doc = "The C library behind samebits.",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(import_numpy() && add_names(module))) {
        Py_CLEAR(module);
    }
    return module;
}
