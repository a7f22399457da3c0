#include "train.h"

static void destroy_optimizer(void *optimizer) {
    sb_optimizer_destroy(optimizer);
}

const sbi_py_handle_type sbi_py_optimizer_type = {"samebits.optimizer", destroy_optimizer};

int sbi_py_to_optimizer(PyObject *handle, void *optimizer) {
    return (*(sb_optimizer **)optimizer =
                PyCapsule_GetPointer(handle, sbi_py_optimizer_type.name)) != NULL;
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
