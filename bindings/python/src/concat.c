/* _core.concat, the one operation that takes any number of inputs. */
#include "core.h"

static sb_status concat(sb_tensor **out, const sbi_py_operand *operands, const sb_tensor **tensors,
                        size_t count, int axis) {
    for (size_t i = 0; i < count; i++) {
        tensors[i] = operands[i].tensor;
    }
    return sb_concat(NULL, out, tensors, count, axis);
}

static PyObject *join(PyObject *items, int axis, sbi_py_operand *operands,
                      const sb_tensor **tensors) {
    const size_t count = (size_t)PyTuple_Size(items);
    sbi_py_site site = {0};
    for (size_t i = 0; i < count; i++) {
        if (!sbi_py_open_adapted(&site, &operands[i], "one of the arrays",
                                 PyTuple_GetItem(items, (Py_ssize_t)i))) {
            return NULL;
        }
    }
    sb_tensor *joined = NULL;
    sb_status status;
    SBI_PY_WITH(&site, operands, count, status, concat(&joined, operands, tensors, count, axis));
    return status == SB_OK ? sbi_py_result(&site, joined, site.place.device) : sbi_py_raise(status);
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
