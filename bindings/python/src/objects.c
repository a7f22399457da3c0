/* Exceptions, and plain Python objects in and out. */
#include "core.h"

#include <errno.h>
#include <string.h>

#include "formats/input.h"

static PyObject *exception_for(sb_status status) {
    switch (status) {
    case SB_ERROR_VALUE:
    case SB_ERROR_FORMAT:
    case SB_ERROR_UNSUPPORTED: return PyExc_ValueError;
    case SB_ERROR_TYPE: return PyExc_TypeError;
    case SB_ERROR_MEMORY: return PyExc_MemoryError;
    case SB_ERROR_OVERFLOW: return PyExc_OverflowError;
    case SB_ERROR_IO: return PyExc_OSError;
    default: return PyExc_RuntimeError;
    }
}

PyObject *sbi_py_raise(sb_status status) {
    /* Unlike PyErr_SetString, this takes a message that is not valid UTF-8. */
    return PyErr_Format(exception_for(status), "%s", sb_last_error());
}

PyObject *sbi_py_raise_for_file(sb_status status, PyObject *path) {
    if (status != SB_ERROR_IO) {
        return sbi_py_raise(status);
    }
    errno = sbi_last_system_error();
    return PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, path);
}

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

int sbi_py_to_tokens(PyObject *object, void *tokens) {
    const void *data = PyBytes_AsString(object);
    if (data) {
        *(sb_tokens *)tokens = (sb_tokens){data, PyBytes_Size(object) / (int64_t)sizeof(int64_t)};
    }
    return data != NULL;
}

void sbi_py_append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) != 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

PyObject *sbi_py_integers(int count, const int64_t *values, int64_t scale) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i] * scale);
        if (!value || PyTuple_SetItem(tuple, i, value) != 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

PyObject *sbi_py_token_list(const int64_t *tokens, int64_t count) {
    PyObject *list = PyList_New(0);
    for (int64_t i = 0; list && i < count; i++) {
        sbi_py_append(&list, PyLong_FromLongLong(tokens[i]));
    }
    return list;
}

static void free_capsule(PyObject *capsule) {
    const sbi_py_handle_type *type = PyCapsule_GetContext(capsule);
    type->destroy(PyCapsule_GetPointer(capsule, type->name));
}

PyObject *sbi_py_wrap_handle(sb_status status, const sbi_py_handle_type *type, void *handle) {
    PyObject *capsule =
        status == SB_OK ? PyCapsule_New(handle, type->name, free_capsule) : sbi_py_raise(status);
    if (capsule) {
        PyCapsule_SetContext(capsule, (void *)type);
    } else {
        type->destroy(handle);
    }
    return capsule;
}

void sbi_py_free(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}
