/* _core.aten_update: one step of SGD, Adam or AdamW on one of PyTorch's parameters, in place. */
#include "aten.h"

#include "base/error.h"
#include "ops/update.h"

enum {
    PARAM,
    GRAD,
    FIRST,
    SECOND,
    TENSORS
};

typedef struct request {
    int kind, fresh;
    long long step;
    sb_optimizer_options settings;
    sb_tensor *tensors[TENSORS];
} request;

static sb_status update(const request *r) {
    const sb_optimizer_kind kind = (sb_optimizer_kind)r->kind;
    sb_optimizer_options checked = r->settings; /* a schedule may run past zero in PyTorch */
    checked.lr = checked.lr < 0 ? -checked.lr : checked.lr;
    SBI_TRY(sbi_update_check(kind, &checked));
    if (r->step < 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "update: step is %lld, but counts from 1", r->step);
    }
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, NULL));
    sbi_update_item item = {NULL};
    const int used = FIRST + sbi_update_derive(&item.rule, kind, &r->settings, r->step);
    item.rule.fresh = r->fresh;
    const sbi_view **views[] = {&item.param, &item.grad, &item.moments[0], &item.moments[1]};
    for (int i = 0; i < used; i++) {
        const sb_tensor *x = r->tensors[i];
        if (!x || x->device != call.exec.device || x->view.dtype != SB_FLOAT32 ||
            !sbi_view_is_c_order(&x->view) ||
            (i > 0 && !sbi_view_has_shape(&x->view, item.param->ndim, item.param->shape))) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "update: a parameter, its gradient and its moments must "
                            "be contiguous float32, of one shape, on one device");
        }
        *views[i] = &x->view;
    }
    return call.backend->update(&call.exec, &(sbi_update_args){sbi_update_kind_of(kind), &item, 1});
}

static PyObject *run(sbi_aten_call *call, PyObject *const *args) {
    request r = {.settings = {.size = sizeof r.settings}};
    sb_optimizer_options *s = &r.settings;
    int nesterov, maximize;
    if (!PyArg_ParseTuple(args[0], "iLpdddddddpp", &r.kind, &r.step, &r.fresh, &s->lr,
                          &s->weight_decay, &s->beta1, &s->beta2, &s->eps, &s->momentum,
                          &s->dampening, &nesterov, &maximize)) {
        return NULL;
    }
    s->nesterov = nesterov;
    s->maximize = maximize;
    for (int i = 0; i < TENSORS; i++) {
        if (!(i == GRAD ? sbi_aten_open : sbi_aten_open_output)(call, args[1 + i], &r.tensors[i])) {
            return NULL;
        }
    }
    sb_status status;
    SBI_PY_AT(&call->site, status, update(&r));
    return status == SB_OK ? Py_NewRef(Py_None) : sbi_py_raise(status);
}

PyObject *sbi_aten_update(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count != 1 + TENSORS) {
        return PyErr_Format(PyExc_TypeError, "aten_update takes settings and four tensors");
    }
    sbi_aten_call call;
    sbi_aten_begin(&call);
    return sbi_aten_end(&call, run(&call, args));
}
