/* The library's operations on PyTorch's tensors. */
#include "aten.h"

#include <string.h>

#include "base/integer.h"

static PyObject *operations; /* the address of each, under its name */

const sbi_op *sbi_aten_find(PyObject *name) {
    PyObject *address = PyDict_GetItemWithError(operations, name);
    if (!address && !PyErr_Occurred()) {
        PyErr_Format(PyExc_LookupError, "there is no operation named %R", name);
    }
    return address ? PyLong_AsVoidPtr(address) : NULL;
}

static Py_ssize_t count_names(const char *const *names) {
    Py_ssize_t count = 0;
    while (names[count]) {
        count++;
    }
    return count;
}

bool sbi_aten_read_params(const sbi_op *op, PyObject *tuple, double params[SBI_MAX_PARAMS]) {
    const Py_ssize_t named = count_names(op->params), count = PyTuple_Size(tuple);
    for (Py_ssize_t i = 0; i < sbi_min(count, SBI_MAX_PARAMS); i++) {
        if ((params[i] = PyFloat_AsDouble(PyTuple_GetItem(tuple, i))) == -1 && PyErr_Occurred()) {
            return false;
        }
    }
    if (count < named || count > SBI_MAX_PARAMS ||
        (double)(count - named) != (named > 0 && sbi_op_has_list(op) ? params[named - 1] : 0)) {
        PyErr_Format(PyExc_TypeError, "%s: %zd parameters is the wrong number", op->name, count);
        return false;
    }
    return true;
}

bool sbi_aten_open_inputs(sbi_aten_call *call, const sbi_op *op, PyObject *tuple,
                          sb_tensor *inputs[SBI_MAX_INPUTS]) {
    const Py_ssize_t count = PyTuple_Size(tuple), most = count_names(op->inputs);
    if (count < 0 || count > most) {
        PyErr_Format(PyExc_TypeError, "%s: inputs must be a tuple of at most %zd", op->name, most);
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!sbi_aten_open(call, PyTuple_GetItem(tuple, i), &inputs[i])) {
            return false;
        }
    }
    return true;
}

/* `out` is None, or receives the first result. */
static PyObject *run(sbi_aten_call *call, const sbi_op *op, PyObject *const *args, PyObject *out) {
    double params[SBI_MAX_PARAMS];
    sb_tensor *inputs[SBI_MAX_INPUTS] = {NULL}, *outputs[SBI_MAX_OUTPUTS] = {NULL};
    if (!sbi_aten_read_params(op, args[2], params) ||
        !sbi_aten_open_inputs(call, op, args[1], inputs) ||
        !sbi_aten_open_output(call, out, outputs)) {
        return NULL;
    }
    sb_status status;
    SBI_PY_AT(&call->site, status, sbi_op_call(op, NULL, outputs, (sbi_tensors)inputs, params));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    return out != Py_None     ? Py_NewRef(out)
           : op->outputs == 1 ? sbi_aten_deliver(call, outputs[0])
                              : sbi_aten_deliver_all(call, outputs, op->outputs);
}

static PyObject *aten_call(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count != 3 && count != 4) {
        return PyErr_Format(PyExc_TypeError, "aten_call takes op, inputs, params and perhaps out");
    }
    const sbi_op *op = sbi_aten_find(args[0]);
    if (!op) {
        return NULL;
    }
    PyObject *out = count == 4 ? args[3] : Py_None;
    if (out != Py_None && (op->outputs != 1 || !sbi_aten_is_tensor(out))) {
        return PyErr_Format(PyExc_TypeError, "out must be a tensor, for the only result");
    }
    sbi_aten_call call;
    sbi_aten_begin(&call);
    call.is_product = !strncmp(op->name, "matmul", 6) || !strcmp(op->name, "linear");
    return sbi_aten_end(&call, run(&call, op, args, out));
}

static bool add_operation(const sbi_op *op) {
    PyObject *address = PyLong_FromVoidPtr((void *)op);
    const bool added = address && PyDict_SetItemString(operations, op->name, address) == 0;
    Py_XDECREF(address);
    return added;
}

#define FAST(name, function)                                                                       \
    { name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }

bool sbi_py_init_aten(PyObject *module) {
    static PyMethodDef functions[] = {FAST("aten_setup", sbi_aten_setup),
                                      FAST("aten_call", aten_call),
                                      FAST("aten_map", sbi_aten_map),
                                      FAST("aten_record", sbi_aten_record),
                                      {"aten_forward", sbi_aten_forward, METH_VARARGS, NULL},
                                      FAST("aten_replay", sbi_aten_replay),
                                      FAST("aten_differentiate", sbi_aten_differentiate),
                                      FAST("aten_update", sbi_aten_update),
                                      {"aten_link", sbi_aten_link, METH_VARARGS, NULL},
                                      {"aten_front", sbi_aten_front, METH_VARARGS, NULL},
                                      {"aten_has_negated", sbi_aten_has_negated, METH_O, NULL},
                                      {"aten_survey", sbi_aten_survey, METH_O, NULL},
                                      {NULL, NULL, 0, NULL}};
    bool done = (operations = PyDict_New()) != NULL;
    for (size_t i = 0; done && sbi_op_at(i); i++) {
        done = add_operation(sbi_op_at(i));
    }
    for (size_t i = 0; done && i < sbi_aten_ops.count; i++) {
        done = add_operation(&sbi_aten_ops.ops[i]);
    }
    return done && PyModule_AddFunctions(module, functions) == 0;
}
