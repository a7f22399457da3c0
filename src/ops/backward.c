/* The backward pass: running the rules in order, adding gradients up, and giving them to leaves. */
#include <assert.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/options.h"
#include "ops/cast.h"
#include "ops/cut.h"
#include "ops/rule.h"
#include "ops/walk.h"
#include "samebits/arithmetic.h"
#include "samebits/autograd.h"
#include "samebits/reduce.h"
#include "samebits/shape.h"

static void replace(sb_tensor **slot, sb_tensor *tensor) {
    sb_tensor_release(*slot);
    *slot = tensor;
}

/* Makes the thread's calls run on the node's device, on the pass's stream if that is the same. */
static void go_to(const sbi_call *pass, const sbi_node *node) {
    const sbi_call call = sbi_call_on(pass, node->device);
    sbi_place_set((sbi_place){call.exec.device, call.exec.stream});
}

/* Goes to the node's device, and takes the gradient along. */
static sb_status take_to(const sbi_call *pass, const sbi_node *node, sb_tensor **grad) {
    sb_tensor *moved;
    go_to(pass, node);
    SBI_TRY(sb_to_device(pass->context, &moved, *grad));
    replace(grad, moved);
    return SB_OK;
}

/* Sums a gradient over the axes along which the node's tensor was broadcast. */
static sb_status sum_down(sb_context *context, sb_tensor **grad, const sbi_node *node) {
    const sbi_view *view = &(*grad)->view;
    if (sbi_view_has_shape(view, node->ndim, node->shape)) {
        return SB_OK;
    }
    int axes[SB_MAX_DIMS];
    sb_reduce_options options = {.size = sizeof options, .axes = axes};
    for (int axis = 0, own = node->ndim - view->ndim; axis < view->ndim; axis++, own++) {
        if (view->shape[axis] != (own < 0 ? 1 : node->shape[own])) {
            axes[options.axis_count++] = axis;
        }
    }
    sb_tensor *sum = NULL, *shaped = NULL;
    if (options.axis_count > 0) {
        SBI_TRY(sb_sum(context, &sum, *grad, &options));
        replace(grad, sum);
    }
    SBI_TRY(sb_reshape(context, &shaped, *grad, node->ndim, node->shape));
    replace(grad, shaped);
    return SB_OK;
}

/* *total += *term, in the memory of either if nothing else can see it. Takes *term. */
static sb_status accumulate(sb_context *context, sb_tensor **total, sb_tensor **term) {
    sb_tensor *sum = *term;
    if (*total) {
        sum = sbi_tensor_is_exclusive(*term)    ? *term
              : sbi_tensor_is_exclusive(*total) ? *total
                                                : NULL;
        SBI_TRY(sb_add(context, &sum, *total, *term));
    }
    if (sum != *total) {
        replace(total, sum);
    }
    if (sum != *term) {
        sb_tensor_release(*term);
    }
    *term = NULL;
    return SB_OK;
}

static sb_status run_rule(const sbi_call *pass, const sbi_walk *walk, sbi_visit *visit, bool keep,
                          sb_tensor **grads) {
    sb_context *context = pass->context;
    sbi_node *node = visit->node;
    sbi_scope scope = {.context = context};
    sbi_backward step = {.context = context,
                         .scope = &scope,
                         .grad = visit->grad,
                         .state = node->state,
                         .input_count = node->input_count,
                         .inputs = node->inputs,
                         .grads = grads};
    go_to(pass, node);
    SBI_TRY(sbi_node_take(node, keep, step.saved));
    for (size_t i = 0; i < node->input_count; i++) {
        grads[i] = NULL;
    }
    sb_status status = sbi_scope_end(&scope, node->rule(&step));
    replace(&visit->grad, NULL);
    for (int slot = 0; slot < SBI_MAX_SAVED; slot++) {
        sb_tensor_release(step.saved[slot]);
    }
    for (size_t i = 0; i < node->input_count; i++) {
        if (status == SB_OK && node->inputs[i]) {
            assert(grads[i] && grads[i]->view.dtype == SB_FLOAT32);
            status = take_to(pass, node->inputs[i], &grads[i]);
        }
        if (status == SB_OK && node->inputs[i]) {
            status = sum_down(context, &grads[i], node->inputs[i]);
        }
        if (status == SB_OK && node->inputs[i]) {
            status = accumulate(context, &sbi_walk_find(walk, node->inputs[i])->grad, &grads[i]);
        }
        sb_tensor_release(grads[i]);
    }
    return status;
}

/* Once two slices that are apart have handed on their gradients, +0 has been added to every element
 * of the total, and more padding can't change a bit. Later ones are added in place, so that n
 * slices of a tensor don't cost n times the whole. */
static sb_status run_cut(const sbi_call *pass, const sbi_walk *walk, sbi_visit *visit, bool keep,
                         sb_tensor **grads) {
    sbi_node *node = visit->node;
    sbi_visit *whole = sbi_walk_find(walk, node->inputs[0]);
    if (whole->is_padded_throughout && sbi_tensor_is_exclusive(whole->grad)) {
        go_to(pass, node);
        SBI_TRY(sbi_node_take(node, keep, (sb_tensor *[SBI_MAX_SAVED]){NULL})); /* it saved none */
        SBI_TRY(sbi_cut_add(pass->context, whole->grad, node->state, visit->grad));
        replace(&visit->grad, NULL);
        return SB_OK;
    }
    if (whole->first_cut) {
        whole->is_padded_throughout |= sbi_cuts_are_apart(whole->first_cut, node->state);
    } else {
        whole->first_cut = node->state;
    }
    return run_rule(pass, walk, visit, keep, grads);
}

/* Makes the visit's gradient what its leaf will hold: added to the old, in memory of its own. */
static sb_status finish_leaf(sb_context *context, sbi_visit *visit) {
    sb_tensor *total = sb_tensor_retain(visit->node->grad), *own = NULL;
    const sb_status status = accumulate(context, &total, &visit->grad);
    replace(&visit->grad, total);
    SBI_TRY(status);
    if (!sbi_tensor_is_exclusive(total)) {
        SBI_TRY(sb_copy(context, &own, total));
        replace(&visit->grad, own);
    }
    return SB_OK;
}

static void exchange_grad(sbi_node *leaf, sb_tensor **grad) {
    sb_tensor *old = leaf->grad;
    leaf->grad = *grad;
    *grad = old;
}

/* All the leaves change, or none. The lock keeps another thread's pass from being lost. */
static sb_status deliver(const sbi_call *pass, sbi_walk *walk) {
    sb_context *context = pass->context;
    sb_status status = SB_OK;
    sbi_lock_take(SBI_LOCK_TAPE);
    for (size_t i = 0; i < walk->count && status == SB_OK; i++) {
        sbi_visit *visit = &walk->visits[i];
        if (visit->grad && !visit->node->frozen) {
            go_to(pass, visit->node);
            status = finish_leaf(context, visit);
        } else {
            replace(&visit->grad, NULL);
        }
    }
    for (size_t i = 0; i < walk->count && status == SB_OK; i++) {
        if (walk->visits[i].grad) {
            exchange_grad(walk->visits[i].node, &walk->visits[i].grad);
        }
    }
    sbi_lock_drop(SBI_LOCK_TAPE);
    return status;
}

static sb_status run_walk(const sbi_call *pass, sbi_walk *walk, bool keep) {
    size_t widest = 0;
    for (size_t i = 0; i < walk->count; i++) {
        sbi_node *node = walk->visits[i].node;
        SBI_TRY(sbi_node_check(node));
        widest = node->input_count > widest ? node->input_count : widest;
    }
    sb_tensor **grads = sbi_alloc(widest * sizeof(void *));
    sb_status status = grads ? SB_OK : SB_ERROR_MEMORY;
    for (size_t at = 0; at != SBI_NO_VISIT && status == SB_OK; at = walk->visits[at].earlier) {
        sbi_visit *visit = &walk->visits[at];
        if (visit->node->rule == sbi_cut_rule) {
            status = run_cut(pass, walk, visit, keep, grads);
        } else if (visit->node->rule) {
            status = run_rule(pass, walk, visit, keep, grads);
        }
    }
    sbi_free(grads);
    return status == SB_OK ? deliver(pass, walk) : status;
}

static sb_status check_gradient(const sb_tensor *gradient, const sb_tensor *tensor) {
    if (!sbi_view_has_shape(&gradient->view, tensor->view.ndim, tensor->view.shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "the gradient has shape %s, but its tensor has shape %s",
                        SBI_SHAPE(&gradient->view), SBI_SHAPE(&tensor->view));
    }
    return SB_OK;
}

static sb_status first_gradient(sb_context *context, sb_tensor **out, const sb_tensor *loss,
                                const sb_tensor *given) {
    const sbi_view *view = &loss->view;
    if (given) {
        SBI_TRY(check_gradient(given, loss));
        sb_tensor *moved;
        SBI_TRY(sb_to_device(context, &moved, given));
        const sb_status status = sbi_as_type(context, out, moved, SB_FLOAT32);
        sb_tensor_release(moved);
        return status;
    }
    if (sbi_view_count(view) != 1) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "backward: the tensor has shape %s; without a gradient for it, it must "
                        "have one element",
                        SBI_SHAPE(view));
    }
    return sb_tensor_create(context, out, SB_FLOAT32, view->ndim, view->shape, &(float){1});
}

static sb_status backward(const sbi_call *pass, sbi_walk *walk, const sb_tensor *loss,
                          const sb_backward_options *options) {
    sb_context *context = pass->context;
    SBI_TRY(sbi_walk_list(walk, loss->node));
    go_to(pass, loss->node);
    SBI_TRY(first_gradient(context, &walk->visits[0].grad, loss, options->gradient));
    /* The caller's tensor has a second reference from here on, so nothing is added into it. */
    return run_walk(pass, walk, options->retain_graph);
}

sb_status sb_backward(sb_context *context, const sb_tensor *loss,
                      const sb_backward_options *options) {
    SBI_REQUIRE(loss);
    sb_backward_options ours = {.size = sizeof ours};
    SBI_TRY(sbi_options_read(&ours, sizeof ours,
                             SBI_SIZE_THROUGH(sb_backward_options, retain_graph), options));
    if (!sb_tensor_requires_grad(loss)) {
        return SBI_FAIL(
            SB_ERROR_VALUE,
            "backward: the tensor requires no gradients: none of its inputs did, gradients were "
            "switched off, or it comes from a gradient, and second derivatives are not supported");
    }
    sbi_call pass;
    SBI_TRY(sbi_call_begin(&pass, context));
    sbi_walk walk = {0};
    const sbi_place place = sbi_place_set((sbi_place){NULL});
    const sbi_tape_mode before = sbi_tape_set_mode(SBI_TAPE_OFF);
    const sb_status status = backward(&pass, &walk, loss, &ours);
    sbi_tape_set_mode(before);
    sbi_place_set(place);
    sbi_walk_free(&walk);
    return status;
}

sb_status sb_tensor_set_grad(sb_context *context, sb_tensor *tensor, const sb_tensor *grad) {
    SBI_REQUIRE(tensor);
    sb_tensor *own = NULL;
    if (grad) {
        if (!tensor->node || !sb_tensor_is_leaf(tensor)) {
            return SBI_FAIL(SB_ERROR_VALUE, "only a leaf that requires gradients can be given one");
        }
        SBI_TRY(check_gradient(grad, tensor));
        if (grad->device != tensor->device) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "the gradient is on device '%s', but its tensor is on '%s'",
                            grad->device->name, tensor->device->name);
        }
        const sbi_tape_mode before = sbi_tape_set_mode(SBI_TAPE_OFF);
        const sb_status status = sb_cast(context, &own, grad, SB_FLOAT32);
        sbi_tape_set_mode(before);
        SBI_TRY(status);
    }
    if (tensor->node) {
        sbi_lock_take(SBI_LOCK_TAPE);
        exchange_grad(tensor->node, &own);
        sbi_lock_drop(SBI_LOCK_TAPE);
    }
    sb_tensor_release(own);
    return SB_OK;
}
