/* Q16.16 products: the checks in front of the back end's integer matmul. */
#include "samebits/fixed.h"

#include <inttypes.h>
#include <math.h>

#include "base/args/fixed_matmul.h"
#include "base/error.h"
#include "base/fpmode.h"
#include "base/options.h"
#include "ops/frame.h"

static sb_status declare_operands(sbi_frame *frame, const sb_tensor *a, const sb_tensor *b,
                                  sbi_fixed_matmul_args *args) {
    const sbi_view *left, *right;
    SBI_TRY(sbi_frame_input(frame, "a", a, &left));
    SBI_TRY(sbi_frame_input(frame, "b", b, &right));
    if (left->ndim != 2 || right->ndim != 2) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "Q16.16 matmul: a and b have shapes %s and %s, but each must have two axes",
                        SBI_SHAPE(left), SBI_SHAPE(right));
    }
    if (left->shape[1] != right->shape[0]) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "Q16.16 matmul: shapes %s and %s do not match: a has %" PRId64
                        " columns, but b has %" PRId64 " rows",
                        SBI_SHAPE(left), SBI_SHAPE(right), left->shape[1], right->shape[0]);
    }
    args->a = *left;
    args->b = *right;
    return SB_OK;
}

static sb_status find_range(const sbi_call *call, const sbi_view *view, double *least,
                            double *greatest) {
    *least = *greatest = 0;
    return sbi_view_count(view) > 0 ? call->backend->range(&call->exec, view, least, greatest)
                                    : SB_OK;
}

static double magnitude(double least, double greatest) {
    return -least > greatest ? -least : greatest;
}

/* Checks that every element has an int64 encoding, and finds the largest one's magnitude. */
static sb_status measure(const sbi_call *call, const char *name, const sbi_view *view, bool encoded,
                         double *largest) {
    if (encoded && sbi_dtype_is_float(view->dtype)) {
        return SBI_FAIL(SB_ERROR_TYPE, "%s is %s, but encoded Q16.16 inputs must be integers", name,
                        sb_dtype_name(view->dtype));
    }
    double least, greatest;
    SBI_TRY(find_range(call, view, &least, &greatest));
    if (!isfinite(least) || !isfinite(greatest)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s holds %s, which Q16.16 can't encode", name,
                        isnan(least) ? "NaN" : "infinity");
    }
    const double scale = encoded ? 1 : SB_FIXED_SCALE;
    const bool always_fits = encoded && view->dtype != SB_UINT64;
    if (!always_fits && (least * scale < -0x1p63 || greatest * scale >= 0x1p63)) {
        return SBI_FAIL(
            SB_ERROR_OVERFLOW,
            "%s holds a value of magnitude %g, whose Q16.16 encoding does not fit int64", name,
            magnitude(least, greatest));
    }
    *largest = magnitude(least, greatest) * scale;
    return SB_OK;
}

static __attribute__((noinline)) sb_status matmul(sbi_frame *frame, sb_tensor **out,
                                                  const sb_tensor *a, const sb_tensor *b,
                                                  const sb_fixed_options *options) {
    const sbi_call *call = &frame->call;
    sbi_fixed_matmul_args args = {
        .relu = options->relu, .wrap = options->wrap, .encoded = options->encoded};
    SBI_TRY(declare_operands(frame, a, b, &args));
    SBI_TRY(measure(call, "a", &args.a, args.encoded, &args.max_a));
    SBI_TRY(measure(call, "b", &args.b, args.encoded, &args.max_b));
    const int64_t shape[2] = {args.a.shape[0], args.b.shape[1]};
    const sbi_view *product;
    SBI_TRY(sbi_frame_output(frame, out, SB_INT64, 2, shape, &product));
    args.c = *product;
    return sbi_view_count(product) > 0 ? call->backend->fixed_matmul(&call->exec, &args) : SB_OK;
}

sb_status sb_fixed_matmul(sb_context *context, sb_tensor **out, const sb_tensor *a,
                          const sb_tensor *b, const sb_fixed_options *options) {
    sb_fixed_options settings = {0};
    SBI_TRY(sbi_options_read(&settings, sizeof settings,
                             SBI_SIZE_THROUGH(sb_fixed_options, encoded), options));
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    const sbi_fpmode caller = sbi_fpmode_enter();
    const sb_status status = matmul(&frame, out, a, b, &settings);
    sbi_fpmode_leave(caller);
    return sbi_frame_end(&frame, status);
}

static sb_status decode(sbi_frame *frame, sb_tensor **out, const sb_tensor *x) {
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    if (from->dtype != SB_INT64) {
        return SBI_FAIL(SB_ERROR_TYPE, "x is %s, but Q16.16 results are int64",
                        sb_dtype_name(from->dtype));
    }
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, from->ndim, from->shape, &to));
    return sbi_view_count(to) > 0 ? frame->call.backend->fixed_decode(&frame->call.exec, to, from)
                                  : SB_OK;
}

sb_status sb_fixed_decode(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, decode(&frame, out, x));
}

sb_status sb_fixed_safe_range(int64_t k, double *range) {
    SBI_REQUIRE(range);
    if (k < 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "K is %" PRId64 ", but must be at least 1", k);
    }
    const sbi_fpmode caller = sbi_fpmode_enter();
    const volatile int64_t depth = k; /* read once the mode is set */
    *range = sqrt(0x1p30 / (double)depth);
    sbi_fpmode_leave(caller);
    return SB_OK;
}

static __attribute__((noinline)) sb_status check(sbi_frame *frame, sb_fixed_bound *out,
                                                 const sb_tensor *a, const sb_tensor *b) {
    sbi_fixed_matmul_args args;
    SBI_TRY(declare_operands(frame, a, b, &args));
    sb_fixed_bound found;
    double least, greatest;
    SBI_TRY(find_range(&frame->call, &args.a, &least, &greatest));
    found.max_a = magnitude(least, greatest);
    SBI_TRY(find_range(&frame->call, &args.b, &least, &greatest));
    found.max_b = magnitude(least, greatest);
    found.bound = found.max_a * found.max_b * 0x1p32 * (double)args.a.shape[1];
    found.safe = found.bound <= 0x1p62;
    return sbi_options_write(out, SBI_SIZE_THROUGH(sb_fixed_bound, safe), &found, sizeof found);
}

sb_status sb_fixed_check(sb_context *context, sb_fixed_bound *out, const sb_tensor *a,
                         const sb_tensor *b) {
    SBI_REQUIRE(out);
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    const sbi_fpmode caller = sbi_fpmode_enter();
    const sb_status status = check(&frame, out, a, b);
    sbi_fpmode_leave(caller);
    return sbi_frame_end(&frame, status);
}
