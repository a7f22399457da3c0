#include "samebits/reduce.h"

#include "base/args/reduce.h"
#include "base/options.h"
#include "ops/axes.h"
#include "ops/frame.h"
#include "ops/rule.h"
#include "samebits/arithmetic.h"

typedef struct reduction {
    bool reduced[SB_MAX_DIMS], keepdims;
    int64_t n;
} reduction;

static sb_status spread(sbi_backward *step, const sb_tensor *g) {
    const reduction *r = step->state;
    sbi_view view = g->view;
    view.ndim = step->inputs[0]->ndim;
    for (int axis = 0, own = 0; axis < view.ndim; axis++) {
        view.shape[axis] = step->inputs[0]->shape[axis];
        view.strides[axis] = r->reduced[axis] ? 0 : g->view.strides[own];
        own += r->keepdims || !r->reduced[axis];
    }
    return sbi_tensor_alias(step->grads, g, &view);
}

static sb_status sum_rule(sbi_backward *step) {
    return spread(step, step->grad);
}

static sb_status mean_rule(sbi_backward *step) {
    SBI_LET(step->scope, n, sb_tensor_create, SB_INT64, 0, NULL,
            &((const reduction *)step->state)->n);
    SBI_LET(step->scope, share, sb_divide, step->grad, n);
    return spread(step, share);
}

static sb_status reduce(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                        const sb_reduce_options *given, sbi_reduce_op op) {
    const bool mean = op == SBI_REDUCE_MEAN;
    const char *name = mean ? "mean" : "sum";
    sb_reduce_options options = {0};
    SBI_TRY(sbi_options_read(&options, sizeof options,
                             SBI_SIZE_THROUGH(sb_reduce_options, keepdims), given));
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    reduction r = {.keepdims = options.keepdims, .n = 1};
    for (int i = 0; i < (options.axes ? options.axis_count : from->ndim); i++) {
        int axis = options.axes ? options.axes[i] : i;
        SBI_TRY(sbi_axis_check(name, from, &axis));
        if (r.reduced[axis]) {
            return SBI_FAIL(SB_ERROR_VALUE, "%s: axis %d is given twice", name, axis);
        }
        r.reduced[axis] = true;
        r.n *= from->shape[axis];
    }
    int64_t shape[SB_MAX_DIMS];
    int ndim = 0;
    for (int axis = 0; axis < from->ndim; axis++) {
        if (r.keepdims || !r.reduced[axis]) {
            shape[ndim++] = r.reduced[axis] ? 1 : from->shape[axis];
        }
    }
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){name, mean ? mean_rule : sum_rule, SBI_INPUTS(x), SBI_STATE(&r)}));
    SBI_TRY(sbi_frame_output(frame, out,
                             mean || sbi_dtype_is_float(from->dtype) ? SB_FLOAT32 : SB_INT64, ndim,
                             shape, &to));
    sbi_reduce_args args = {op, *from, *to};
    args.x.ndim = args.out.ndim = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int axis = 0; axis < from->ndim; axis++) {
            if (r.reduced[axis] != pass) {
                continue;
            }
            args.x.shape[args.x.ndim] = from->shape[axis];
            args.x.strides[args.x.ndim++] = from->strides[axis];
            if (!pass) {
                args.out.strides[args.out.ndim] = to->strides[r.keepdims ? axis : args.out.ndim];
                args.out.shape[args.out.ndim++] = from->shape[axis];
            }
        }
    }
    return sbi_view_count(to) > 0 ? frame->call.backend->reduce(&frame->call.exec, &args) : SB_OK;
}

sb_status sb_sum(sb_context *context, sb_tensor **out, const sb_tensor *x,
                 const sb_reduce_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, reduce(&frame, out, x, options, SBI_REDUCE_SUM));
}

sb_status sb_mean(sb_context *context, sb_tensor **out, const sb_tensor *x,
                  const sb_reduce_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, reduce(&frame, out, x, options, SBI_REDUCE_MEAN));
}
