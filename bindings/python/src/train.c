/* samebits._core.train: the namespace, dicts of tensors, and gradient clipping. */
#include "train.h"

#include <string.h>

PyObject *sbi_py_none(sb_status status) {
    return status == SB_OK ? Py_NewRef(Py_None) : sbi_py_raise(status);
}

const char *sbi_py_text(const char *what, PyObject *text) {
    if (!PyUnicode_Check(text)) {
        PyErr_Format(PyExc_TypeError, "%s is %.200R, but must be a str", what, text);
        return NULL;
    }
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &size);
    if (bytes && strlen(bytes) != (size_t)size) {
        PyErr_Format(PyExc_ValueError, "%s is %.200R, but must not contain NUL", what, text);
        return NULL;
    }
    return bytes;
}

static bool add_tensor(sb_state *state, PyObject *key, PyObject *value) {
    const char *name = sbi_py_text("a tensor's name", key);
    if (!name) {
        return false;
    }
    sb_tensor *tensor = sbi_py_tensor(value);
    if (!tensor) {
        PyErr_Format(PyExc_TypeError, "\"%s\" is a %S, but must be a samebits.Tensor", name,
                     (PyObject *)Py_TYPE(value));
        return false;
    }
    const sb_status status = sb_state_add(state, name, tensor);
    return status == SB_OK || sbi_py_raise(status);
}

int sbi_py_to_state(PyObject *tensors, void *state) {
    sb_state **out = state;
    if (tensors) {
        const sb_status status = sb_state_create(out);
        bool done = status == SB_OK || sbi_py_raise(status);
        PyObject *key, *value;
        for (Py_ssize_t at = 0; done && PyDict_Next(tensors, &at, &key, &value);) {
            done = add_tensor(*out, key, value);
        }
        if (done) {
            return Py_CLEANUP_SUPPORTED;
        }
    }
    sb_state_destroy(*out); /* this argument is bad, or for NULL a later one was */
    *out = NULL;
    return 0;
}

bool sbi_py_site_add_learner(sbi_py_site *site, const sb_tensor *parameter) {
    sb_tensor *grad = sb_tensor_grad(parameter);
    const bool learns = grad;
    sb_tensor_release(grad);
    return !learns || sbi_py_site_add(site, "a parameter", parameter->device);
}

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

bool sbi_py_init_train(PyObject *module) {
    static PyMethodDef functions[] = {
        {"clip_grad_norm", clip_grad_norm, METH_VARARGS},
        {"clip_grad_value", clip_grad_value, METH_VARARGS},
        {NULL},
    };
    PyObject *train = PyModule_New("samebits._core.train");
    const bool done = train && PyModule_AddFunctions(train, functions) == 0 &&
                      sbi_py_init_optimizers(train) && sbi_py_init_files(train) &&
                      PyModule_AddObjectRef(module, "train", train) == 0;
    Py_XDECREF(train);
    return done;
}
