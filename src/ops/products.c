/* Running products, and prod, which is the last of them. */
#include "base/args/cumsum.h"
#include "ops/axes.h"
#include "ops/cast.h"
#include "ops/ranges.h"
#include "ops/reduce_plan.h"
#include "samebits/arithmetic.h"
#include "samebits/shape.h"

/* The sums of g * y from each position to the end. */
static sb_status later_sums(sbi_scope *scope, sb_tensor **out, const sb_tensor *g,
                            const sb_tensor *y, int axis) {
    SBI_LET(scope, terms, sb_multiply, g, y);
    SBI_LET(scope, reversed, sb_slice, terms, axis, INT64_MAX, INT64_MIN, -1);
    SBI_LET(scope, sums, sb_cumsum, reversed, axis);
    return sb_slice(scope->context, out, sums, axis, INT64_MAX, INT64_MIN, -1);
}

/* A row's first zero can't be divided out, so its products are taken again with 1 in its place. */
static sb_status cumprod_rule(sbi_backward *step) {
    sbi_scope *scope = step->scope;
    const int axis = *(const int *)step->state;
    SBI_LET(scope, x, sbi_as_type, step->saved[0], SB_FLOAT32);
    SBI_LET(scope, zero, sb_scalar, 0);
    SBI_LET(scope, one, sb_scalar, 1);
    SBI_LET(scope, is_zero, sb_equal, x, zero);
    SBI_LET(scope, seen, sb_cumsum, is_zero, axis);
    SBI_LET(scope, just_one, sb_equal, seen, one);
    SBI_LET(scope, is_first, sb_logical_and, is_zero, just_one);
    SBI_LET(scope, mended, sb_where, is_first, one, x);
    SBI_LET(scope, again, sb_cumprod, mended, axis);
    sb_tensor **plain = sbi_scope_slot(scope), **at_first = sbi_scope_slot(scope);
    SBI_TRY(later_sums(scope, plain, step->grad, step->saved[1], axis));
    SBI_TRY(later_sums(scope, at_first, step->grad, again, axis));
    SBI_LET(scope, before, sb_divide, *plain, x);
    SBI_LET(scope, after, sb_where, is_first, *at_first, zero);
    return sb_where(step->context, step->grads, seen, after, before);
}

static sb_status cumprod(sbi_frame *frame, sb_tensor **out, const sb_tensor *x, int axis) {
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    SBI_TRY(sbi_axis_check("cumprod", from, &axis));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"cumprod", cumprod_rule, SBI_INPUTS(x), SBI_STATE(&axis)}));
    const sb_dtype dtype = sbi_dtype_is_float(from->dtype) ? SB_FLOAT32 : SB_INT64;
    SBI_TRY(sbi_frame_output(frame, out, dtype, from->ndim, from->shape, &to));
    sbi_cumsum_args args = {*from, *to, .product = true};
    sbi_view_swap_axes(&args.x, axis, from->ndim - 1);
    sbi_view_swap_axes(&args.out, axis, from->ndim - 1);
    if (sbi_view_count(to) > 0) {
        SBI_TRY(frame->call.backend->cumsum(&frame->call.exec, &args));
    }
    SBI_TRY(sbi_frame_save(frame, 0, x));
    return sbi_frame_save(frame, 1, sbi_frame_result(frame, 0));
}

sb_status sb_cumprod(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, cumprod(&frame, out, x, axis));
}

static sb_status prod(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                      const sb_reduce_options *options) {
    SBI_REQUIRE(x);
    sbi_reduce_plan plan;
    SBI_TRY(sbi_reduce_plan_for(&plan, "prod", &x->view, options));
    if (plan.n == 0) {
        SBI_LET(scope, zeros, sb_sum, x, options);
        SBI_LET(scope, one, sbi_integer, 1);
        return sb_add(scope->context, out, zeros, one);
    }
    int axes[SB_MAX_DIMS], count = 0;
    for (int reduced = 0; reduced < 2; reduced++) {
        for (int axis = 0; axis < x->view.ndim; axis++) {
            if (plan.reduced[axis] == reduced) {
                axes[count++] = axis;
            }
        }
    }
    const int64_t shape[2] = {sbi_shape_count(plan.ndim, plan.shape), plan.n};
    SBI_LET(scope, turned, sb_permute, x, count, axes);
    SBI_LET(scope, rows, sb_reshape, turned, 2, shape);
    SBI_LET(scope, running, sb_cumprod, rows, 1);
    SBI_LET(scope, last, sb_select, running, 1, -1);
    SBI_LET(scope, shaped, sb_reshape, last, plan.ndim, plan.shape);
    return sb_cast(scope->context, out, shaped, sb_tensor_dtype(shaped));
}

sb_status sb_prod(sb_context *context, sb_tensor **out, const sb_tensor *x,
                  const sb_reduce_options *options) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, prod(&scope, out, x, options));
}
