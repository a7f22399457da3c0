/* Sums of squared differences: the variance, the standard deviation and the mean squared error. */
#include <math.h>

#include "base/args/map.h"
#include "ops/ranges.h"
#include "ops/reduce_plan.h"
#include "samebits/arithmetic.h"

typedef struct variance_state {
    sbi_reduce_plan plan;
    float correction;
} variance_state;

/* *out = (a - b) * factor, in one new tensor. */
static sb_status scaled_difference(sb_context *context, sb_tensor **out, const sb_tensor *a,
                                   const sb_tensor *b, const sb_tensor *factor) {
    SBI_TRY(sb_subtract(context, out, a, b));
    return sb_multiply(context, out, *out, factor);
}

/* 2 g for the variance. For its root y, g / y, or +0 where y is 0. */
static sb_status slope_of(sbi_backward *step, sb_tensor **out) {
    const sb_tensor *y = step->saved[2];
    if (!y) {
        return sb_add(step->context, out, step->grad, step->grad);
    }
    SBI_LET(step->scope, ratio, sb_divide, step->grad, y);
    return sb_where(step->context, out, y, ratio, y);
}

static sb_status variance_rule(sbi_backward *step) {
    const variance_state *s = step->state;
    sb_tensor **slope = sbi_scope_slot(step->scope);
    SBI_TRY(slope_of(step, slope));
    SBI_LET(step->scope, n, sbi_integer, s->plan.n);
    SBI_LET(step->scope, correction, sb_scalar, s->correction);
    SBI_LET(step->scope, freedom, sb_subtract, n, correction);
    SBI_LET(step->scope, divisor, sb_relu, freedom);
    SBI_LET(step->scope, factor, sb_divide, *slope, divisor);
    SBI_LET(step->scope, factors, sbi_reduce_spread_back, step, factor);
    SBI_LET(step->scope, means, sbi_reduce_spread_back, step, step->saved[1]);
    return scaled_difference(step->context, step->grads, step->saved[0], means, factors);
}

static sb_status variance(sbi_frame *frame, sb_tensor **out, const sb_tensor *x, float correction,
                          const sb_reduce_options *options, bool root) {
    const char *name = root ? "std" : "var";
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    if (!isfinite(correction)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: correction is %g, but must be finite", name,
                        (double)correction);
    }
    variance_state s = {.correction = correction};
    const sbi_reduce_plan *plan = &s.plan;
    SBI_TRY(sbi_reduce_plan_for(&s.plan, name, from, options));
    SBI_TRY(
        sbi_frame_record(frame, &(sbi_record){name, variance_rule, SBI_INPUTS(x), SBI_STATE(&s)}));
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, plan->ndim, plan->shape, &to));
    const sb_tensor *mean;
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, plan->ndim, plan->shape, &mean));
    SBI_TRY(sbi_reduce_run(frame, plan,
                           &(sbi_reduce_args){SBI_REDUCE_MEAN, .x = *from, .out = mean->view}));
    sbi_reduce_args args = {root ? SBI_REDUCE_ROOT_MEAN : SBI_REDUCE_MEAN,
                            correction,
                            true,
                            *from,
                            sbi_reduce_spread(plan, &mean->view, from->ndim, from->shape),
                            *to};
    SBI_TRY(sbi_reduce_run(frame, plan, &args));
    SBI_TRY(sbi_frame_save(frame, 0, x));
    SBI_TRY(sbi_frame_save(frame, 1, mean));
    return sbi_frame_save(frame, 2, root ? sbi_frame_result(frame, 0) : NULL);
}

sb_status sb_var(sb_context *context, sb_tensor **out, const sb_tensor *x, float correction,
                 const sb_reduce_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, variance(&frame, out, x, correction, options, false));
}

sb_status sb_std(sb_context *context, sb_tensor **out, const sb_tensor *x, float correction,
                 const sb_reduce_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, variance(&frame, out, x, correction, options, true));
}

typedef struct mse_state {
    sbi_reduce_plan plan;
    bool is_mean;
} mse_state;

static sb_status mse_rule(sbi_backward *step) {
    const mse_state *s = step->state;
    SBI_LET(step->scope, factor, sb_add, step->grad, step->grad);
    if (s->is_mean) {
        SBI_LET(step->scope, n, sbi_integer, s->plan.n);
        SBI_TRY(sb_divide(step->context, factor_slot, factor, n));
    }
    SBI_LET(step->scope, slope, scaled_difference, step->saved[0], step->saved[1], factor);
    if (step->inputs[0]) {
        step->grads[0] = sb_tensor_retain(slope);
    }
    return step->inputs[1] ? sb_negative(step->context, &step->grads[1], slope) : SB_OK;
}

static sb_status squared_errors(const sbi_frame *frame, const sbi_view *to, const sbi_view *x,
                                const sbi_view *target) {
    const sbi_call *call = &frame->call;
    if (sbi_view_count(to) == 0) {
        return SB_OK;
    }
    SBI_TRY(call->backend->map(&call->exec, &(sbi_map_args){SBI_MAP_subtract, .count = 2,
                                                            .out = *to, .in = {*x, *target}}));
    return call->backend->map(
        &call->exec, &(sbi_map_args){SBI_MAP_multiply, .count = 2, .out = *to, .in = {*to, *to}});
}

static sb_status mse_loss(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                          const sb_tensor *target, sb_reduction reduction) {
    const sbi_view *a, *b, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &a));
    SBI_TRY(sbi_frame_input(frame, "target", target, &b));
    if (!sbi_view_has_shape(a, b->ndim, b->shape)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "mse_loss: x has shape %s and target %s, but they must be the same",
                        SBI_SHAPE(a), SBI_SHAPE(b));
    }
    if ((unsigned)reduction > SB_REDUCTION_NONE) {
        return SBI_FAIL(SB_ERROR_VALUE, "mse_loss: reduction is %d, which is no sb_reduction",
                        (int)reduction);
    }
    const bool each = reduction == SB_REDUCTION_NONE;
    mse_state s = {.is_mean = reduction == SB_REDUCTION_MEAN};
    SBI_TRY(sbi_reduce_plan_for(&s.plan, "mse_loss", a, NULL));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"mse_loss", mse_rule, SBI_INPUTS(x, target), SBI_STATE(&s)}));
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, each ? a->ndim : 0, a->shape, &to));
    sbi_reduce_args args = {s.is_mean ? SBI_REDUCE_MEAN : SBI_REDUCE_SUM, 0, true, *a, *b, *to};
    SBI_TRY(each ? squared_errors(frame, to, a, b) : sbi_reduce_run(frame, &s.plan, &args));
    SBI_TRY(sbi_frame_save(frame, 0, x));
    return sbi_frame_save(frame, 1, target);
}

sb_status sb_mse_loss(sb_context *context, sb_tensor **out, const sb_tensor *x,
                      const sb_tensor *target, sb_reduction reduction) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, mse_loss(&frame, out, x, target, reduction));
}
