/* Integer products. Bytes less their zero points are at most 255 in size, which bfloat16 holds, and
 * 256 of their products add up to less than 2^24. So they take the float32 kernels, a block at a
 * time. Wider integers are multiplied and summed by the elementwise operations. */
#include "base/integer.h"
#include "ops/matmul.h"
#include "ops/packed.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "samebits/reduce.h"
#include "samebits/shape.h"

enum {
    ROUND_TERMS = 1 << 20 /* the products of wide integers that exist at a time */
};

static bool is_byte(const sb_tensor *x, const sb_tensor *zero) {
    const sb_dtype dtype = x->view.dtype;
    return (dtype == SB_INT8 || dtype == SB_UINT8) && (!zero || zero->view.dtype == dtype);
}

static sb_status check_factor(const char *name, const sb_tensor *x, const sb_tensor *zero,
                              bool bytes) {
    if (!x) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s must not be NULL", name);
    }
    const sb_dtype dtype = x->view.dtype, other = zero ? zero->view.dtype : dtype;
    if (bytes ? !is_byte(x, zero) : sbi_dtype_is_float(dtype) || sbi_dtype_is_float(other)) {
        return SBI_FAIL(SB_ERROR_TYPE,
                        "matmul: %s is %s and its zero point %s, but they must be %s", name,
                        sb_dtype_name(dtype), sb_dtype_name(other),
                        bytes ? "both int8 or both uint8" : "integers");
    }
    return SB_OK;
}

/* x - zero, in `dtype`. */
static sb_status centre(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *zero, sb_dtype dtype) {
    SBI_TRY(sb_cast(scope->context, out, x, dtype));
    if (!zero) {
        return SB_OK;
    }
    SBI_LET(scope, wide_zero, sb_cast, zero, dtype);
    return sb_subtract(scope->context, out, *out, wide_zero);
}

static sb_status pack_bytes(sbi_scope *scope, sb_packed **out, const sb_tensor *b,
                            const sb_tensor *b_zero) {
    SBI_TRY(check_factor("b", b, b_zero, true));
    sb_tensor **centred = sbi_scope_slot(scope);
    SBI_TRY(centre(scope, centred, b, b_zero, SB_FLOAT32));
    SBI_LET(scope, narrow, sb_cast, *centred, SB_BFLOAT16);
    return sb_pack(scope->context, out, narrow);
}

sb_status sbi_pack_integer(sb_context *context, sb_packed **out, const sb_tensor *b,
                           const sb_tensor *b_zero) {
    SBI_REQUIRE(out);
    *out = NULL;
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, pack_bytes(&scope, out, b, b_zero));
}

static sb_status multiply_packed(sbi_scope *scope, sb_tensor **out, const sb_tensor *a,
                                 const sb_tensor *a_zero, const sb_packed *b) {
    SBI_TRY(check_factor("a", a, a_zero, true));
    sb_tensor **centred = sbi_scope_slot(scope);
    SBI_TRY(centre(scope, centred, a, a_zero, SB_FLOAT32));
    return sbi_packed_product(scope->context, out, *centred, b, NULL, true);
}

sb_status sbi_matmul_integer_packed(sb_context *context, sb_tensor **out, const sb_tensor *a,
                                    const sb_tensor *a_zero, const sb_packed *b) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, multiply_packed(&scope, out, a, a_zero, b));
}

/* x with an axis of size 1 at `axis`, counted from the end of the result. */
static sb_status insert_axis(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis) {
    int64_t shape[SB_MAX_DIMS + 1];
    const int ndim = x->view.ndim + 1;
    for (int i = 0, own = 0; i < ndim; i++) {
        shape[i] = i == ndim + axis ? 1 : x->view.shape[own++];
    }
    return sb_reshape(context, out, x, ndim, shape);
}

/* The product of wide integers: a[..., m, k, 1] * b[..., 1, k, n], summed over k. */
static sb_status sum_terms(sbi_scope *scope, sb_tensor **out, const sb_tensor *a,
                           const sb_tensor *b) {
    const int axis = b->view.ndim > 1 ? -2 : -1;
    if (b->view.ndim > 1 && a->view.ndim > 1) {
        SBI_LET(scope, spread, insert_axis, b, -3);
        b = spread;
    }
    if (b->view.ndim > 1) {
        SBI_LET(scope, spread, insert_axis, a, -1);
        a = spread;
    }
    SBI_LET(scope, terms, sb_multiply, a, b);
    return sb_sum(scope->context, out, terms,
                  &(sb_reduce_options){sizeof(sb_reduce_options), &axis, 1});
}

/* Adds the terms of k = start to end to the total. */
static sb_status add_round(sbi_scope *scope, sb_tensor *total, const sb_tensor *a,
                           const sb_tensor *b, int64_t start, int64_t end) {
    SBI_LET(scope, left, sb_slice, a, -1, start, end, 1);
    SBI_LET(scope, right, sb_slice, b, b->view.ndim > 1 ? -2 : -1, start, end, 1);
    sb_tensor **part = sbi_scope_slot(scope);
    SBI_TRY(a->view.dtype == SB_FLOAT32 ? sb_matmul(scope->context, part, left, right)
                                        : sum_terms(scope, part, left, right));
    SBI_LET(scope, term, sb_cast, *part, total->view.dtype);
    return sb_add(scope->context, &total, total, term);
}

static sb_status multiply(sbi_scope *scope, sb_tensor **out, const sb_tensor *a,
                          const sb_tensor *a_zero, const sb_tensor *b, const sb_tensor *b_zero) {
    SBI_TRY(check_factor("a", a, a_zero, false));
    SBI_TRY(check_factor("b", b, b_zero, false));
    int ndim;
    int64_t shape[SB_MAX_DIMS];
    SBI_TRY(sbi_matmul_shape(&a->view, &b->view, &ndim, shape));
    const bool bytes = is_byte(a, a_zero) && is_byte(b, b_zero);
    const bool wide = sb_dtype_size(a->view.dtype) == 8 || sb_dtype_size(b->view.dtype) == 8;
    const sb_dtype dtype = wide ? SB_INT64 : SB_INT32;
    sb_tensor **left = sbi_scope_slot(scope), **right = sbi_scope_slot(scope);
    SBI_TRY(centre(scope, left, a, a_zero, bytes ? SB_FLOAT32 : dtype));
    SBI_TRY(centre(scope, right, b, b_zero, bytes ? SB_FLOAT32 : dtype));
    SBI_LET(scope, total, sb_tensor_create, dtype, ndim, shape, NULL);
    const int64_t depth = a->view.shape[a->view.ndim - 1], count = sb_tensor_count(total);
    const int64_t step = bytes ? SBI_DOT_BLOCK : sbi_ceil_div(ROUND_TERMS, sbi_max(count, 1));
    for (int64_t k = 0; k < depth && count > 0; k += step) {
        sbi_scope round = {.context = scope->context};
        SBI_TRY(sbi_scope_end(
            &round, add_round(&round, total, *left, *right, k, sbi_min(depth, k + step))));
    }
    if (*out) {
        return sb_cast(scope->context, out, total, dtype);
    }
    *out = sb_tensor_retain(total);
    return SB_OK;
}

sb_status sbi_matmul_integer(sb_context *context, sb_tensor **out, const sb_tensor *a,
                             const sb_tensor *a_zero, const sb_tensor *b, const sb_tensor *b_zero) {
    SBI_REQUIRE(out);
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, multiply(&scope, out, a, a_zero, b, b_zero));
}
