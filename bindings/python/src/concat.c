/* _core.concat, the one operation that takes any number of inputs. */
#include "core.h"

static PyObject *join(PyObject *items, int axis, sbi_py_operand *operands,
                      const sb_tensor **tensors) {
    const Py_ssize_t count = PyTuple_Size(items);
    bool as_tensor = false;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(items, i);
        if (!sbi_py_open_adapted(&operands[i], "each of the arrays", item)) {
            return NULL;
        }
        tensors[i] = operands[i].tensor;
        as_tensor |= sbi_py_tensor(item) != NULL;
    }
    sb_tensor *joined = NULL;
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_concat(NULL, &joined, tensors, (size_t)count, axis));
    return status == SB_OK ? sbi_py_result(joined, as_tensor) : sbi_py_raise(status);
}

static PyObject *core_concat(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *items;
    int axis;
    if (!PyArg_ParseTuple(args, "O!i", &PyTuple_Type, &items, &axis)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(items);
    sbi_py_operand *operands = PyMem_Calloc(count, sizeof *operands);
    const sb_tensor **tensors = PyMem_Calloc(count, sizeof(void *));
    PyObject *result =
        operands && tensors ? join(items, axis, operands, tensors) : PyErr_NoMemory();
    for (size_t i = 0; operands && i < count; i++) {
        sbi_py_close(&operands[i]);
    }
    PyMem_Free(operands);
    PyMem_Free(tensors);
    return result;
}

bool sbi_py_init_concat(PyObject *module) {
    static PyMethodDef functions[] = {{"concat", core_concat, METH_VARARGS}, {NULL}};
    return PyModule_AddFunctions(module, functions) == 0;
}
