#include "ops/qr.h"

#include "base/integer.h"
#include "ops/frame.h"
#include "ops/pointwise.h"
#include "ops/ranges.h"
#include "ops/scope.h"
#include "samebits/autograd.h"
#include "samebits/matmul.h"
#include "samebits/reduce.h"
#include "samebits/shape.h"

/* Reflection j is I - tau v v'. Column j of `vectors` holds v from row j down, and that of `taus`
 * holds tau. All are batches of matrices. */
typedef struct factors {
    sb_tensor *a, *vectors, *taus;
    const sb_tensor *zero, *one;
} factors;

/* x[..., top:, left:right] */
static sb_status block(sb_context *context, sb_tensor **out, const sb_tensor *x, int64_t top,
                       int64_t left, int64_t right) {
    sb_tensor *rows = NULL;
    SBI_TRY(sb_slice(context, &rows, x, -2, top, INT64_MAX, 1));
    const sb_status status = sb_slice(context, out, rows, -1, left, right, 1);
    sb_tensor_release(rows);
    return status;
}

/* Applies reflection j to the columns of x from `left` on. */
static sb_status reflect(sbi_scope *scope, const factors *f, sb_tensor *x, int64_t j,
                         int64_t left) {
    SBI_LET(scope, v, block, f->vectors, j, j, j + 1);
    SBI_LET(scope, tau, block, f->taus, 0, j, j + 1);
    SBI_LET(scope, rest, block, x, j, left, INT64_MAX);
    SBI_LET(scope, across, sb_transpose, v, -1, -2);
    SBI_LET(scope, shares, sb_matmul, across, rest);
    SBI_LET(scope, minus_tau, sb_negative, tau);
    SBI_TRY(sb_multiply(scope->context, shares_slot, shares, minus_tau));
    return sbi_add_scaled(scope->context, rest_slot, rest, shares, v);
}

/* Finds reflection j, and leaves the diagonal's element in a. The column is scaled first, so that
 * its squares neither overflow nor vanish. */
static sb_status find_reflection(sbi_scope *scope, const factors *f, int64_t j) {
    sb_context *context = scope->context;
    const sb_reduce_options down = {sizeof down, &(int){-2}, 1, true};
    SBI_LET(scope, column, block, f->a, j, j, j + 1);
    SBI_LET(scope, v, block, f->vectors, j, j, j + 1);
    SBI_LET(scope, tau, block, f->taus, 0, j, j + 1);
    SBI_LET(scope, greatest, sb_vector_norm, column, __builtin_inff(), &down);
    SBI_LET(scope, scale, sb_where, greatest, greatest, f->one);
    SBI_TRY(sb_divide(context, v_slot, column, scale));

    SBI_LET(scope, head, sb_slice, v, -2, 0, 1, 1);
    SBI_LET(scope, tail, sb_slice, v, -2, 1, INT64_MAX, 1);
    SBI_LET(scope, moves, sb_any, tail, &down);
    SBI_LET(scope, length, sb_vector_norm, v, 2, &down);
    SBI_LET(scope, opposite, sb_negative, length);
    SBI_LET(scope, negative, sb_less, head, f->zero);
    SBI_LET(scope, image, sb_where, negative, length, opposite);
    SBI_LET(scope, beta, sb_where, moves, image, head);
    SBI_LET(scope, gap, sb_subtract, head, image);
    SBI_LET(scope, away, sb_negative, image);
    SBI_LET(scope, ratio, sb_divide, gap, away);
    SBI_TRY(sb_where(context, tau_slot, moves, ratio, f->zero));
    SBI_LET(scope, divisor, sb_where, moves, gap, f->one);
    SBI_TRY(sb_divide(context, tail_slot, tail, divisor));
    SBI_TRY(sb_copy(context, head_slot, f->one));
    SBI_LET(scope, diagonal, sb_slice, column, -2, 0, 1, 1);
    SBI_TRY(sb_multiply(context, diagonal_slot, beta, scale));
    (void)tau, (void)diagonal;
    return reflect(scope, f, f->a, j, j + 1);
}

/* Matrices in this shape, with ones on their diagonals. */
static sb_status identity(sbi_scope *scope, sb_tensor **out, const sbi_view *like) {
    const int64_t m = like->shape[like->ndim - 2], k = like->shape[like->ndim - 1];
    SBI_LET(scope, rows, sbi_integer_range, m, 0, 1);
    SBI_LET(scope, down, sb_reshape, rows, 2, ((const int64_t[]){m, 1}));
    SBI_LET(scope, across, sbi_integer_range, k, 0, 1);
    SBI_LET(scope, ones, sb_equal, down, across);
    SBI_LET(scope, all, sb_broadcast_to, ones, like->ndim, like->shape);
    return sb_cast(scope->context, out, all, SB_FLOAT32);
}

static sb_status decompose(sbi_scope *scope, sb_tensor **q, sb_tensor **r, const sb_tensor *x,
                           bool complete) {
    sbi_view like = x->view;
    const int last = like.ndim - 1;
    const int64_t m = like.shape[last - 1], steps = sbi_min(m, like.shape[last]);
    sb_tensor **plain = sbi_scope_slot(scope);
    SBI_TRY(sb_tensor_detach(plain, x));
    SBI_LET(scope, a, sb_cast, *plain, SB_FLOAT32);
    like.shape[last] = steps;
    SBI_LET(scope, vectors, sb_tensor_create, SB_FLOAT32, like.ndim, like.shape, NULL);
    like.shape[last - 1] = 1;
    SBI_LET(scope, taus, sb_tensor_create, SB_FLOAT32, like.ndim, like.shape, NULL);
    SBI_LET(scope, zero, sb_scalar, 0);
    SBI_LET(scope, one, sb_scalar, 1);
    const factors f = {a, vectors, taus, zero, one};
    for (int64_t j = 0; j < steps && sb_tensor_count(a) > 0; j++) {
        sbi_scope step = {.context = scope->context};
        SBI_TRY(sbi_scope_end(&step, find_reflection(&step, &f, j)));
    }
    like.shape[last - 1] = m;
    like.shape[last] = complete ? m : steps;
    SBI_TRY(identity(scope, q, &like));
    for (int64_t j = steps - 1; j >= 0 && sb_tensor_count(a) > 0; j--) {
        sbi_scope step = {.context = scope->context};
        SBI_TRY(sbi_scope_end(&step, reflect(&step, &f, *q, j, j)));
    }
    SBI_LET(scope, top, sb_slice, a, -2, 0, like.shape[last], 1);
    return sb_triu(scope->context, r, top, 0);
}

static sb_status qr(sbi_frame *frame, sbi_scope *scope, sb_tensor **outputs[2], const sb_tensor *x,
                    bool complete) {
    const sbi_view *view;
    SBI_TRY(sbi_frame_input(frame, "x", x, &view));
    if (view->ndim < 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "qr: x has shape %s, but needs at least 2 axes",
                        SBI_SHAPE(view));
    }
    sb_tensor **results[2];
    results[0] = sbi_scope_slot(scope);
    results[1] = sbi_scope_slot(scope);
    SBI_TRY(decompose(scope, results[0], results[1], x, complete));
    for (int i = 0; i < 2; i++) {
        const sbi_view *result = &(*results[i])->view;
        SBI_TRY(
            sbi_frame_output(frame, outputs[i], SB_FLOAT32, result->ndim, result->shape, &view));
        SBI_TRY(sbi_frame_copy(frame, view, result));
    }
    return SB_OK;
}

sb_status sbi_qr(sb_context *context, sb_tensor **q, sb_tensor **r, const sb_tensor *x,
                 bool complete) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sbi_scope scope = {.context = context};
    const sb_status status = qr(&frame, &scope, (sb_tensor * *[]){q, r}, x, complete);
    return sbi_frame_end(&frame, sbi_scope_end(&scope, status));
}
