/* Attention: its checks, and the calls of the primitive for the result and for the gradients. */
#include "samebits/attention.h"

#include <float.h>
#include <inttypes.h>

#include "base/args/attention.h"
#include "base/options.h"
#include "ops/axes.h"
#include "ops/rule.h"
#include "ops/storage_order.h"

/* The record's inputs, and then the rest of what is saved. */
enum {
    Q,
    K,
    V,
    BIAS,
    MASK,
    RESULT,
    STATISTICS
};

/* The primitive's arguments, with the views that they point at. */
typedef struct operands {
    sbi_attention_args args;
    const sbi_view *given[MASK + 1];
    sbi_view mask, bias;
} operands;

static sb_status check_options(const sb_attention_options *options) {
    if (options->has_scale && !(options->scale >= -FLT_MAX && options->scale <= FLT_MAX)) {
        return SBI_FAIL(SB_ERROR_VALUE, "attention: scale is %g, but must be finite in float32",
                        options->scale);
    }
    if (options->window < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "attention: window is %" PRId64 ", but can't be negative",
                        options->window);
    }
    if (!options->causal && (options->window > 0 || options->top_left)) {
        return SBI_FAIL(SB_ERROR_VALUE, "attention: %s is set, but it needs causal",
                        options->top_left ? "top_left" : "window");
    }
    if (options->mask && options->mask->view.dtype != SB_BOOL) {
        return SBI_FAIL(SB_ERROR_TYPE,
                        "attention: mask is %s, but must be bool; numbers to add are a bias",
                        sb_dtype_name(options->mask->view.dtype));
    }
    if (options->bias && options->bias->view.dtype == SB_BOOL) {
        return SBI_FAIL(SB_ERROR_TYPE, "attention: bias is bool, but must be numbers; bools that "
                                       "say what is visible are a mask");
    }
    return SB_OK;
}

/* The rule that the shapes break, or NULL. */
static const char *broken_rule(const sbi_view *q, const sbi_view *k, const sbi_view *v) {
    const int n = q->ndim;
    if (n < 2 || k->ndim != n || v->ndim != n) {
        return "they must have the same number of axes, at least (time, dim)";
    }
    if (q->shape[n - 1] != k->shape[n - 1]) {
        return "q and k must have the same last size";
    }
    if (k->shape[n - 2] != v->shape[n - 2] || (n > 2 && k->shape[n - 3] != v->shape[n - 3])) {
        return "k and v must have the same heads and time";
    }
    if (n > 2 && (k->shape[n - 3] ? q->shape[n - 3] % k->shape[n - 3] : q->shape[n - 3]) != 0) {
        return "q's heads must be a multiple of k's";
    }
    for (int axis = 0; axis < n - 3; axis++) {
        if ((k->shape[axis] != q->shape[axis] && k->shape[axis] != 1) ||
            (v->shape[axis] != q->shape[axis] && v->shape[axis] != 1)) {
            return "each batch size of k and v must be q's or 1";
        }
    }
    return NULL;
}

static sbi_view resized(sbi_view view, int from_end, int64_t size) {
    view.shape[view.ndim - from_end] = size;
    return view;
}

/* x with q's batch axes, and a single head if there is no axis for them. */
static sbi_view with_heads(const sbi_view *x, const sbi_view *q) {
    sbi_view shape = q->ndim > 2 ? *q : (sbi_view){.ndim = 3, .shape = {1}}, view;
    for (int from_end = 1; from_end <= 3 && from_end <= x->ndim; from_end++) {
        shape.shape[shape.ndim - from_end] = x->shape[x->ndim - from_end];
    }
    sbi_broadcast_view(&view, x, shape.ndim, shape.shape);
    view.strides[view.ndim - 1] = view.shape[view.ndim - 1] > 1 ? view.strides[view.ndim - 1] : 1;
    return view;
}

/* Spreads a mask or a bias, if there is one, over every query and key. */
static sb_status spread(const operands *o, const char *name, const sbi_view *x, sbi_view *room,
                        const sbi_view **view) {
    if (!x) {
        return SB_OK;
    }
    const sbi_view *q = o->given[Q], scores = resized(*q, 1, o->given[K]->shape[q->ndim - 2]);
    if (!sbi_broadcast_view(room, x, scores.ndim, scores.shape)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "attention: %s has shape %s, which does not broadcast to the scores' %s",
                        name, SBI_SHAPE(x), SBI_SHAPE(&scores));
    }
    *room = with_heads(room, q);
    *view = room;
    return SB_OK;
}

/* Declares and checks the inputs, for either pass. */
static sb_status prepare(sbi_frame *frame, operands *o, const sb_tensor *const *inputs,
                         const sb_attention_options *options) {
    static const char *const names[] = {"q", "k", "v", "bias"};
    for (int i = Q; i <= BIAS; i++) {
        if (i != BIAS || inputs[i]) {
            SBI_TRY(sbi_frame_float_input(frame, names[i], inputs[i], &o->given[i]));
        }
    }
    if (inputs[MASK]) {
        SBI_TRY(sbi_frame_input(frame, "mask", inputs[MASK], &o->given[MASK]));
    }
    const sbi_view *q = o->given[Q], *k = o->given[K], *v = o->given[V];
    const char *rule = broken_rule(q, k, v);
    if (rule) {
        return SBI_FAIL(SB_ERROR_VALUE, "attention: q has shape %s, k %s and v %s, but %s",
                        SBI_SHAPE(q), SBI_SHAPE(k), SBI_SHAPE(v), rule);
    }
    const int64_t queries = q->shape[q->ndim - 2], keys = k->shape[q->ndim - 2];
    o->args =
        (sbi_attention_args){.q = with_heads(q, q),
                             .k = with_heads(k, q),
                             .v = with_heads(v, q),
                             .has_scale = options->has_scale,
                             .scale = options->scale,
                             .causal = options->causal,
                             .diagonal = options->top_left ? 0 : keys - queries,
                             .window = options->window < queries + keys ? options->window : 0};
    SBI_TRY(spread(o, "mask", o->given[MASK], &o->mask, &o->args.mask));
    return spread(o, "bias", o->given[BIAS], &o->bias, &o->args.bias);
}

static sb_status zero_gradient(sbi_backward *step, int input, const sbi_view *like) {
    const sbi_node *node = step->inputs[input];
    return sb_tensor_create(step->context, &step->grads[input], SB_FLOAT32,
                            like ? like->ndim : node->ndim, like ? like->shape : node->shape, NULL);
}

/* A bias that is the same for all of a query's keys has no effect. One that is the same for all
 * queries gets its gradient already summed over them, which keeps memory linear. */
static sb_status declare_bias_gradient(sbi_backward *step, operands *o, sbi_view *room) {
    const sbi_view *bias = o->given[BIAS], *q = o->given[Q];
    if (bias->ndim == 0 || bias->shape[bias->ndim - 1] == 1) {
        return zero_gradient(step, BIAS, NULL);
    }
    const sbi_view shape = resized(resized(*q, 1, bias->shape[bias->ndim - 1]), 2,
                                   bias->ndim > 1 ? bias->shape[bias->ndim - 2] : 1);
    SBI_TRY(zero_gradient(step, BIAS, &shape));
    *room = with_heads(&step->grads[BIAS]->view, q);
    o->args.grad_bias = room;
    return SB_OK;
}

/* The gradients of k and v get q's batch axes, and the tape sums them down. */
static sb_status declare_gradient(sbi_frame *frame, sbi_backward *step, const operands *o,
                                  int input, sbi_view *room, const sbi_view **view) {
    const sbi_view *x = o->given[input], *q = o->given[Q], whole = with_heads(x, q), *declared;
    SBI_TRY(sbi_frame_output_like(frame, &step->grads[input], whole.shape + (whole.ndim - x->ndim),
                                  x, &declared));
    *room = with_heads(declared, q);
    *view = sbi_view_count(room) > 0 ? room : NULL;
    return SB_OK;
}

static sb_status gradients(sbi_frame *frame, sbi_backward *step) {
    operands o = {0};
    SBI_TRY(prepare(frame, &o, (const sb_tensor *const *)step->saved, step->state));
    sbi_view rooms[BIAS + 1];
    const sbi_view **views[] = {&o.args.grad_q, &o.args.grad_k, &o.args.grad_v};
    for (int i = Q; i <= V; i++) {
        if (step->inputs[i]) {
            SBI_TRY(declare_gradient(frame, step, &o, i, &rooms[i], views[i]));
        }
    }
    if (step->inputs[BIAS]) {
        SBI_TRY(declare_bias_gradient(step, &o, &rooms[BIAS]));
    }
    const sbi_view grad = with_heads(&step->grad->view, o.given[Q]);
    o.args.grad = &grad;
    o.args.out = with_heads(&step->saved[RESULT]->view, o.given[Q]);
    o.args.statistics = &step->saved[STATISTICS]->view;
    return frame->call.backend->attention(&frame->call.exec, &o.args);
}

static sb_status attention_rule(sbi_backward *step) {
    if (sb_tensor_count(step->grad) == 0 || sb_tensor_count(step->saved[V]) == 0) {
        for (int i = Q; i <= BIAS; i++) {
            SBI_TRY(step->inputs[i] ? zero_gradient(step, i, NULL) : SB_OK);
        }
        return SB_OK;
    }
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, step->context));
    return sbi_frame_end(&frame, gradients(&frame, step));
}

static sb_status save(sbi_frame *frame, operands *o, const sb_tensor *const *inputs) {
    const sbi_view *q = &o->args.q, shape = resized(resized(*q, 1, q->shape[q->ndim - 2]), 2, 2);
    const sb_tensor *statistics;
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, shape.ndim, shape.shape, &statistics));
    o->args.statistics = &statistics->view;
    for (int i = Q; i <= MASK; i++) {
        SBI_TRY(sbi_frame_save(frame, i, inputs[i]));
    }
    SBI_TRY(sbi_frame_save(frame, RESULT, sbi_frame_result(frame, 0)));
    return sbi_frame_save(frame, STATISTICS, statistics);
}

static sb_status attention(sbi_frame *frame, sb_tensor **out, const sb_tensor *const *inputs,
                           const sb_attention_options *options) {
    operands o = {0};
    SBI_TRY(prepare(frame, &o, inputs, options));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"attention", attention_rule, inputs, BIAS + 1, SBI_STATE(options)}));
    const sbi_view *q = o.given[Q], shape = resized(*q, 1, o.given[V]->shape[q->ndim - 1]), *result;
    SBI_TRY(sbi_frame_output_like(frame, out, shape.shape, q, &result));
    if (frame->node) {
        SBI_TRY(save(frame, &o, inputs));
    }
    o.args.out = with_heads(result, q);
    return sbi_view_count(result) > 0 ? frame->call.backend->attention(&frame->call.exec, &o.args)
                                      : SB_OK;
}

sb_status sb_attention(sb_context *context, sb_tensor **out, const sb_tensor *q, const sb_tensor *k,
                       const sb_tensor *v, const sb_attention_options *options) {
    sb_attention_options ours = {.size = sizeof ours};
    SBI_TRY(sbi_options_read(&ours, sizeof ours, SBI_SIZE_THROUGH(sb_attention_options, top_left),
                             options));
    SBI_TRY(check_options(&ours));
    const sb_tensor *const inputs[] = {q, k, v, ours.bias, ours.mask};
    ours.bias = ours.mask = NULL; /* the record keeps these options, and saves the tensors apart */
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, attention(&frame, out, inputs, &ours));
}
