/* Cross-entropy. The backward pass forms the probabilities again, from two numbers for each row. */
#include <inttypes.h>

#include "base/args/softmax.h"
#include "base/options.h"
#include "ops/grouping.h"
#include "samebits/arithmetic.h"
#include "samebits/shape.h"
#include "samebits/softmax.h"

enum {
    LOGITS,
    TARGETS, /* int64, in C order */
    WEIGHT,
    STATISTICS,
    DIVISOR, /* of a mean */
    SAVED
};

static sbi_grouping by_class(const sb_tensor *logits) {
    return sbi_grouping_at(logits->view.ndim - 1, SB_MAX_DIMS);
}

/* What both passes read. */
static sb_status read_inputs(sbi_frame *frame, sbi_softmax_args *args,
                             const sb_tensor *const *tensors, const sb_cross_entropy_options *o) {
    args->kind = SBI_CROSS_ENTROPY;
    args->ignore_index = o->ignore_index;
    args->smoothing = o->label_smoothing;
    args->targets = tensors[TARGETS]->view;
    args->statistics = tensors[STATISTICS]->view;
    SBI_TRY(sbi_flat_floats(frame, &args->weight, "weight", tensors[WEIGHT]));
    return sbi_group_floats(frame, &args->x, "logits", tensors[LOGITS], by_class(tensors[LOGITS]));
}

static sb_status differentiate(sbi_frame *frame, sbi_backward *step) {
    const sb_tensor *grad = step->grad;
    if (step->saved[DIVISOR]) {
        SBI_LET(step->scope, share, sb_divide, grad, step->saved[DIVISOR]);
        grad = share;
    }
    const sbi_view *targets = &step->saved[TARGETS]->view;
    SBI_LET(step->scope, each, sb_broadcast_to, grad, targets->ndim, targets->shape);
    sbi_softmax_args args = {.backward = true};
    SBI_TRY(read_inputs(frame, &args, (const sb_tensor *const *)step->saved, step->state));
    SBI_TRY(sbi_flat_floats(frame, &args.grad, "grad", each));
    SBI_TRY(sbi_group_gradient(frame, &args.out, step, 0, by_class(step->saved[LOGITS])));
    return sbi_view_count(&args.out) > 0 ? frame->call.backend->softmax(&frame->call.exec, &args)
                                         : SB_OK;
}

static sb_status cross_entropy_rule(sbi_backward *step) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, step->context));
    return sbi_frame_end(&frame, differentiate(&frame, step));
}

static sb_status check_options(const sb_cross_entropy_options *o) {
    if ((unsigned)o->reduction > SB_REDUCTION_NONE) {
        return SBI_FAIL(SB_ERROR_VALUE, "cross_entropy: reduction is %d, which is no sb_reduction",
                        (int)o->reduction);
    }
    if (!(o->label_smoothing >= 0 && o->label_smoothing <= 1)) {
        return SBI_FAIL(SB_ERROR_VALUE, "cross_entropy: label_smoothing is %g, but must be 0 to 1",
                        o->label_smoothing);
    }
    return SB_OK;
}

static sb_status check_tensors(const sbi_frame *frame, const sb_tensor *logits,
                               const sb_tensor *targets, const sb_tensor *weight) {
    SBI_TRY(sbi_frame_check(frame, "logits", logits));
    SBI_TRY(sbi_frame_check(frame, "targets", targets));
    const sbi_view *x = &logits->view, *t = &targets->view;
    if (!sbi_dtype_is_integer(t->dtype)) {
        return SBI_FAIL(SB_ERROR_TYPE, "cross_entropy: targets is %s, but must hold integers",
                        sb_dtype_name(t->dtype));
    }
    if (x->ndim == 0 || !sbi_view_has_shape(t, x->ndim - 1, x->shape)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "cross_entropy: logits has shape %s and targets %s, but they must be "
                        "(..., classes) and (...)",
                        SBI_SHAPE(x), SBI_SHAPE(t));
    }
    if (weight && !sbi_view_has_shape(&weight->view, 1, &x->shape[t->ndim])) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "cross_entropy: weight has shape %s, but there are %" PRId64 " classes",
                        SBI_SHAPE(&weight->view), x->shape[t->ndim]);
    }
    if (sbi_tape_tracks(&frame->call, weight)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "cross_entropy: weight requires gradients, but can't have any");
    }
    return SB_OK;
}

/* Replaces the rows' losses with their sum, or given shares, with their mean. */
static sb_status reduce(sbi_scope *scope, const sb_tensor **losses, const sb_tensor *shares,
                        const sb_tensor **divisor) {
    SBI_LET(scope, total, sb_sum, *losses, NULL);
    *losses = total;
    if (shares) {
        SBI_LET(scope, total_share, sb_sum, shares, NULL);
        SBI_LET(scope, mean, sb_divide, total, total_share);
        *divisor = total_share;
        *losses = mean;
    }
    return SB_OK;
}

static sb_status cross_entropy(sbi_frame *frame, sbi_scope *scope, sb_tensor **out,
                               const sb_tensor *logits, const sb_tensor *targets,
                               const sb_cross_entropy_options *o) {
    SBI_TRY(check_options(o));
    SBI_TRY(check_tensors(frame, logits, targets, o->weight));
    const sbi_view *rows = &targets->view, *result;
    const int64_t count = sbi_view_count(rows);
    SBI_LET(scope, classes, sb_cast, targets, SB_INT64);
    const sb_tensor *tensors[SAVED] = {logits, classes, o->weight}, *losses, *shares = NULL;
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, 2, (int64_t[]){2, count}, &tensors[STATISTICS]));
    sbi_softmax_args args = {0};
    SBI_TRY(read_inputs(frame, &args, tensors, o));
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, rows->ndim, rows->shape, &losses));
    args.out = losses->view;
    if (o->reduction == SB_REDUCTION_MEAN) {
        SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, 1, &count, &shares));
        args.shares = shares->view;
    }
    SBI_TRY(count > 0 ? frame->call.backend->softmax(&frame->call.exec, &args) : SB_OK);
    if (o->reduction != SB_REDUCTION_NONE) {
        SBI_TRY(reduce(scope, &losses, shares, &tensors[DIVISOR]));
    }
    SBI_TRY(sbi_frame_record(frame, &(sbi_record){"cross_entropy", cross_entropy_rule,
                                                  SBI_INPUTS(logits), SBI_STATE(o)}));
    SBI_TRY(
        sbi_frame_output(frame, out, SB_FLOAT32, losses->view.ndim, losses->view.shape, &result));
    for (int slot = 0; slot < SAVED; slot++) {
        SBI_TRY(sbi_frame_save(frame, slot, tensors[slot]));
    }
    return sbi_frame_copy(frame, result, &losses->view);
}

sb_status sb_cross_entropy(sb_context *context, sb_tensor **out, const sb_tensor *logits,
                           const sb_tensor *targets, const sb_cross_entropy_options *options) {
    sb_cross_entropy_options settings = SB_CROSS_ENTROPY_DEFAULTS;
    SBI_TRY(sbi_options_read(&settings, sizeof settings,
                             SBI_SIZE_THROUGH(sb_cross_entropy_options, weight), options));
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sbi_scope scope = {.context = context};
    const sb_status status = cross_entropy(&frame, &scope, out, logits, targets, &settings);
    return sbi_scope_end(&scope, sbi_frame_end(&frame, status));
}
