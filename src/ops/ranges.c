/* Evenly spaced numbers. */
#include "ops/ranges.h"

#include <inttypes.h>

#include "base/fpmode.h"
#include "ops/pointwise.h"
#include "ops/scope.h"
#include "samebits/reduce.h"
#include "samebits/shape.h"

#define MOST_EXACT 0x1p53

sb_status sbi_integer(sb_context *context, sb_tensor **out, int64_t value) {
    return sb_tensor_create(context, out, SB_INT64, 0, NULL, &value);
}

static sb_status integer_range(sbi_scope *scope, sb_tensor **out, int64_t count, int64_t start,
                               int64_t step) {
    SBI_LET(scope, one_step, sbi_integer, step);
    SBI_LET(scope, steps, sb_broadcast_to, one_step, 1, &count);
    SBI_LET(scope, sums, sb_cumsum, steps, 0);
    SBI_LET(scope, before, sbi_integer, (int64_t)((uint64_t)start - (uint64_t)step));
    return sb_add(scope->context, out, sums, before);
}

sb_status sbi_integer_range(sb_context *context, sb_tensor **out, int64_t count, int64_t start,
                            int64_t step) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, integer_range(&scope, out, count, start, step));
}

static sb_status float_range(sbi_scope *scope, sb_tensor **out, int64_t count, float start,
                             float step) {
    SBI_LET(scope, positions, sbi_integer_range, count, 0, 1);
    SBI_LET(scope, first, sb_scalar, start);
    SBI_LET(scope, stride, sb_scalar, step);
    return sbi_add_scaled(scope->context, out, first, positions, stride);
}

sb_status sbi_float_range(sb_context *context, sb_tensor **out, int64_t count, float start,
                          float step) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, float_range(&scope, out, count, start, step));
}

static bool is_whole(double x) {
    return x >= -MOST_EXACT && x <= MOST_EXACT && x == (double)(int64_t)x;
}

static sb_status whole_arange(sb_context *context, sb_tensor **out, double start, double stop,
                              double step) {
    if (!is_whole(start) || !is_whole(stop) || !is_whole(step)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "arange: start, stop and step are %g, %g and %g, but for int64 must be "
                        "whole numbers of at most 2^53 in size",
                        start, stop, step);
    }
    const int64_t sign = step < 0 ? -1 : 1, stride = (int64_t)step;
    const int64_t span = sign * ((int64_t)stop - (int64_t)start);
    const int64_t count = span > 0 ? (span - 1) / (sign * stride) + 1 : 0;
    return sbi_integer_range(context, out, count, (int64_t)start, stride);
}

static __attribute__((noinline)) sb_status arange(sb_context *context, sb_tensor **out,
                                                  sb_dtype dtype, double start, double stop,
                                                  double step) {
    if (dtype != SB_FLOAT32 && dtype != SB_INT64) {
        return SBI_FAIL(SB_ERROR_TYPE, "arange: dtype must be float32 or int64");
    }
    if (step == 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "arange: step must not be 0");
    }
    const double steps = (stop - start) / step;
    if (!(steps > -0x1p62 && steps < 0x1p62) || step - step != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "arange: start, stop and step are %g, %g and %g, but must be finite and "
                        "give fewer than 2^62 steps",
                        start, stop, step);
    }
    if (dtype == SB_INT64) {
        return whole_arange(context, out, start, stop, step);
    }
    const int64_t whole = steps > 0 ? (int64_t)steps : 0;
    return sbi_float_range(context, out, whole + ((double)whole < steps), (float)start,
                           (float)step);
}

sb_status sb_arange(sb_context *context, sb_tensor **out, sb_dtype dtype, double start, double stop,
                    double step) {
    const sbi_fpmode caller = sbi_fpmode_enter();
    const sb_status status = arange(context, out, dtype, start, stop, step);
    sbi_fpmode_leave(caller);
    return status;
}

/* Each half counts from its own end, so that both ends are met exactly. */
static sb_status linspace(sbi_scope *scope, sb_tensor **out, float start, float stop,
                          int64_t count) {
    if (count < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "linspace: count is %" PRId64 ", but must not be negative",
                        count);
    }
    SBI_LET(scope, first, sb_scalar, start);
    SBI_LET(scope, last, sb_scalar, stop);
    SBI_LET(scope, span, sb_subtract, last, first);
    SBI_LET(scope, gaps, sbi_integer, count > 1 ? count - 1 : 1);
    SBI_LET(scope, step, sb_divide, span, gaps);
    SBI_LET(scope, up, sbi_integer_range, count - count / 2, 0, 1);
    SBI_LET(scope, down, sbi_integer_range, count / 2, 1 - count / 2, 1);
    SBI_LET(scope, head, sbi_add_scaled, first, up, step);
    SBI_LET(scope, tail, sbi_add_scaled, last, down, step);
    return sb_concat(scope->context, out, (const sb_tensor *const[]){head, tail}, 2, 0);
}

sb_status sb_linspace(sb_context *context, sb_tensor **out, float start, float stop,
                      int64_t count) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, linspace(&scope, out, start, stop, count));
}
