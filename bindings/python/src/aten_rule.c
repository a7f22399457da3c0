/* A recorded rule in Python's hands, and _core.aten_replay, which runs it. */
#include "aten_rule.h"

#include "base/error.h"
#include "base/memory.h"

static const char capsule_name[] = "samebits.rule";

void sbi_aten_rule_clear(sbi_aten_rule *r) {
    sbi_node_release(r->node);
    for (int slot = 0; slot < SBI_MAX_SAVED; slot++) {
        sb_tensor_release(r->kept[slot]);
    }
}

static void delete_rule(PyObject *capsule) {
    sbi_aten_rule *r = PyCapsule_GetPointer(capsule, capsule_name);
    sbi_aten_rule_clear(r);
    sbi_free(r);
}

PyObject *sbi_aten_rule_give(sbi_aten_rule *r) {
    sbi_aten_rule *copy = sbi_alloc(sizeof *copy);
    if (!copy) {
        return sbi_py_raise(SB_ERROR_MEMORY);
    }
    *copy = *r;
    PyObject *capsule = PyCapsule_New(copy, capsule_name, delete_rule);
    if (capsule) {
        *r = (sbi_aten_rule){NULL};
    } else {
        sbi_free(copy);
    }
    return capsule;
}

/* `grads` has a place for each of the operation's inputs. */
static sb_status replay(const sbi_aten_rule *r, sbi_backward step, sb_tensor **grads) {
    const sbi_node *node = r->node;
    sb_tensor *given[SBI_MAX_INPUTS] = {NULL};
    sbi_scope scope = {NULL};
    step.scope = &scope;
    step.state = node->state;
    step.input_count = node->input_count;
    step.inputs = node->inputs;
    step.grads = given;
    const sb_status status = sbi_scope_end(&scope, node->rule(&step));
    for (size_t k = 0; k < node->input_count; k++) {
        for (int i = 0; status == SB_OK && given[k] && i < r->input_count; i++) {
            if (r->leaves[i] == node->inputs[k]) {
                grads[i] = sb_tensor_retain(given[k]);
            }
        }
        sb_tensor_release(given[k]);
    }
    return status;
}

static PyObject *run_replay(sbi_aten_call *call, const sbi_aten_rule *r, PyObject *saved,
                            PyObject *grad) {
    sbi_backward step = {NULL};
    for (int slot = 0; slot < SBI_MAX_SAVED; slot++) {
        step.saved[slot] = r->kept[slot];
        if (r->places[slot] >= 0) {
            PyObject *item = PyTuple_GetItem(saved, r->places[slot]);
            if (!item || !sbi_aten_open(call, item, &step.saved[slot])) {
                return NULL;
            }
        }
    }
    if (!sbi_aten_open(call, grad, &step.grad)) {
        return NULL;
    }
    const sbi_node *node = r->node;
    if (!step.grad || step.grad->view.dtype != SB_FLOAT32 ||
        !sbi_view_has_shape(&step.grad->view, node->ndim, node->shape)) {
        return PyErr_Format(PyExc_ValueError, "the gradient of %s must be float32, with shape %s",
                            node->name, sbi_shape_text(node->ndim, node->shape).text);
    }
    sb_tensor *grads[SBI_MAX_INPUTS] = {NULL};
    sb_status status;
    SBI_PY_AT(&call->site, status, replay(r, step, grads));
    return status == SB_OK ? sbi_aten_deliver_all(call, grads, r->input_count)
                           : sbi_py_raise(status);
}

PyObject *sbi_aten_replay(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count != 3) {
        return PyErr_Format(PyExc_TypeError,
                            "aten_replay takes a rule, what it saved and a gradient");
    }
    const sbi_aten_rule *r = PyCapsule_GetPointer(args[0], capsule_name);
    if (!r) {
        return NULL;
    }
    sbi_aten_call call;
    sbi_aten_begin(&call);
    return sbi_aten_end(&call, run_replay(&call, r, args[1], args[2]));
}
