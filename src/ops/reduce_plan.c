#include "ops/reduce_plan.h"

#include "base/options.h"
#include "ops/axes.h"

sb_status sbi_reduce_plan_for(sbi_reduce_plan *plan, const char *op, const sbi_view *x,
                              const sb_reduce_options *options) {
    sb_reduce_options o = {.size = sizeof o};
    SBI_TRY(sbi_options_read(&o, sizeof o, SBI_SIZE_THROUGH(sb_reduce_options, keepdims), options));
    if (o.axes && o.axis_count < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: axis_count is %d, but must not be negative", op,
                        o.axis_count);
    }
    *plan = (sbi_reduce_plan){.keepdims = o.keepdims, .n = 1};
    for (int i = 0; i < (o.axes ? o.axis_count : x->ndim); i++) {
        int axis = o.axes ? o.axes[i] : i;
        SBI_TRY(sbi_axis_check(op, x, &axis));
        if (plan->reduced[axis]) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "%s: axis %d is given twice, but may be reduced only once", op, axis);
        }
        plan->reduced[axis] = true;
        plan->n *= x->shape[axis];
    }
    for (int axis = 0; axis < x->ndim; axis++) {
        if (plan->keepdims || !plan->reduced[axis]) {
            plan->shape[plan->ndim++] = plan->reduced[axis] ? 1 : x->shape[axis];
        }
    }
    return SB_OK;
}

sbi_view sbi_reduce_spread(const sbi_reduce_plan *plan, const sbi_view *result, int ndim,
                           const int64_t *shape) {
    sbi_view view = *result;
    view.ndim = ndim;
    for (int axis = 0, own = 0; axis < ndim; axis++) {
        view.shape[axis] = shape[axis];
        view.strides[axis] = plan->reduced[axis] ? 0 : result->strides[own];
        own += plan->keepdims || !plan->reduced[axis];
    }
    return view;
}

sb_status sbi_reduce_spread_back(sb_context *context, sb_tensor **out, const sbi_backward *step,
                                 const sb_tensor *result) {
    (void)context;
    const sbi_node *x = step->inputs[0];
    const sbi_view view = sbi_reduce_spread(step->state, &result->view, x->ndim, x->shape);
    return sbi_tensor_alias(out, result, &view);
}

/* Moves the reduced axes to the end, in their order, and returns how many others there are. */
static int put_rows_last(const sbi_reduce_plan *plan, sbi_view *view) {
    int kept = 0;
    for (int axis = 0; axis < view->ndim; axis++) {
        for (int at = axis; at > kept && !plan->reduced[axis]; at--) {
            sbi_view_swap_axes(view, at - 1, at);
        }
        kept += !plan->reduced[axis];
    }
    return kept;
}

sb_status sbi_reduce_run(const sbi_frame *frame, const sbi_reduce_plan *plan,
                         sbi_reduce_args *args) {
    if (sbi_view_count(&args->out) == 0) {
        return SB_OK;
    }
    put_rows_last(plan, &args->x);
    if (args->centered) {
        put_rows_last(plan, &args->center);
    }
    if (plan->keepdims) {
        args->out.ndim = put_rows_last(plan, &args->out);
    }
    return frame->call.backend->reduce(&frame->call.exec, args);
}
