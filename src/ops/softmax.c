/* Softmax, log-softmax and logsumexp. */
#include "samebits/softmax.h"

#include "base/args/softmax.h"
#include "ops/axes.h"
#include "ops/grouping.h"
#include "ops/reduce_plan.h"

enum {
    FEWEST_COLUMNS = 8 /* fewer are faster as rows */
};

typedef struct softmax_state {
    sbi_softmax_kind kind;
    sbi_grouping grouping;
} softmax_state;

/* The axes that are reduced make the rows. Of the others, the last ones lie across the rows, for as
 * long as they are contiguous. */
static sbi_grouping choose_grouping(const sbi_view *x, const bool *reduced) {
    sbi_grouping rows = {{0}};
    for (int axis = 0; axis < x->ndim; axis++) {
        rows.part[axis] = (unsigned char)reduced[axis];
    }
    sbi_grouping columns = rows;
    int64_t inner = 1;
    for (int axis = x->ndim - 1; axis >= 0; axis--) {
        if (reduced[axis] && inner > 1 && x->shape[axis] > 1) {
            break;
        }
        if (!reduced[axis]) {
            if (x->shape[axis] > 1 && x->strides[axis] != inner) {
                break;
            }
            inner *= x->shape[axis];
            columns.part[axis] = 2;
        }
    }
    return inner >= FEWEST_COLUMNS ? columns : rows;
}

static sb_status differentiate(sbi_frame *frame, sbi_backward *step) {
    const softmax_state *s = step->state;
    sbi_softmax_args args = {s->kind, true};
    SBI_TRY(sbi_group_floats(frame, &args.x, "x", step->saved[0], s->grouping));
    if (s->kind == SBI_LOGSUMEXP) {
        SBI_TRY(sbi_flat_floats(frame, &args.grad, "grad", step->grad));
        args.statistics = step->saved[1]->view;
    } else {
        SBI_TRY(sbi_group_floats(frame, &args.grad, "grad", step->grad, s->grouping));
    }
    SBI_TRY(sbi_group_gradient(frame, &args.out, step, 0, s->grouping));
    return sbi_view_count(&args.out) > 0 ? frame->call.backend->softmax(&frame->call.exec, &args)
                                         : SB_OK;
}

static sb_status softmax_rule(sbi_backward *step) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, step->context));
    return sbi_frame_end(&frame, differentiate(&frame, step));
}

/* Records and runs, for a result of this shape. */
static sb_status run(sbi_frame *frame, sb_tensor **out, const char *name, sbi_softmax_kind kind,
                     const sb_tensor *x, const bool *reduced, int ndim, const int64_t *shape) {
    const sbi_view *from, *result;
    SBI_TRY(sbi_frame_float_input(frame, "x", x, &from));
    const softmax_state state = {kind, choose_grouping(from, reduced)};
    SBI_TRY(sbi_frame_record(frame,
                             &(sbi_record){name, softmax_rule, SBI_INPUTS(x), SBI_STATE(&state)}));
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, ndim, shape, &result));
    const int64_t count = sbi_view_count(result);
    sbi_softmax_args args = {kind};
    sbi_grouping written = state.grouping;
    const sb_tensor *statistics = NULL;
    if (kind == SBI_LOGSUMEXP) {
        written = sbi_grouping_at(0, SB_MAX_DIMS);
        SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, 2, (int64_t[]){2, count}, &statistics));
        args.statistics = statistics->view;
    }
    if (count > 0) {
        SBI_TRY(sbi_group_input(frame, &args.x, from, state.grouping));
        SBI_TRY(sbi_group_output(frame, &args.out, result, written));
        SBI_TRY(frame->call.backend->softmax(&frame->call.exec, &args));
        SBI_TRY(sbi_group_deliver(frame, result, &args.out, written));
    }
    SBI_TRY(sbi_frame_save(frame, 0, statistics ? x : sbi_frame_result(frame, 0)));
    return sbi_frame_save(frame, 1, statistics);
}

static sb_status along_axis(sb_context *context, sb_tensor **out, const char *name,
                            sbi_softmax_kind kind, const sb_tensor *x, int axis) {
    SBI_REQUIRE(x);
    bool reduced[SB_MAX_DIMS] = {false};
    if (x->view.ndim > 0 || (axis != 0 && axis != -1)) { /* a scalar is a row of one */
        SBI_TRY(sbi_axis_check(name, &x->view, &axis));
        reduced[axis] = true;
    }
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame,
                         run(&frame, out, name, kind, x, reduced, x->view.ndim, x->view.shape));
}

sb_status sb_softmax(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis) {
    return along_axis(context, out, "softmax", SBI_SOFTMAX, x, axis);
}

sb_status sb_log_softmax(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis) {
    return along_axis(context, out, "log_softmax", SBI_LOG_SOFTMAX, x, axis);
}

sb_status sb_logsumexp(sb_context *context, sb_tensor **out, const sb_tensor *x,
                       const sb_reduce_options *options) {
    SBI_REQUIRE(x);
    sbi_reduce_plan r;
    SBI_TRY(sbi_reduce_plan_for(&r, "logsumexp", &x->view, options));
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(
        &frame, run(&frame, out, "logsumexp", SBI_LOGSUMEXP, x, r.reduced, r.ndim, r.shape));
}
