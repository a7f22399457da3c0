/* float32 products: NumPy's shape rules in front of the back end's matmul. */
#include "ops/matmul.h"

#include <inttypes.h>
#include <string.h>

#include "base/args/matmul.h"
#include "base/error.h"
#include "base/integer.h"

typedef struct result_shape {
    int ndim, batch_axes;
    int64_t shape[SB_MAX_DIMS];
} result_shape;

/* A call of the back end. The views are large, so they are left unset until the output is known. */
typedef struct request {
    sb_status (*primitive)(const sbi_exec *exec, const sbi_matmul_args *args);
    sbi_matmul_args args;
} request;

static void start(request *r, const sbi_frame *frame, float alpha, float beta) {
    r->primitive = frame->call.backend->matmul;
    r->args.alpha = alpha;
    r->args.beta = beta;
    r->args.bias = NULL;
}

static int batch_axes(const sbi_view *view) {
    return view->ndim > 2 ? view->ndim - 2 : 0;
}

/* The size of a batch axis, aligned to the right of `axes` of them. */
static int64_t batch_size(const sbi_view *view, int axes, int axis) {
    const int own = axis - (axes - batch_axes(view));
    return own >= 0 ? view->shape[own] : 1;
}

static sb_status find_shape(const sbi_view *a, const sbi_view *b, result_shape *result) {
    if (a->ndim == 0 || b->ndim == 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "matmul: %s is a scalar, but needs at least one axis",
                        a->ndim == 0 ? "a" : "b");
    }
    const int64_t columns = a->shape[a->ndim - 1], rows = b->shape[batch_axes(b)];
    if (columns != rows) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "matmul: shapes %s and %s do not match: a has %" PRId64
                        " columns, but b has %" PRId64 " rows",
                        SBI_SHAPE(a), SBI_SHAPE(b), columns, rows);
    }
    const int axes = (int)sbi_max(batch_axes(a), batch_axes(b));
    for (int axis = 0; axis < axes; axis++) {
        const int64_t x = batch_size(a, axes, axis), y = batch_size(b, axes, axis);
        if (x != y && x != 1 && y != 1) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "matmul: shapes %s and %s do not match: batch sizes %" PRId64
                            " and %" PRId64 " can't be broadcast",
                            SBI_SHAPE(a), SBI_SHAPE(b), x, y);
        }
        result->shape[axis] = x == 1 ? y : x;
    }
    result->ndim = result->batch_axes = axes;
    if (a->ndim > 1) {
        result->shape[result->ndim++] = a->shape[a->ndim - 2];
    }
    if (b->ndim > 1) {
        result->shape[result->ndim++] = b->shape[b->ndim - 1];
    }
    return SB_OK;
}

sb_status sbi_matmul_shape(const sbi_view *a, const sbi_view *b, int *ndim, int64_t *shape) {
    result_shape result;
    SBI_TRY(find_shape(a, b, &result));
    *ndim = result.ndim;
    memcpy(shape, result.shape, (size_t)result.ndim * sizeof *shape);
    return SB_OK;
}

/* `from` with all the result's batch axes, and a size of 1 for a matrix axis that it lacks. */
static void as_matrices(sbi_view *to, const sbi_view *from, const result_shape *result,
                        bool has_rows, bool has_columns) {
    to->memory = from->memory;
    to->offset = from->offset;
    to->dtype = SB_FLOAT32;
    to->ndim = result->batch_axes + 2;
    int own = from->ndim - 1;
    for (int axis = to->ndim - 1; axis >= 0; axis--) {
        const bool is_batch = axis < result->batch_axes;
        const bool present = is_batch ? own >= 0 : axis == to->ndim - 1 ? has_columns : has_rows;
        const int64_t size = present ? from->shape[own] : 1;
        to->shape[axis] = is_batch ? result->shape[axis] : size;
        to->strides[axis] = size == 1 ? 0 : from->strides[own];
        own -= present;
    }
}

static sb_status run(const sbi_frame *frame, request *r, const sbi_view *a, const sbi_view *b,
                     const sbi_view *c, const result_shape *result) {
    if (sbi_view_count(c) == 0) {
        return SB_OK;
    }
    as_matrices(&r->args.a, a, result, a->ndim > 1, true);
    as_matrices(&r->args.b, b, result, true, b->ndim > 1);
    as_matrices(&r->args.c, c, result, a->ndim > 1, b->ndim > 1);
    return r->primitive(&frame->call.exec, &r->args);
}

/* Starts the output from c, unless it is c. */
static sb_status load_addend(sbi_frame *frame, const sbi_view *out, const sbi_view *c) {
    if (!sbi_view_has_shape(c, out->ndim, out->shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "c has shape %s, but the product has shape %s",
                        SBI_SHAPE(c), SBI_SHAPE(out));
    }
    return out == c ? SB_OK : sbi_frame_copy(frame, out, c);
}

static sb_status gemm(sbi_frame *frame, sb_tensor **out, const sb_tensor *a, const sb_tensor *b,
                      const sb_tensor *c, request *r) {
    SBI_REQUIRE(a);
    SBI_REQUIRE(b);
    result_shape result;
    SBI_TRY(find_shape(&a->view, &b->view, &result));
    const sbi_view *left, *right, *addend = c ? &c->view : NULL, *product;
    SBI_TRY(sbi_frame_float_input(frame, "a", a, &left));
    SBI_TRY(sbi_frame_float_input(frame, "b", b, &right));
    if (c && out && c != *out) {
        SBI_TRY(sbi_frame_float_input(frame, "c", c, &addend));
    }
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, result.ndim, result.shape, &product));
    if (addend) {
        SBI_TRY(load_addend(frame, product, addend));
    }
    return run(frame, r, left, right, product, &result);
}

sb_status sbi_gemm(sb_context *context, sb_tensor **out, const sb_tensor *a, const sb_tensor *b,
                   const sb_tensor *c, float alpha, float beta) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    request r;
    start(&r, &frame, alpha, beta);
    return sbi_frame_end(&frame, gemm(&frame, out, a, b, c, &r));
}

sb_status sbi_frame_product(sbi_frame *frame, sb_tensor **out, const sb_tensor *a,
                            const sb_tensor *b, const sb_tensor *bias) {
    request r;
    start(&r, frame, 1, 0);
    if (bias) {
        SBI_TRY(sbi_frame_float_input(frame, "bias", bias, &r.args.bias));
    }
    return gemm(frame, out, a, b, NULL, &r);
}

sb_status sbi_frame_fast_product(sbi_frame *frame, sb_tensor **out, const sb_tensor *a,
                                 const sb_tensor *b) {
    request r;
    start(&r, frame, 1, 0);
    r.primitive = frame->call.backend->fast_matmul;
    return gemm(frame, out, a, b, NULL, &r);
}
