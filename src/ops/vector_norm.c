/* Vector norms. The Euclidean one takes one pass, and the others are composed. */
#include "base/args/map.h"
#include "math/bits.h"
#include "ops/axes.h"
#include "ops/cast.h"
#include "ops/reduce_plan.h"
#include "samebits/arithmetic.h"
#include "samebits/functions.h"

/* x * (g / y), with +0 for the quotient where the norm is 0. */
static sb_status length_rule(sbi_backward *step) {
    SBI_LET(step->scope, zero, sb_scalar, 0);
    SBI_LET(step->scope, ratio, sb_divide, step->grad, step->saved[1]);
    SBI_LET(step->scope, share, sb_where, step->saved[1], ratio, zero);
    SBI_LET(step->scope, shares, sbi_reduce_spread_back, step, share);
    return sb_multiply(step->context, step->grads, step->saved[0], shares);
}

/* The squares are deviations from 0. */
static sb_status length(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                        const sbi_reduce_plan *plan) {
    const sbi_call *call = &frame->call;
    const sbi_view *from, *to;
    const sb_tensor *zero;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    SBI_TRY(sbi_frame_zero(frame, SB_FLOAT32, &zero));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"vector_norm", length_rule, SBI_INPUTS(x), SBI_STATE(plan)}));
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, plan->ndim, plan->shape, &to));
    sbi_reduce_args args = {SBI_REDUCE_SUM, .centered = true, .x = *from, .out = *to};
    sbi_broadcast_view(&args.center, &zero->view, from->ndim, from->shape);
    SBI_TRY(sbi_reduce_run(frame, plan, &args));
    if (sbi_view_count(to) > 0) {
        SBI_TRY(
            call->backend->map(&call->exec, &(sbi_map_args){SBI_MAP_sqrt, false, 1, *to, {*to}}));
    }
    SBI_TRY(sbi_frame_save(frame, 0, x));
    return sbi_frame_save(frame, 1, sbi_frame_result(frame, 0));
}

static sb_status other_norm(sbi_scope *scope, sb_tensor **out, const sb_tensor *given, float ord,
                            const sb_reduce_options *options) {
    SBI_LET(scope, x, sbi_as_type, given, SB_FLOAT32);
    if (sbi_float_bits(ord) << 1 == 0) { /* on the bits, which no floating-point mode can flush */
        SBI_LET(scope, truths, sb_cast, x, SB_BOOL);
        SBI_LET(scope, count, sb_sum, truths, options);
        return sb_cast(scope->context, out, count, SB_FLOAT32);
    }
    SBI_LET(scope, sizes, sb_abs, x);
    if (ord == 1 || __builtin_isinf(ord)) {
        return (ord == 1 ? sb_sum : ord > 0 ? sb_max : sb_min)(scope->context, out, sizes, options);
    }
    SBI_LET(scope, exponent, sb_scalar, ord);
    SBI_LET(scope, inverse, sb_reciprocal, exponent);
    SBI_LET(scope, powers, sb_pow, sizes, exponent);
    SBI_LET(scope, sum, sb_sum, powers, options);
    return sb_pow(scope->context, out, sum, inverse);
}

sb_status sb_vector_norm(sb_context *context, sb_tensor **out, const sb_tensor *x, float ord,
                         const sb_reduce_options *options) {
    SBI_REQUIRE(x);
    sbi_reduce_plan plan;
    SBI_TRY(sbi_reduce_plan_for(&plan, "vector_norm", &x->view, options));
    if (ord != ord) {
        return SBI_FAIL(SB_ERROR_VALUE, "vector_norm: ord is NaN, but must be a number");
    }
    if (ord != 2) {
        sbi_scope scope = {.context = context};
        return sbi_scope_end(&scope, other_norm(&scope, out, x, ord, options));
    }
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, length(&frame, out, x, &plan));
}
