/* Running sums. Their gradient is the running sum of the result's, from the other end. */
#include "base/args/cumsum.h"

#include "ops/axes.h"
#include "ops/frame.h"
#include "ops/rule.h"
#include "samebits/reduce.h"

static sbi_view along(sbi_view view, int axis, bool backwards) {
    if (backwards) {
        view.offset += (view.shape[axis] - 1) * view.strides[axis];
        view.strides[axis] = -view.strides[axis];
    }
    sbi_view_swap_axes(&view, axis, view.ndim - 1);
    return view;
}

static sbi_rule cumsum_rule;

static sb_status cumsum(sbi_frame *frame, sb_tensor **out, const sb_tensor *x, int axis,
                        bool backwards) {
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    SBI_TRY(sbi_axis_check("cumsum", from, &axis));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"cumsum", cumsum_rule, SBI_INPUTS(x), SBI_STATE(&axis)}));
    const sb_dtype dtype = sbi_dtype_is_float(from->dtype) ? SB_FLOAT32 : SB_INT64;
    SBI_TRY(sbi_frame_output(frame, out, dtype, from->ndim, from->shape, &to));
    if (sbi_view_count(to) == 0) {
        return SB_OK;
    }
    const sbi_cumsum_args args = {along(*from, axis, backwards), along(*to, axis, backwards)};
    return frame->call.backend->cumsum(&frame->call.exec, &args);
}

static sb_status cumsum_rule(sbi_backward *step) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, step->context));
    return sbi_frame_end(&frame,
                         cumsum(&frame, step->grads, step->grad, *(const int *)step->state, true));
}

sb_status sb_cumsum(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, cumsum(&frame, out, x, axis, false));
}
