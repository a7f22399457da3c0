/* The reductions that take one pass: sums, extremes and their positions, any and all. */
#include "ops/axes.h"
#include "ops/ranges.h"
#include "ops/reduce_plan.h"
#include "samebits/arithmetic.h"

typedef enum typing {
    WIDENED,   /* int64 for integers, and float32 for floats */
    FLOATS,    /* always float32 */
    OWN,       /* an integer's own type, and float32 for floats */
    POSITIONS, /* int64 */
    TRUTHS     /* bool, to which x is cast first */
} typing;

typedef struct reducer {
    const char *name;
    sbi_reduce_op op;
    typing typing;
    sbi_rule *rule;
} reducer;

static sb_status sum_rule(sbi_backward *step) {
    return sbi_reduce_spread_back(step->context, step->grads, step, step->grad);
}

static sb_status mean_rule(sbi_backward *step) {
    const sbi_reduce_plan *plan = step->state;
    SBI_LET(step->scope, n, sbi_integer, plan->n);
    SBI_LET(step->scope, share, sb_divide, step->grad, n);
    return sbi_reduce_spread_back(step->context, step->grads, step, share);
}

/* g / ties * (x == y). */
static sb_status extreme_rule(sbi_backward *step) {
    const sbi_reduce_plan *plan = step->state;
    int axes[SB_MAX_DIMS];
    sb_reduce_options options = {sizeof options, axes, 0, plan->keepdims};
    for (int axis = 0; axis < SB_MAX_DIMS; axis++) {
        if (plan->reduced[axis]) {
            axes[options.axis_count++] = axis;
        }
    }
    SBI_LET(step->scope, y, sbi_reduce_spread_back, step, step->saved[1]);
    SBI_LET(step->scope, hits, sb_equal, step->saved[0], y);
    SBI_LET(step->scope, ties, sb_sum, hits, &options);
    SBI_LET(step->scope, share, sb_divide, step->grad, ties);
    SBI_LET(step->scope, shares, sbi_reduce_spread_back, step, share);
    return sb_multiply(step->context, step->grads, shares, hits);
}

static sb_dtype result_type(typing kind, sb_dtype x) {
    switch (kind) {
    case WIDENED: return sbi_dtype_is_float(x) ? SB_FLOAT32 : SB_INT64;
    case OWN: return sbi_dtype_is_float(x) ? SB_FLOAT32 : x;
    case POSITIONS: return SB_INT64;
    case TRUTHS: return SB_BOOL;
    default: return SB_FLOAT32;
    }
}

/* Makes the terms of any or all bools. Empty rows become rows of the answer for none. */
static sb_status read_truths(sbi_frame *frame, const sbi_reduce_plan *plan, sbi_reduce_args *args) {
    sbi_view *x = &args->x;
    const sb_tensor *truths;
    if (plan->n == 0) {
        const uint8_t answer = args->op == SBI_REDUCE_MIN;
        SBI_TRY(sbi_frame_temporary(frame, SB_BOOL, 0, NULL, &truths));
        int64_t shape[SB_MAX_DIMS];
        for (int axis = 0; axis < x->ndim; axis++) {
            shape[axis] = plan->reduced[axis] ? 1 : x->shape[axis];
        }
        sbi_broadcast_view(x, &truths->view, x->ndim, shape);
        return frame->call.backend->write(&frame->call.exec, &truths->view, &answer);
    }
    if (x->dtype != SB_BOOL) {
        SBI_TRY(sbi_frame_temporary(frame, SB_BOOL, x->ndim, x->shape, &truths));
        SBI_TRY(sbi_frame_copy(frame, &truths->view, x));
        *x = truths->view;
    }
    return SB_OK;
}

static sb_status reduce(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                        const sb_reduce_options *options, const reducer *spec) {
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    sbi_reduce_plan plan;
    SBI_TRY(sbi_reduce_plan_for(&plan, spec->name, from, options));
    if (plan.n == 0 && (spec->typing == OWN || spec->typing == POSITIONS)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: x has shape %s, but the reduced axes must not be empty", spec->name,
                        SBI_SHAPE(from));
    }
    if (spec->rule) {
        SBI_TRY(sbi_frame_record(
            frame, &(sbi_record){spec->name, spec->rule, SBI_INPUTS(x), SBI_STATE(&plan)}));
    }
    SBI_TRY(sbi_frame_output(frame, out, result_type(spec->typing, from->dtype), plan.ndim,
                             plan.shape, &to));
    sbi_reduce_args args = {spec->op, .x = *from, .out = *to};
    if (spec->typing == TRUTHS) {
        SBI_TRY(read_truths(frame, &plan, &args));
    }
    SBI_TRY(sbi_reduce_run(frame, &plan, &args));
    if (spec->rule == extreme_rule) {
        SBI_TRY(sbi_frame_save(frame, 0, x));
        SBI_TRY(sbi_frame_save(frame, 1, sbi_frame_result(frame, 0)));
    }
    return SB_OK;
}

#define DEFINE_REDUCER(name, op, typing, rule)                                                     \
    sb_status sb_##name(sb_context *context, sb_tensor **out, const sb_tensor *x,                  \
                        const sb_reduce_options *options) {                                        \
        static const reducer spec = {#name, SBI_REDUCE_##op, typing, rule};                        \
        sbi_frame frame;                                                                           \
        SBI_TRY(sbi_frame_begin(&frame, context));                                                 \
        return sbi_frame_end(&frame, reduce(&frame, out, x, options, &spec));                      \
    }

DEFINE_REDUCER(sum, SUM, WIDENED, sum_rule)
DEFINE_REDUCER(mean, MEAN, FLOATS, mean_rule)
DEFINE_REDUCER(max, MAX, OWN, extreme_rule)
DEFINE_REDUCER(min, MIN, OWN, extreme_rule)
DEFINE_REDUCER(argmax, ARGMAX, POSITIONS, NULL)
DEFINE_REDUCER(argmin, ARGMIN, POSITIONS, NULL)
DEFINE_REDUCER(any, MAX, TRUTHS, NULL)
DEFINE_REDUCER(all, MIN, TRUTHS, NULL)
