/* _core.aten_map: an elementwise operation, with PyTorch's type promotion and result strides. */
#include "aten.h"

#include "base/error.h"
#include "ops/axes.h"
#include "ops/scope.h"

#define MOST_INPUTS 4
#define NO_TYPE ((sb_dtype)SBI_DTYPES)

/* What an operation makes of inputs that are all integers. */
enum {
    DECLINES,
    GIVES_FLOATS,
    KEEPS_INT64
};

typedef struct mapping {
    sbi_aten_call call;
    const sbi_op *op;
    int count;
    sb_tensor *inputs[SBI_MAX_INPUTS];
    sbi_view result;

    /* The common float type of the tensors with axes, and then of those without. */
    sb_dtype floats[2];
    bool has_real_number, has_tensor, has_narrow_integer;
} mapping;

/* False for what only PyTorch can read. */
static bool note_type(mapping *m, PyObject *object) {
    dlpack_tensor described;
    sb_dtype dtype;
    if (!sbi_aten_is_tensor(object)) {
        int too_large = 0;
        m->has_real_number |= PyFloat_Check(object);
        if (PyLong_Check(object)) {
            PyLong_AsLongLongAndOverflow(object, &too_large);
            return !too_large;
        }
        return object == Py_None || PyFloat_Check(object);
    }
    if (!sbi_aten_describe(object, &described, &dtype)) {
        return false;
    }
    m->has_tensor = true;
    if (sbi_dtype_is_float(dtype)) {
        sb_dtype *common = &m->floats[described.ndim == 0];
        *common = *common == NO_TYPE || *common == dtype         ? dtype
                  : *common == SB_FLOAT64 || dtype == SB_FLOAT64 ? SB_FLOAT64
                                                                 : SB_FLOAT32;
    } else {
        m->has_narrow_integer |= dtype != SB_INT64;
    }
    return true;
}

/* Gives NO_TYPE where the result is not ours to compute. False with an exception set. */
static bool promote(const mapping *m, long integers, sb_dtype *dtype) {
    *dtype = m->floats[m->floats[0] == NO_TYPE];
    if (*dtype == NO_TYPE && (m->has_real_number || integers == GIVES_FLOATS)) {
        if (!sbi_aten_default_dtype(dtype)) {
            return false;
        }
    } else if (*dtype == NO_TYPE && integers == KEEPS_INT64 && !m->has_narrow_integer) {
        *dtype = SB_INT64;
    }
    *dtype = *dtype == SB_FLOAT64 || !m->has_tensor ? NO_TYPE : *dtype;
    return true;
}

/* Positive if axis a should lie outside axis b. The first input that can tell decides. */
static int compare_axes(const sbi_view *views, int count, int a, int b) {
    for (int i = 0; i < count; i++) {
        const int64_t *strides = views[i].strides, *shape = views[i].shape;
        if (strides[a] != 0 && strides[b] != 0 &&
            (strides[a] != strides[b] || shape[a] > shape[b])) {
            return strides[a] < strides[b] ? -1 : 1;
        }
    }
    return 0;
}

/* The result is dense, with its axes in the order that the inputs have theirs. */
static void choose_strides(mapping *m) {
    sbi_view *result = &m->result, views[MOST_INPUTS];
    bool all_plain = true;
    for (int i = 0; i < m->count; i++) {
        all_plain &= !m->inputs[i] || sbi_view_is_c_order(&m->inputs[i]->view);
    }
    sbi_view_set_c_order(result);
    if (all_plain || sbi_view_count(result) == 0) {
        return;
    }
    int count = 0, order[SB_MAX_DIMS]; /* innermost first */
    for (int i = 0; i < m->count; i++) {
        if (m->inputs[i]) {
            sbi_broadcast_view(&views[count++], &m->inputs[i]->view, result->ndim, result->shape);
        }
    }
    for (int i = 0; i < result->ndim; i++) {
        order[i] = result->ndim - 1 - i;
        for (int moving = i, other = i - 1; other >= 0; other--) {
            const int outside = compare_axes(views, count, order[other], order[moving]);
            if (outside < 0) {
                break;
            }
            if (outside > 0) {
                const int axis = order[other];
                order[other] = order[moving];
                order[moving] = axis;
                moving = other;
            }
        }
    }
    int64_t stride = 1;
    for (int i = 0; i < result->ndim; i++) {
        result->strides[order[i]] = stride;
        stride *= result->shape[order[i]];
    }
}

static bool open_inputs(mapping *m, PyObject *const *inputs) {
    m->result.ndim = 0;
    for (int i = 0; i < m->count; i++) {
        if (!sbi_aten_open(&m->call, inputs[i], &m->inputs[i])) {
            return false;
        }
        if (m->inputs[i] && !sbi_broadcast_join(&m->result, &m->inputs[i]->view)) {
            PyErr_Format(PyExc_ValueError, "shape %s can't be broadcast with the others",
                         SBI_SHAPE(&m->inputs[i]->view));
            return false;
        }
    }
    return true;
}

static sb_status allocate(sbi_scope *scope, sb_tensor **out, const sbi_view *layout) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, NULL));
    sb_tensor **storage = sbi_scope_slot(scope);
    SBI_TRY(sbi_tensor_empty(&call, storage, layout->dtype, layout->ndim, layout->shape));
    return sb_tensor_view(out, *storage, layout->ndim, layout->shape, layout->strides, 0);
}

/* A result of 16 bits is computed in float32, and rounded once. */
static sb_status compute(sbi_scope *scope, const mapping *m, sb_tensor **out) {
    const sbi_tensors inputs = (sbi_tensors)m->inputs;
    if (!*out) {
        SBI_TRY(allocate(scope, out, &m->result));
    }
    if (sb_dtype_size(m->result.dtype) > 2) {
        return sbi_op_call(m->op, NULL, out, inputs, NULL);
    }
    sb_tensor **wide = sbi_scope_slot(scope);
    SBI_TRY(sbi_op_call(m->op, NULL, wide, inputs, NULL));
    return sb_copy(NULL, out, *wide);
}

static bool fits(PyObject *out, const sbi_view *result) {
    dlpack_tensor described;
    sb_dtype dtype;
    return sbi_aten_is_tensor(out) && sbi_aten_describe(out, &described, &dtype) &&
           dtype == result->dtype && sbi_view_has_shape(result, described.ndim, described.shape);
}

/* The tensor to write, or None if the library is to allocate it. */
static PyObject *choose_target(mapping *m, PyObject *out) {
    if (fits(out, &m->result)) {
        return Py_NewRef(out);
    }
    choose_strides(m);
    const bool is_large = sbi_view_count(&m->result) >=
                          SBI_ATEN_SMALL_BYTES / (int64_t)sb_dtype_size(m->result.dtype);
    return is_large && m->call.site.place.device->is_host ? Py_NewRef(Py_None)
                                                          : sbi_aten_empty(&m->call, &m->result);
}

static PyObject *run(mapping *m, PyObject *out, PyObject *const *inputs) {
    PyObject *target = open_inputs(m, inputs) ? choose_target(m, out) : NULL;
    sb_tensor *result;
    if (!target || !sbi_aten_open_output(&m->call, target, &result)) {
        Py_XDECREF(target);
        return NULL;
    }
    sbi_scope scope;
    scope.context = NULL;
    scope.count = 0;
    sb_status status;
    SBI_PY_AT(&m->call.site, status, sbi_scope_end(&scope, compute(&scope, m, &result)));
    if (status == SB_OK && target != Py_None) {
        return target;
    }
    Py_DECREF(target);
    if (status == SB_OK) {
        return sbi_aten_deliver(&m->call, result);
    }
    sb_tensor_release(target == Py_None ? result : NULL);
    return sbi_py_raise(status);
}

PyObject *sbi_aten_map(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count < 4 || count > 3 + MOST_INPUTS) {
        return PyErr_Format(PyExc_TypeError, "aten_map takes op, integers, out and the inputs");
    }
    mapping m;
    m.result.dtype = NO_TYPE;
    m.count = (int)count - 3;
    m.floats[0] = m.floats[1] = NO_TYPE;
    m.has_real_number = m.has_tensor = m.has_narrow_integer = false;
    const long integers = PyLong_AsLong(args[1]);
    if ((integers == -1 && PyErr_Occurred()) || !(m.op = sbi_aten_find(args[0]))) {
        return NULL;
    }
    if (m.op->outputs != 1 || m.op->params[0] || !m.op->inputs[m.count - 1] ||
        m.op->inputs[m.count]) {
        return PyErr_Format(PyExc_TypeError, "%s is no map of %d inputs", m.op->name, m.count);
    }
    for (int i = 0; i < m.count; i++) {
        if (!note_type(&m, args[3 + i])) {
            return Py_NewRef(Py_NotImplemented);
        }
    }
    if (!promote(&m, integers, &m.result.dtype)) {
        return NULL;
    }
    if (m.result.dtype == NO_TYPE) {
        return Py_NewRef(Py_NotImplemented);
    }
    sbi_aten_begin(&m.call);
    return sbi_aten_end(&m.call, run(&m, args[2], args + 3));
}
