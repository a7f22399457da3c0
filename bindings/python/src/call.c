/* _core.call: any operation of the library's list, on Python objects. */
#include "core.h"

#include <stdio.h>
#include <string.h>

#include "base/integer.h"
#include "ops/list.h"

static PyObject *indices; /* each operation's name: its place in the list */

/* A packed matrix stands for the operation that multiplies by it, with its address for parameters.
 */
static sb_status multiply_packed(sb_context *context, sb_tensor **out, sbi_tensors in,
                                 const double *params) {
    const sb_packed *packed;
    memcpy(&packed, params, sizeof(void *));
    return sb_matmul_packed(context, out, in[0], packed);
}

static const sbi_op times_packed = {"matmul_packed", 1, {"a"}, {NULL}, multiply_packed};

/* Not in the list, whose operations are all reproducible. */
SBI_BINARY_CALL(matmul_fast)
static const sbi_op fast_product = {"matmul_fast", 1, {"a", "b"}, {NULL}, call_matmul_fast};

typedef struct invocation {
    const sbi_op *op;
    sbi_py_site site;
    double params[SBI_MAX_PARAMS];
    const sb_tensor *inputs[SBI_MAX_INPUTS];
    sb_tensor *outputs[SBI_MAX_OUTPUTS];
    bool as_tensors; /* an input does not travel, so the results stay on the device */
    int opened;
    sbi_py_operand operands[SBI_MAX_INPUTS + SBI_MAX_OUTPUTS];
} invocation;

static int count_names(const char *const *names) {
    int count = 0;
    while (names[count]) {
        count++;
    }
    return count;
}

static const sbi_op *find_op(PyObject *op) {
    if (sbi_py_packed(op)) {
        return &times_packed;
    }
    PyObject *index = PyDict_GetItemWithError(indices, op);
    if (!index && !PyErr_Occurred()) {
        if (PyUnicode_Check(op) && PyUnicode_CompareWithASCIIString(op, fast_product.name) == 0) {
            return &fast_product;
        }
        PyErr_Format(PyExc_ValueError, "there is no operation named %R", op);
    }
    return index ? sbi_op_at(PyLong_AsSize_t(index)) : NULL;
}

/* Tuples only: no other thread can take an item away while the call runs without the GIL. */
static bool check_tuple(const sbi_op *op, const char *what, PyObject *tuple, int size) {
    if (!PyTuple_CheckExact(tuple) || PyTuple_Size(tuple) != size) {
        PyErr_Format(PyExc_TypeError, "%s: %s must be a tuple of %d", op->name, what, size);
        return false;
    }
    return true;
}

/* A parameter is a plain number, so a Tensor given for one would lose its gradient unnoticed. */
static bool loses_gradient(PyObject *param) {
    sbi_call call;
    return sb_tensor_requires_grad(sbi_py_tensor(param)) && sbi_call_begin(&call, NULL) == SB_OK &&
           sbi_tape_is_recording(&call);
}

static bool read_params(invocation *call, PyObject *params) {
    const int named = count_names(call->op->params);
    int count = named;
    if (PyTuple_CheckExact(params) && PyTuple_Size(params) > named && sbi_op_has_list(call->op)) {
        count += (int)sbi_min(PyTuple_Size(params) - named, 2 * SB_MAX_DIMS + 1);
    }
    if (count > named + 2 * SB_MAX_DIMS) {
        PyErr_Format(PyExc_ValueError, "%s: %s is too long: a tensor has at most %d axes",
                     call->op->name, call->op->params[named - 1] + 1, SB_MAX_DIMS);
        return false;
    }
    if (!check_tuple(call->op, "params", params, count)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        PyObject *param = PyTuple_GetItem(params, i);
        const char *name = call->op->params[sbi_min(i, named - 1)];
        if (loses_gradient(param)) {
            PyErr_Format(PyExc_ValueError,
                         "%s: %s requires gradients, but is taken as a plain number: detach it",
                         call->op->name, name);
            return false;
        }
        call->params[i] = PyFloat_AsDouble(param);
        if (call->params[i] == -1 && PyErr_Occurred()) {
            if (PyErr_ExceptionMatches(PyExc_TypeError) ||
                PyErr_ExceptionMatches(PyExc_ValueError)) {
                PyErr_Clear();
                PyErr_Format(PyExc_TypeError, "%s is %.80R, but must be a real number", name,
                             param);
            }
            return false;
        }
    }
    if (sbi_op_has_list(call->op) && call->params[named - 1] > count - named) {
        PyErr_Format(PyExc_TypeError, "%s: the list is shorter than its count", call->op->name);
        return false;
    }
    return true;
}

static sbi_py_opened open_operands(invocation *call, PyObject *inputs, PyObject *outs) {
    sbi_py_opened state = SBI_PY_OPEN;
    for (int i = 0; state == SBI_PY_OPEN && call->op->inputs[i]; i++) {
        sbi_py_operand *operand = &call->operands[call->opened++];
        state = sbi_py_open(&call->site, operand, call->op->inputs[i], PyTuple_GetItem(inputs, i),
                            false);
        call->inputs[i] = operand->tensor;
        call->as_tensors |= operand->tensor && !sbi_py_travels(operand->tensor);
    }
    for (int i = 0; state == SBI_PY_OPEN && i < call->op->outputs; i++) {
        sbi_py_operand *operand = &call->operands[call->opened++];
        state = sbi_py_open(&call->site, operand, "out", PyTuple_GetItem(outs, i), true);
        call->outputs[i] = operand->tensor;
    }
    return state;
}

/* Only the library knows which inputs are optional; its complaint is put in Python's terms. */
static PyObject *raise_failure(const invocation *call, sb_status status) {
    for (int i = 0; call->op->inputs[i]; i++) {
        char complaint[96];
        snprintf(complaint, sizeof complaint, "%s must not be NULL", call->op->inputs[i]);
        if (!call->inputs[i] && strcmp(sb_last_error(), complaint) == 0) {
            return PyErr_Format(PyExc_TypeError, "%s must be an array, not None",
                                call->op->inputs[i]);
        }
    }
    return sbi_py_raise(status);
}

static PyObject *deliver_one(const invocation *call, PyObject *outs, int i) {
    PyObject *given = PyTuple_GetItem(outs, i);
    return given == Py_None ? sbi_py_result(&call->site, call->outputs[i], call->as_tensors)
                            : Py_NewRef(given);
}

static PyObject *deliver(const invocation *call, PyObject *outs) {
    if (call->op->outputs == 1) {
        return deliver_one(call, outs, 0);
    }
    PyObject *results = PyTuple_New(call->op->outputs);
    for (int i = 0; i < call->op->outputs; i++) {
        if (results) {
            PyObject *result = deliver_one(call, outs, i);
            if (!result || PyTuple_SetItem(results, i, result) != 0) {
                Py_CLEAR(results);
            }
        } else if (PyTuple_GetItem(outs, i) == Py_None) {
            sb_tensor_release(call->outputs[i]);
        }
    }
    return results;
}

static PyObject *run(invocation *call, PyObject *inputs, PyObject *outs) {
    const sbi_py_opened state = open_operands(call, inputs, outs);
    if (state != SBI_PY_OPEN) {
        return state == SBI_PY_FOREIGN ? Py_NewRef(Py_NotImplemented) : NULL;
    }
    sb_status status;
    SBI_PY_AT(&call->site, status,
              sbi_op_call(call->op, NULL, call->outputs, call->inputs, call->params));
    return status == SB_OK ? deliver(call, outs) : raise_failure(call, status);
}

static PyObject *core_call(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count != 4) {
        return PyErr_Format(PyExc_TypeError, "call takes op, inputs, params and outs");
    }
    PyObject *inputs = args[1], *params = args[2], *outs = args[3];
    invocation call;
    const sbi_op *op = call.op = find_op(args[0]);
    const sb_packed *packed = sbi_py_packed(args[0]);
    memcpy(call.params, &packed, sizeof(void *));
    call.site = (sbi_py_site){{packed ? sbi_py_packed_device(args[0]) : NULL}, "b"};
    call.inputs[0] = NULL;
    call.opened = 0;
    call.as_tensors = false;
    if (!op || !check_tuple(op, "inputs", inputs, count_names(op->inputs)) ||
        !check_tuple(op, "outs", outs, op->outputs) || !read_params(&call, params)) {
        return NULL;
    }
    PyObject *result = run(&call, inputs, outs);
    for (int i = 0; i < call.opened; i++) {
        sbi_py_close(&call.operands[i]);
    }
    return result;
}

static PyObject *core_input_names(PyObject *module, PyObject *name) {
    (void)module;
    const sbi_op *op = find_op(name);
    PyObject *names = op ? PyTuple_New(count_names(op->inputs)) : NULL;
    for (int i = 0; names && op->inputs[i]; i++) {
        PyObject *input = PyUnicode_FromString(op->inputs[i]);
        if (!input || PyTuple_SetItem(names, i, input) != 0) {
            Py_CLEAR(names);
        }
    }
    return names;
}

bool sbi_py_init_call(PyObject *module) {
    static PyMethodDef functions[] = {
        {"call", (PyCFunction)(void (*)(void))core_call, METH_FASTCALL, NULL},
        {"input_names", core_input_names, METH_O, NULL},
        {NULL, NULL, 0, NULL},
    };
    indices = PyDict_New();
    for (size_t i = 0; indices && sbi_op_at(i); i++) {
        PyObject *index = PyLong_FromSize_t(i);
        if (!index || PyDict_SetItemString(indices, sbi_op_at(i)->name, index) != 0) {
            Py_CLEAR(indices);
        }
        Py_XDECREF(index);
    }
    return indices && PyModule_AddFunctions(module, functions) == 0;
}
