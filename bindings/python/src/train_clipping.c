/* Gradient clipping. */
#include "train.h"

/* After a failure the state is gone. */
static bool find_site(sbi_py_site *site, sb_state *parameters) {
    *site = (sbi_py_site){0};
    for (int64_t i = 0; i < sb_state_count(parameters); i++) {
        if (!sbi_py_site_add_learner(site, sb_state_tensor(parameters, i))) {
            sb_state_destroy(parameters);
            return false;
        }
    }
    return true;
}

static PyObject *clip_grad_norm(PyObject *module, PyObject *args) {
    (void)module;
    sb_state *parameters;
    sbi_py_site site;
    double max_norm;
    int strict;
    if (!PyArg_ParseTuple(args, "O&dp", sbi_py_to_state, &parameters, &max_norm, &strict) ||
        !find_site(&site, parameters)) {
        return NULL;
    }
    const sb_clip_options options = {.size = sizeof options, .error_if_nonfinite = strict};
    sb_tensor *norm = NULL;
    sb_status status;
    SBI_PY_AT(&site, status, sb_clip_grad_norm(NULL, &norm, parameters, max_norm, &options));
    sb_state_destroy(parameters);
    return status == SB_OK ? sbi_py_wrap_tensor(norm) : sbi_py_raise(status);
}

static PyObject *clip_grad_value(PyObject *module, PyObject *args) {
    (void)module;
    sb_state *parameters;
    sbi_py_site site;
    double limit;
    if (!PyArg_ParseTuple(args, "O&d", sbi_py_to_state, &parameters, &limit) ||
        !find_site(&site, parameters)) {
        return NULL;
    }
    sb_status status;
    SBI_PY_AT(&site, status, sb_clip_grad_value(NULL, parameters, limit));
    sb_state_destroy(parameters);
    return sbi_py_none(status);
}

bool sbi_py_init_clipping(PyObject *module) {
    static PyMethodDef functions[] = {
        {"clip_grad_norm", clip_grad_norm, METH_VARARGS},
        {"clip_grad_value", clip_grad_value, METH_VARARGS},
        {NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
