/* The operations that go by each element's position: triu, tril and nonzero. */
#include "ops/cast.h"
#include "ops/ranges.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "samebits/index.h"
#include "samebits/reduce.h"
#include "samebits/shape.h"
#include "tensor/tensor.h"

static sb_status triangle(sbi_scope *scope, sb_tensor **out, const sb_tensor *x, int64_t diagonal,
                          bool upper) {
    SBI_REQUIRE(x);
    const sbi_view *view = &x->view;
    if (view->ndim < 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: x has shape %s, but needs at least 2 axes",
                        upper ? "triu" : "tril", SBI_SHAPE(view));
    }
    if (sbi_view_count(view) == 0) {
        return sb_cast(scope->context, out, x, view->dtype);
    }
    const int64_t m = view->shape[view->ndim - 2], n = view->shape[view->ndim - 1];
    SBI_LET(scope, diagonals, sbi_integer_range, m + n - 1, 1 - m, 1);
    SBI_LET(scope, edge, sbi_integer, diagonal);
    SBI_LET(scope, flags, (upper ? sb_greater_equal : sb_less_equal), diagonals, edge);
    sbi_view matrix = {flags->view.memory, flags->view.offset + m - 1, SB_BOOL, 2, {m, n}, {-1, 1}};
    sb_tensor **kept = sbi_scope_slot(scope); /* each diagonal repeats its one flag */
    SBI_TRY(sbi_tensor_alias(kept, flags, &matrix));
    SBI_LET(scope, zero, sb_tensor_create, view->dtype, 0, NULL, NULL);
    return sb_where(scope->context, out, *kept, x, zero);
}

sb_status sb_triu(sb_context *context, sb_tensor **out, const sb_tensor *x, int64_t diagonal) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, triangle(&scope, out, x, diagonal, true));
}

sb_status sb_tril(sb_context *context, sb_tensor **out, const sb_tensor *x, int64_t diagonal) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, triangle(&scope, out, x, diagonal, false));
}

/* Each position goes to the place that the running count gives it, and those of zeros to a spare
 * place before the first. */
static sb_status flat_positions(sbi_scope *scope, sb_tensor **out, const sb_tensor *x) {
    const int64_t n = sb_tensor_count(x);
    SBI_LET(scope, truths, sbi_as_type, x, SB_BOOL);
    SBI_LET(scope, flags, sb_reshape, truths, 1, &n);
    SBI_LET(scope, places, sb_cumsum, flags, 0);
    int64_t count = 0;
    if (n > 0) {
        SBI_LET(scope, total, sb_select, places, 0, -1);
        SBI_TRY(sb_tensor_read(scope->context, total, &count, sizeof count));
    }
    SBI_TRY(sb_multiply(scope->context, places_slot, places, flags));
    SBI_LET(scope, positions, sbi_integer_range, n, 0, 1);
    SBI_LET(scope, found, sb_tensor_create, SB_INT64, 1, &(int64_t){count + 1}, NULL);
    SBI_TRY(sb_put_along_axis(scope->context, found_slot, found, places, positions, 0, NULL));
    SBI_LET(scope, wanted, sb_slice, found, 0, 1, INT64_MAX, 1);
    return sb_reshape(scope->context, out, wanted, 2, (const int64_t[]){count, 1});
}

static sb_status nonzero(sbi_scope *scope, sb_tensor **out, const sb_tensor *x) {
    SBI_REQUIRE(x);
    sb_tensor **flat = sbi_scope_slot(scope);
    SBI_TRY(flat_positions(scope, flat, x));
    sbi_view dense = x->view;
    sbi_view_set_c_order(&dense);
    const int64_t ndim = dense.ndim;
    SBI_LET(scope, strides, sb_tensor_create, SB_INT64, 1, &ndim, dense.strides);
    SBI_LET(scope, sizes, sb_tensor_create, SB_INT64, 1, &ndim, dense.shape);
    SBI_LET(scope, steps, sb_trunc_divide, *flat, strides);
    return sb_fmod(scope->context, out, steps, sizes);
}

sb_status sb_nonzero(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, nonzero(&scope, out, x));
}
