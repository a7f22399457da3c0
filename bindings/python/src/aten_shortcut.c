/* _core.aten_front: what the dispatcher calls for an operator that has shortcuts. It finds the
 * outlines of the arguments, and runs the function that samebits.torch._shortcuts chose for them.
 * Every other call, and one that the function refuses, goes on to the operator's general entry. */
#include "aten.h"

#include <string.h>

#include "base/integer.h"
#include "base/memory.h"

#define MOST_ARGUMENTS 8
#define MOST_CHOICES 32

/* samebits.torch._shortcuts reads these. */
typedef struct outline {
    int8_t dtype; /* an sb_dtype, or one of the two below */
    int8_t ndim, size, is_on_host, is_contiguous, is_recorded;
} outline;

enum {
    ABSENT = -1,
    UNREADABLE = -2
};

typedef struct choice {
    Py_ssize_t count;
    outline outlines[MOST_ARGUMENTS];
    PyObject *function; /* or None; NULL in a choice that is not yet made */
} choice;

typedef struct front {
    PyObject *arguments; /* of aten_front, from which the next seven are borrowed */
    PyObject *name, *general, *choose, *counts, *obstacles, *recording, *plain;
    choice choices[MOST_CHOICES];
    int oldest;
} front;

static outline outline_of(PyObject *object) {
    dlpack_tensor described;
    sb_dtype dtype;
    if (!sbi_aten_is_tensor(object) || !sbi_aten_describe(object, &described, &dtype)) {
        return (outline){object == Py_None ? ABSENT : UNREADABLE};
    }
    int64_t count = 1;
    bool is_contiguous = true; /* strictly: the stride of an axis of length 1 counts */
    for (int axis = described.ndim - 1; axis >= 0 && count > 0; axis--) {
        is_contiguous &= described.strides[axis] == count;
        count *= described.shape[axis];
    }
    return (outline){(int8_t)dtype, (int8_t)described.ndim, (int8_t)sbi_min(count, 2),
                     (int8_t)!sbi_py_is_on_gpu(&described), (int8_t)is_contiguous};
}

/* Only a call above autograd can have negated tensors, or need gradients. */
static bool note_autograd(outline *f, PyObject *tensor, bool is_grad_enabled) {
    const int is_negated = sbi_aten_is_negated(tensor);
    const int is_recorded = is_grad_enabled && !is_negated ? sbi_aten_requires_grad(tensor) : 0;
    f->dtype = (int8_t)(is_negated ? UNREADABLE : f->dtype);
    f->is_recorded = (int8_t)is_recorded;
    return is_negated >= 0 && is_recorded >= 0;
}

/* False if no shortcut may be taken, or with an exception set. */
static bool find_outlines(const front *f, PyObject *args, choice *wanted) {
    bool is_grad_enabled = false;
    if (f->recording != Py_None) {
        PyObject *answer = PyObject_CallNoArgs(f->recording);
        const bool may = answer && answer != Py_None;
        is_grad_enabled = answer == Py_True;
        Py_XDECREF(answer);
        if (!may) {
            return false;
        }
    }
    for (Py_ssize_t i = 0; i < wanted->count; i++) {
        PyObject *item = PyTuple_GetItem(args, i);
        wanted->outlines[i] = outline_of(item);
        if (f->recording != Py_None && wanted->outlines[i].dtype >= 0 &&
            !note_autograd(&wanted->outlines[i], item, is_grad_enabled)) {
            return false;
        }
    }
    return true;
}

/* The function for these outlines, or None. */
static PyObject *recall(front *f, choice *wanted) {
    for (const choice *c = f->choices; c < f->choices + MOST_CHOICES && c->function; c++) {
        if (c->count == wanted->count &&
            !memcmp(c->outlines, wanted->outlines, sizeof c->outlines)) {
            return Py_NewRef(c->function);
        }
    }
    wanted->function = PyObject_CallFunction(f->choose, "y#", (const char *)wanted->outlines,
                                             wanted->count * (Py_ssize_t)sizeof(outline));
    if (wanted->function) {
        PyObject *forgotten = f->choices[f->oldest].function;
        f->choices[f->oldest] = *wanted;
        f->oldest = (f->oldest + 1) % MOST_CHOICES;
        Py_INCREF(wanted->function);
        Py_XDECREF(forgotten);
    }
    return wanted->function;
}

static bool count_call(const front *f) {
    PyObject *before = PyDict_GetItem(f->counts, f->name);
    PyObject *after = PyLong_FromLongLong(before ? PyLong_AsLongLong(before) + 1 : 1);
    const bool counted = after && PyDict_SetItem(f->counts, f->name, after) == 0;
    Py_XDECREF(after);
    return counted;
}

/* NULL, with no exception, if the call is left to the general entry. */
static PyObject *take_shortcut(front *f, PyObject *args) {
    choice wanted = {PyTuple_Size(args)};
    PyObject *function = wanted.count <= MOST_ARGUMENTS && find_outlines(f, args, &wanted)
                             ? recall(f, &wanted)
                             : NULL;
    PyObject *result = function && function != Py_None ? PyObject_Call(function, args, NULL) : NULL;
    if (result && function != f->plain && !count_call(f)) {
        Py_CLEAR(result);
    }
    Py_XDECREF(function);
    if (!result && PyErr_Occurred() &&
        (PyErr_ExceptionMatches(PyExc_ValueError) || PyErr_ExceptionMatches(PyExc_TypeError))) {
        PyErr_Clear();
    }
    return result;
}

static bool is_unobstructed(const front *f) {
    for (Py_ssize_t i = PyTuple_Size(f->obstacles) - 1; i >= 0; i--) {
        if (PyList_Size(PyTuple_GetItem(f->obstacles, i)) != 0) {
            return false;
        }
    }
    return true;
}

static PyObject *enter(PyObject *capsule, PyObject *args, PyObject *keywords) {
    front *f = PyCapsule_GetPointer(capsule, NULL);
    if (!(keywords && PyDict_Size(keywords) > 0) && is_unobstructed(f)) {
        const bool has_keys = f->recording == Py_None;
        PyObject *own = has_keys ? PyTuple_GetSlice(args, 1, PY_SSIZE_T_MAX) : Py_NewRef(args);
        PyObject *result = own ? take_shortcut(f, own) : NULL;
        Py_XDECREF(own);
        if (result || PyErr_Occurred()) {
            return result;
        }
    }
    return PyObject_Call(f->general, args, keywords);
}

static void delete_front(PyObject *capsule) {
    front *f = PyCapsule_GetPointer(capsule, NULL);
    for (int i = 0; i < MOST_CHOICES; i++) {
        Py_XDECREF(f->choices[i].function);
    }
    Py_DECREF(f->arguments);
    sbi_free(f);
}

PyObject *sbi_aten_front(PyObject *module, PyObject *args) {
    (void)module;
    static PyMethodDef method = {"front", (PyCFunction)(void (*)(void))enter,
                                 METH_VARARGS | METH_KEYWORDS, NULL};
    front start = {args};
    if (!PyArg_ParseTuple(args, "UOOO!O!OO", &start.name, &start.general, &start.choose,
                          &PyDict_Type, &start.counts, &PyTuple_Type, &start.obstacles,
                          &start.recording, &start.plain)) {
        return NULL;
    }
    front *f = sbi_alloc(sizeof *f);
    if (!f) {
        return sbi_py_raise(SB_ERROR_MEMORY);
    }
    *f = start;
    PyObject *capsule = PyCapsule_New(f, NULL, delete_front);
    if (!capsule) {
        sbi_free(f);
        return NULL;
    }
    Py_INCREF(args);
    PyObject *function = PyCFunction_New(&method, capsule);
    Py_DECREF(capsule);
    return function;
}
