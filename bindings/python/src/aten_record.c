/* The library's gradient rules, for PyTorch's backward pass. aten_forward runs an operation on the
 * tape, and hands over its rule and what that saved, so that PyTorch keeps the tensors and sees
 * changes to them.
 *
 * A backward operator has the tensors but not the rule. For it aten_record only rehearses the
 * operation, on a device that computes nothing. One that is composed of several has no single rule,
 * and aten_differentiate runs it forward and back. */
#include "aten_rule.h"

#include "base/error.h"
#include "base/integer.h"

/* A rule itself keeps what it saved in this much host memory or less, since making a PyTorch tensor
 * of it would take as long as the operation. */
#define KEPT_BYTES 4096

typedef enum purpose {
    FOR_BACKWARD,
    FOR_READING, /* the rule keeps nothing */
    REHEARSAL
} purpose;

typedef struct recording {
    const sbi_op *op;
    double params[SBI_MAX_PARAMS];
    bool wanted[SBI_MAX_INPUTS];
    purpose purpose;
    sb_tensor *inputs[SBI_MAX_INPUTS], *outputs[SBI_MAX_OUTPUTS];
    sbi_aten_rule rule;
} recording;

/* The tape copies what it saves of wrapped memory, so the inputs pass as the library's own. */
static sb_status enlist(recording *r, int i) {
    sb_tensor *input = r->inputs[i];
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, NULL));
    input->device = r->purpose == REHEARSAL ? &sbi_aten_stage : input->device;
    if (input->device == call.exec.device) {
        SBI_TRY(sbi_context_charge(call.context, 0));
        input->charged = call.context;
        input->bytes = 0;
    }
    SBI_TRY(sb_tensor_set_requires_grad(input, r->wanted[i]));
    r->rule.leaves[i] = input->node;
    return SB_OK;
}

static sb_status run_on_tape(recording *r) {
    for (int i = 0; i < r->rule.input_count; i++) {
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
    return is_single ? sbi_node_take(node, false, r->rule.kept)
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

static int place_among_inputs(const recording *r, const sb_tensor *saved) {
    for (int i = 0; saved && i < r->rule.input_count; i++) {
        if (is_same(saved, r->inputs[i])) {
            return i;
        }
    }
    return -1;
}

static bool may_keep(const recording *r, const sb_tensor *saved) {
    const sb_tensor *owner = sbi_tensor_owner(saved); /* an input's has no bytes of its own */
    return r->purpose == FOR_BACKWARD && saved->device->is_host && owner->bytes > 0 &&
           owner->bytes <= KEPT_BYTES && !is_same(saved, r->outputs[0]);
}

/* Settles each saved tensor's place. Returns a list of those that are handed over and are no
 * inputs, in which a rehearsal has None. */
static PyObject *hand_over(sbi_aten_call *call, recording *r, PyObject *result) {
    PyObject *others = PyList_New(0);
    for (int slot = 0; others && slot < SBI_MAX_SAVED; slot++) {
        sb_tensor *saved = r->rule.kept[slot];
        int *place = &r->rule.places[slot];
        *place = place_among_inputs(r, saved);
        if (!saved || (*place < 0 && may_keep(r, saved))) {
            continue;
        }
        if (*place < 0) {
            *place = r->rule.input_count + (int)PyList_Size(others);
            PyObject *other = r->purpose == REHEARSAL ? Py_NewRef(Py_None)
                              : is_same(saved, r->outputs[0])
                                  ? Py_NewRef(result)
                                  : sbi_aten_deliver(call, sb_tensor_retain(saved));
            if (!other || PyList_Append(others, other) != 0) {
                Py_CLEAR(others);
            }
            Py_XDECREF(other);
        }
        sb_tensor_release(saved);
        r->rule.kept[slot] = NULL;
    }
    return others;
}

static PyObject *give(sbi_aten_call *call, recording *r) {
    sb_tensor *outputs[SBI_MAX_OUTPUTS];
    for (int i = 0; i < r->op->outputs; i++) {
        outputs[i] = r->purpose == REHEARSAL ? NULL : sb_tensor_retain(r->outputs[i]);
    }
    PyObject *results = sbi_aten_deliver_all(call, outputs, r->op->outputs);
    PyObject *others = results ? hand_over(call, r, PyTuple_GetItem(results, 0)) : NULL;
    PyObject *capsule = others ? sbi_aten_rule_give(&r->rule) : NULL;
    PyObject *all = capsule ? PyTuple_Pack(3, results, capsule, others) : NULL;
    Py_XDECREF(capsule);
    Py_XDECREF(others);
    Py_XDECREF(results);
    return all;
}

static PyObject *run_recording(sbi_aten_call *call, recording *r, PyObject *is_rehearsal) {
    r->purpose = is_rehearsal == Py_True ? REHEARSAL : FOR_READING;
    const sbi_py_site site =
        r->purpose == REHEARSAL ? (sbi_py_site){{&sbi_aten_stage}} : call->site;
    sb_status status;
    SBI_PY_AT(&site, status, record(r));
    return status == SB_OK                                             ? give(call, r)
           : status == SB_ERROR_UNSUPPORTED && r->purpose == REHEARSAL ? Py_NewRef(Py_None)
                                                                       : sbi_py_raise(status);
}

static sb_status go_there_and_back(recording *r, const sb_tensor *grad) {
    SBI_TRY(run_on_tape(r));
    return sb_backward(NULL, r->outputs[0],
                       &(sb_backward_options){sizeof(sb_backward_options), grad});
}

static PyObject *run_both_passes(sbi_aten_call *call, recording *r, PyObject *gradient) {
    sb_tensor *grad, *grads[SBI_MAX_INPUTS];
    if (!sbi_aten_open(call, gradient, &grad)) {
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

/* The tuple may stop short of the last inputs, or go past them. */
static bool read_wanted(recording *r, PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t i = 0; i < sbi_min(count, SBI_MAX_INPUTS); i++) {
        r->wanted[i] = PyTuple_GetItem(tuple, i) == Py_True;
    }
    return count >= 0;
}

/* False with an exception set. Either way, `end_recording` must follow. */
static bool begin_recording(sbi_aten_call *call, recording *r, PyObject *op, PyObject *inputs,
                            PyObject *params) {
    sbi_aten_begin(call);
    *r = (recording){sbi_aten_find(op), .rule.input_count = (int)PyTuple_Size(inputs)};
    return r->op && sbi_aten_read_params(r->op, params, r->params) &&
           sbi_aten_open_inputs(call, r->op, inputs, r->inputs);
}

static PyObject *end_recording(sbi_aten_call *call, recording *r, PyObject *result) {
    sbi_aten_rule_clear(&r->rule);
    for (int i = 0; i < SBI_MAX_OUTPUTS; i++) {
        sb_tensor_release(r->outputs[i]);
    }
    return sbi_aten_end(call, result);
}

/* The arguments are op, inputs, params, wanted, and one more for `run`. */
static PyObject *with_recording(PyObject *const *args, Py_ssize_t count,
                                PyObject *(*run)(sbi_aten_call *, recording *, PyObject *)) {
    if (count != 5) {
        return PyErr_Format(PyExc_TypeError, "there are %zd arguments, but must be 5", count);
    }
    sbi_aten_call call;
    recording r;
    const bool is_ready =
        begin_recording(&call, &r, args[0], args[1], args[2]) && read_wanted(&r, args[3]);
    return end_recording(&call, &r, is_ready ? run(&call, &r, args[4]) : NULL);
}

static bool find_wanted(recording *r, PyObject *inputs) {
    int truth = 0;
    for (int i = 0; truth >= 0 && i < r->rule.input_count; i++) {
        PyObject *input = PyTuple_GetItem(inputs, i);
        truth = sbi_aten_is_tensor(input) ? sbi_aten_requires_grad(input) : 0;
        r->wanted[i] = truth > 0;
    }
    return truth >= 0;
}

/* Setting `to_save` is all that save_for_backward does. */
static bool tell_context(PyObject *context, recording *r, PyObject *operation, PyObject *inputs,
                         PyObject *others) {
    static PyObject *rule_name, *saved_name;
    if (!saved_name && !((rule_name = PyUnicode_InternFromString("ways")) &&
                         (saved_name = PyUnicode_InternFromString("to_save")))) {
        return false;
    }
    PyObject *rest = PyList_AsTuple(others), *capsule = rest ? sbi_aten_rule_give(&r->rule) : NULL;
    PyObject *saved = capsule ? PySequence_Concat(inputs, rest) : NULL;
    PyObject *ways = saved ? PyTuple_Pack(2, capsule, PyTuple_GetItem(operation, 2)) : NULL;
    const bool is_told = ways && PyObject_SetAttr(context, rule_name, ways) == 0 &&
                         PyObject_SetAttr(context, saved_name, saved) == 0;
    Py_XDECREF(ways);
    Py_XDECREF(saved);
    Py_XDECREF(capsule);
    Py_XDECREF(rest);
    return is_told;
}

static PyObject *forward(sbi_aten_call *call, recording *r, PyObject *args, PyObject *inputs) {
    sb_status status;
    SBI_PY_AT(&call->site, status, record(r));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    PyObject *result = sbi_aten_deliver(call, sb_tensor_retain(r->outputs[0]));
    PyObject *others = result ? hand_over(call, r, result) : NULL;
    if (!others ||
        !tell_context(PyTuple_GetItem(args, 0), r, PyTuple_GetItem(args, 1), inputs, others)) {
        Py_CLEAR(result);
    }
    Py_XDECREF(others);
    return result;
}

PyObject *sbi_aten_forward(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *operation = PyTuple_GetItem(args, 1);
    if (!operation || PyTuple_Size(operation) != 3) {
        return PyErr_Format(PyExc_TypeError,
                            "aten_forward takes a context, an operation and inputs");
    }
    PyObject *inputs = PyTuple_GetSlice(args, 2, PY_SSIZE_T_MAX);
    if (!inputs) {
        return NULL;
    }
    sbi_aten_call call;
    recording r;
    const bool is_ready = begin_recording(&call, &r, PyTuple_GetItem(operation, 0), inputs,
                                          PyTuple_GetItem(operation, 1)) &&
                          find_wanted(&r, inputs);
    PyObject *result = end_recording(&call, &r, is_ready ? forward(&call, &r, args, inputs) : NULL);
    Py_DECREF(inputs);
    return result;
}

PyObject *sbi_aten_record(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    return with_recording(args, count, run_recording);
}

PyObject *sbi_aten_differentiate(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    return with_recording(args, count, run_both_passes);
}
