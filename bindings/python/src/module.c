/* samebits._core: the module. Like NumPy, it loads once in a process. */
#include "core.h"

static bool add_constants(PyObject *module) {
    return PyModule_AddStringConstant(module, "VERSION", sb_version()) == 0 &&
           PyModule_AddIntConstant(module, "CONTRACT", SB_CONTRACT_VERSION) == 0 &&
           PyModule_AddStringConstant(module, "FIXED_SPEC_VERSION", SB_FIXED_SPEC_VERSION) == 0 &&
           PyModule_AddIntConstant(module, "FIXED_SCALE", SB_FIXED_SCALE) == 0;
}

static bool add_names(PyObject *module) {
    static bool (*const parts[])(PyObject *) = {
        add_constants,        sbi_py_init_result,    sbi_py_init_site,     sbi_py_init_tensor,
        sbi_py_init_packed,   sbi_py_init_call,      sbi_py_init_concat,   sbi_py_init_inspect,
        sbi_py_init_settings, sbi_py_init_layers,    sbi_py_init_clipping, sbi_py_init_optimizers,
        sbi_py_init_files,    sbi_py_init_tokenizer, sbi_py_init_llm,      sbi_py_init_llm_batch,
        sbi_py_init_receipts, sbi_py_init_onnx,      sbi_py_init_aten};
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
    if (module && !add_names(module)) {
        Py_CLEAR(module);
    }
    return module;
}
