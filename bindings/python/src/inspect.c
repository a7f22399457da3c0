/* Calls whose result is not a tensor: digests, Q16.16 bounds and conformance cases. */
#include "core.h"

#include "tensor/read.h"

static bool add_to_hash(sbi_sha256 *hash, PyObject *object) {
    sbi_py_operand x;
    sbi_py_site site = {0};
    bool added = sbi_py_open_adapted(&site, &x, "x", object);
    if (added) {
        sb_status status;
        SBI_PY_AT(&site, status, sbi_tensor_hash(NULL, x.tensor, hash));
        added = status == SB_OK || sbi_py_raise(status);
    }
    sbi_py_close(&x);
    return added;
}

static PyObject *core_digest(PyObject *module, PyObject *operands) {
    (void)module;
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (Py_ssize_t i = 0; i < PyTuple_Size(operands); i++) {
        if (!add_to_hash(&hash, PyTuple_GetItem(operands, i))) {
            return NULL;
        }
    }
    char text[SB_DIGEST_SIZE];
    sbi_sha256_finish(&hash, text);
    return PyUnicode_FromString(text);
}

static PyObject *fixed_check(const sbi_py_site *site, sbi_py_operand both[2]) {
    sb_fixed_bound found = {.size = sizeof found};
    sb_status status;
    SBI_PY_WITH(site, both, 2, status,
                sb_fixed_check(NULL, &found, both[0].tensor, both[1].tensor));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    return Py_BuildValue("OLddd", found.safe ? Py_True : Py_False,
                         (long long)sb_tensor_shape(both[0].tensor)[1], found.max_a, found.max_b,
                         found.bound);
}

static PyObject *core_fixed_check(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *left, *right, *result = NULL;
    if (!PyArg_ParseTuple(args, "OO", &left, &right)) {
        return NULL;
    }
    sbi_py_site site = {0};
    sbi_py_operand both[2] = {{0}};
    if (sbi_py_open_adapted(&site, &both[0], "a", left) &&
        sbi_py_open_adapted(&site, &both[1], "b", right)) {
        result = fixed_check(&site, both);
    }
    sbi_py_close(&both[0]);
    sbi_py_close(&both[1]);
    return result;
}

static PyObject *core_fixed_safe_range(PyObject *module, PyObject *depth) {
    (void)module;
    int too_large;
    const long long k = PyLong_AsLongLongAndOverflow(depth, &too_large);
    if (too_large) {
        return PyErr_Format(PyExc_ValueError, "K must be from 1 to 2^63 - 1");
    }
    if (k == -1 && PyErr_Occurred()) {
        return NULL;
    }
    double range;
    const sb_status status = sb_fixed_safe_range(k, &range);
    return status == SB_OK ? PyFloat_FromDouble(range) : sbi_py_raise(status);
}

static PyObject *core_conformance_count(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    return PyLong_FromSize_t(sb_conformance_count());
}

static PyObject *core_conformance_run(PyObject *module, PyObject *args) {
    (void)module;
    Py_ssize_t number;
    const char *device = NULL;
    sbi_py_site site;
    if (!PyArg_ParseTuple(args, "n|z", &number, &device) || !sbi_py_site_named(&site, device)) {
        return NULL;
    }
    const size_t index = (size_t)number;
    char text[SB_DIGEST_SIZE];
    sb_status status;
    SBI_PY_AT(&site, status, sb_conformance_run(NULL, index, text));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    return Py_BuildValue("sOs", sb_conformance_key(index),
                         sb_conformance_is_dis(index) ? Py_True : Py_False, text);
}

bool sbi_py_init_inspect(PyObject *module) {
    static PyMethodDef functions[] = {
        {"digest", core_digest, METH_VARARGS, NULL},
        {"fixed_check", core_fixed_check, METH_VARARGS, NULL},
        {"fixed_safe_range", core_fixed_safe_range, METH_O, NULL},
        {"conformance_count", core_conformance_count, METH_NOARGS, NULL},
        {"conformance_run", core_conformance_run, METH_VARARGS, NULL},
        {NULL, NULL, 0, NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
