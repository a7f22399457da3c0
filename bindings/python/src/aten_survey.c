/* What an operator's arguments are, found in one call. Python would ask each tensor for each fact.
 */
#include "aten.h"

/* The bits of samebits.torch._library. */
enum {
    FLOAT32 = 1,
    FLOAT16 = 2,
    BFLOAT16 = 4,
    FLOAT64 = 8,
    INTEGER = 16,
    FOREIGN = 32
};

static long kind_of(PyObject *object) {
    dlpack_tensor described;
    sb_dtype dtype;
    if (!sbi_aten_is_tensor(object)) {
        return PyComplex_Check(object) ? FOREIGN : 0;
    }
    return !sbi_aten_describe(object, &described, &dtype) ? FOREIGN
           : dtype == SB_FLOAT32                          ? FLOAT32
           : dtype == SB_FLOAT16                          ? FLOAT16
           : dtype == SB_BFLOAT16                         ? BFLOAT16
           : dtype == SB_FLOAT64                          ? FLOAT64
                                                          : INTEGER;
}

PyObject *sbi_aten_survey(PyObject *module, PyObject *tuple) {
    (void)module;
    long kinds = 0;
    const Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        kinds |= kind_of(item);
        for (Py_ssize_t j = 0; PyList_Check(item) && j < PyList_Size(item); j++) {
            kinds |= kind_of(PyList_GetItem(item, j));
        }
    }
    return count < 0 ? NULL : PyLong_FromLong(kinds);
}

PyObject *sbi_aten_has_negated(PyObject *module, PyObject *tuple) {
    (void)module;
    const Py_ssize_t count = PyTuple_Size(tuple);
    int found = count < 0 ? -1 : 0;
    for (Py_ssize_t i = 0; !found && i < count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        found = sbi_aten_is_tensor(item) ? sbi_aten_is_negated(item) : 0;
    }
    return found < 0 ? NULL : PyBool_FromLong(found);
}
