/* The library's gradient rules, for PyTorch's backward pass. aten_record runs an operation on the
 * tape, and hands over its rule and what that saved, so that PyTorch keeps the tensors and sees
 * changes to them. aten_replay runs the rule on them again.
 *
 * A backward operator has the tensors but not the rule. For it the operation is only rehearsed, on
 * a device that computes nothing. One that is composed of several has no single rule, and
 * aten_differentiate runs it forward and back. */
#include "aten.h"

#include "base/error.h"
#include "base/memory.h"
#include "ops/rule.h"

static const char capsule_name[] = "samebits.rule";

typedef struct rule {
    sbi_node *node;                   /* with nothing saved */
    int input_count;                  /* of the operation */
    sbi_node *leaves[SBI_MAX_INPUTS]; /* borrowed from the node; NULL where none is wanted */
} rule;

static void delete_rule(PyObject *capsule) {
    rule *r = PyCapsule_GetPointer(capsule, capsule_name);
    sbi_node_release(r->node);
    sbi_free(r);
}

typedef struct recording {
    const sbi_op *op;
    double params[SBI_MAX_PARAMS];
    long wanted; /* a bit for each input */
    bool rehearsed;
    sb_tensor *inputs[SBI_MAX_INPUTS], *outputs[SBI_MAX_OUTPUTS], *saved[SBI_MAX_SAVED];
    rule rule;
} recording;

/* The tape copies what it saves of wrapped memory, so the inputs pass as the library's own. */
static sb_status enlist(recording *r, int i) {
    sb_tensor *input = r->inputs[i];
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, NULL));
    input->device = r->rehearsed ? &sbi_aten_stage : input->device;
    if (input->device == call.exec.device) {
        SBI_TRY(sbi_context_charge(call.context, 0));
        input->charged = call.context;
        input->bytes = 0;
    }
    SBI_TRY(sb_tensor_set_requires_grad(input, r->wanted >> i & 1));
    r->rule.leaves[i] = input->node;
    return SB_OK;
}

static sb_status run_on_tape(recording *r) {
    for (int i = 0; r->op->inputs[i]; r->rule.input_count = ++i) {
        SBI_TRY(r->inputs[i] ? enlist(r, i) : SB_OK);
    }
    const sbi_tape_mode mode = sbi_tape_set_mode(SBI_TAPE_ON);
    const sb_status status =
        sbi_op_call(r->op, NULL, r->outputs, (sbi_tensors)r->inputs, r->params);
    sbi_tape_set_mode(mode);
    return status;
}

static sb_status record(recording *r) {
    SBI_TRY(run_on_tape(r));
    sbi_node *node = r->rule.node = atomic_exchange(&r->outputs[0]->node, NULL);
    bool is_single = node && node->rule && node->input_count <= SBI_MAX_INPUTS;
    for (size_t i = 0; is_single && i < node->input_count; i++) {
        is_single = !node->inputs[i] || !node->inputs[i]->rule;
    }
    return is_single ? sbi_node_take(node, false, r->saved)
                     : SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s has no single rule", r->op->name);
}

static bool is_same(const sb_tensor *a, const sb_tensor *b) {
    bool same = b && sbi_tensor_owner(a) == sbi_tensor_owner(b) &&
                a->view.offset == b->view.offset &&
                sbi_view_has_shape(&a->view, b->view.ndim, b->view.shape);
    for (int axis = 0; same && axis < a->view.ndim; axis++) {
        same = a->view.strides[axis] == b->view.strides[axis];
    }
    return same;
}

/* One of the caller's own tensors where it can be. What a rehearsal did not compute is Ellipsis. */
static PyObject *give_saved(sbi_aten_call *call, const recording *r, sb_tensor *saved,
                            PyObject *inputs, PyObject *result) {
    for (int i = 0; saved && i < r->rule.input_count; i++) {
        if (is_same(saved, r->inputs[i])) {
            return Py_NewRef(PyTuple_GetItem(inputs, i));
        }
    }
    return saved && r->rehearsed ? Py_NewRef(Py_Ellipsis)
           : saved && is_same(saved, r->outputs[0])
               ? Py_NewRef(result)
               : sbi_aten_deliver(call, sb_tensor_retain(saved));
}

static PyObject *give_rule(recording *r) {
    rule *copy = sbi_alloc(sizeof *copy);
    if (!copy) {
        return sbi_py_raise(SB_ERROR_MEMORY);
    }
    *copy = r->rule;
    PyObject *capsule = PyCapsule_New(copy, capsule_name, delete_rule);
    if (capsule) {
        r->rule.node = NULL;
    } else {
        sbi_free(copy);
    }
    return capsule;
}

static PyObject *give(sbi_aten_call *call, recording *r, PyObject *inputs) {
    sb_tensor *outputs[SBI_MAX_OUTPUTS];
    for (int i = 0; i < r->op->outputs; i++) {
        outputs[i] = r->rehearsed ? NULL : sb_tensor_retain(r->outputs[i]);
    }
    PyObject *results = sbi_aten_deliver_all(call, outputs, r->op->outputs);
    PyObject *saved = results ? PyTuple_New(SBI_MAX_SAVED) : NULL;
    for (int slot = 0; saved && slot < SBI_MAX_SAVED; slot++) {
        PyObject *item = give_saved(call, r, r->saved[slot], inputs, PyTuple_GetItem(results, 0));
        if (!item || PyTuple_SetItem(saved, slot, item) != 0) {
            Py_CLEAR(saved);
        }
    }
    if (!saved) {
        Py_XDECREF(results);
        return NULL;
    }
    return Py_BuildValue("NNN", results, give_rule(r), saved);
}

static PyObject *run_recording(sbi_aten_call *call, recording *r, PyObject *const *args) {
    r->rehearsed = args[4] == Py_True;
    const sbi_py_site site = r->rehearsed ? (sbi_py_site){{&sbi_aten_stage}} : call->site;
    sb_status status;
    SBI_PY_AT(&site, status, record(r));
    return status == SB_OK                                  ? give(call, r, args[1])
           : status == SB_ERROR_UNSUPPORTED && r->rehearsed ? Py_NewRef(Py_None)
                                                            : sbi_py_raise(status);
}

static sb_status go_there_and_back(recording *r, const sb_tensor *grad) {
    SBI_TRY(run_on_tape(r));
    return sb_backward(NULL, r->outputs[0],
                       &(sb_backward_options){sizeof(sb_backward_options), grad});
}

static PyObject *run_both_passes(sbi_aten_call *call, recording *r, PyObject *const *args) {
    sb_tensor *grad, *grads[SBI_MAX_INPUTS];
    if (!sbi_aten_open(call, args[4], &grad)) {
        return NULL;
    }
    sb_status status;
    SBI_PY_AT(&call->site, status, go_there_and_back(r, grad));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    for (int i = 0; i < r->rule.input_count; i++) {
        grads[i] = r->inputs[i] ? sb_tensor_grad(r->inputs[i]) : NULL;
    }
    return sbi_aten_deliver_all(call, grads, r->rule.input_count);
}

/* The arguments are op, inputs, params, wanted, and one more for `run`. */
static PyObject *with_recording(PyObject *const *args, Py_ssize_t count,
                                PyObject *(*run)(sbi_aten_call *, recording *, PyObject *const *)) {
    if (count != 5) {
        return PyErr_Format(PyExc_TypeError, "there are %zd arguments, but must be 5", count);
    }
    sbi_aten_call call;
    sbi_aten_begin(&call);
    recording r = {sbi_aten_find(args[0])};
    const bool is_ready = r.op && sbi_aten_read_params(r.op, args[2], r.params) &&
                          sbi_aten_open_inputs(&call, r.op, args[1], r.inputs) &&
                          !((r.wanted = PyLong_AsLong(args[3])) == -1 && PyErr_Occurred());
    PyObject *result = is_ready ? run(&call, &r, args) : NULL;
    sbi_node_release(r.rule.node);
    for (int i = 0; i < SBI_MAX_SAVED; i++) {
        sb_tensor_release(r.saved[i]);
        sb_tensor_release(i < SBI_MAX_OUTPUTS ? r.outputs[i] : NULL);
    }
    return sbi_aten_end(&call, result);
}

PyObject *sbi_aten_record(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    return with_recording(args, count, run_recording);
}

PyObject *sbi_aten_differentiate(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    return with_recording(args, count, run_both_passes);
}

/* `grads` has a place for each of the operation's inputs. */
static sb_status replay(const rule *r, sbi_backward step, sb_tensor **grads) {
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

static PyObject *run_replay(sbi_aten_call *call, const rule *r, PyObject *saved, PyObject *grad) {
    sbi_backward step = {NULL};
    for (int slot = 0; slot < SBI_MAX_SAVED; slot++) {
        PyObject *item = PyTuple_GetItem(saved, slot);
        if (!item || !sbi_aten_open(call, item, &step.saved[slot])) {
            return NULL;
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
    const rule *r = PyCapsule_GetPointer(args[0], capsule_name);
    if (!r) {
        return NULL;
    }
    sbi_aten_call call;
    sbi_aten_begin(&call);
    return sbi_aten_end(&call, run_replay(&call, r, args[1], args[2]));
}
