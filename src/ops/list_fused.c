/* The list's entries for ops/fused.h, through which conformance cases and tests reach it. Each call
 * packs its weights anew. Images are (batch, height, width, channels). */
#include "ops/entry.h"
#include "ops/fused.h"
#include "ops/list_conv.h"
#include "ops/scope.h"
#include "samebits/shape.h"

enum {
    MOST_COLUMNS = 64
};

/* The epilogues, by number. x is the product with its bias. */
static sb_status choose_chain(sbi_epilogue *out, double number, const sb_tensor *bias,
                              const sb_tensor *u, const sb_tensor *v) {
    const sbi_operand x = {NULL, 0}, first = {NULL, 1}, second = {NULL, 2}, third = {NULL, 3};
    const sbi_epilogue chains[] = {
        {bias, 0},
        /* relu(x + u) */
        {bias, 2, {{SBI_MAP_add, 2, {x, {u}}}, {SBI_MAP_relu, 1, {first}}}},
        /* u + gelu_tanh(x) */
        {bias, 2, {{SBI_MAP_gelu_tanh, 1, {x}}, {SBI_MAP_add, 2, {{u}, first}}}},
        /* x * (erf(x / v) + u) */
        {bias,
         4,
         {{SBI_MAP_divide, 2, {x, {v}}},
          {SBI_MAP_erf, 1, {first}},
          {SBI_MAP_add, 2, {second, {u}}},
          {SBI_MAP_multiply, 2, {x, third}}}}};
    const int64_t index = sbi_param_int64(number);
    if (index < 0 || index >= (int64_t)SBI_COUNT(chains) || (index > 0 && !u) ||
        (index > 2 && !v)) {
        return SBI_FAIL(SB_ERROR_VALUE, "chain must be 0, or 1 or 2 with u, or 3 with u and v");
    }
    *out = chains[index];
    return SB_OK;
}

/* Packs b in four blocks, which meet at no panel's edge. */
static sb_status pack_in_blocks(sbi_scope *scope, sb_packed **out, const sb_tensor *b) {
    if (!b || b->view.ndim != 2) {
        return sb_pack(scope->context, out, b);
    }
    const int64_t k = b->view.shape[0], n = b->view.shape[1];
    const int64_t rows[3] = {0, k / 3, k}, columns[3] = {0, sbi_min(n, n / 2 | 1), n};
    SBI_TRY(sbi_packed_create(scope->context, out, b->view.dtype, k, n));
    for (int part = 0; part < 4; part++) {
        const int i = part / 2, j = 1 - part % 2;
        SBI_LET(scope, band, sb_slice, b, 0, rows[i], rows[i + 1], 1);
        SBI_LET(scope, block, sb_slice, band, 1, columns[j], columns[j + 1], 1);
        SBI_TRY(sbi_packed_write(scope->context, *out, rows[i], columns[j], block));
    }
    return SB_OK;
}

/* What a call has made, for its end to release. */
typedef struct held {
    sbi_scope scope;
    sb_packed *packed;
    sbi_filter *filter;
} held;

#define DEFINE_CALL(name)                                                                          \
    static sb_status call_##name(sb_context *context, sb_tensor **out, sbi_tensors in,             \
                                 const double *params) {                                           \
        held h = {{context}};                                                                      \
        const sb_status status = name(&h, out, in, params);                                        \
        sb_packed_destroy(h.packed);                                                               \
        sbi_filter_destroy(h.filter);                                                              \
        return sbi_scope_end(&h.scope, status);                                                    \
    }

static sb_status matmul_fused(held *h, sb_tensor **out, sbi_tensors in, const double *params) {
    sbi_epilogue epilogue;
    SBI_TRY(choose_chain(&epilogue, params[0], in[2], in[3], in[4]));
    SBI_TRY(pack_in_blocks(&h->scope, &h->packed, in[1]));
    return sbi_matmul_fused(h->scope.context, out, in[0], h->packed, &epilogue);
}

static sb_status packed_columns(held *h, sb_tensor **out, sbi_tensors in, const double *params) {
    (void)params;
    int64_t columns[MOST_COLUMNS];
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, h->scope.context));
    SBI_TRY(sbi_frame_end(&frame, sbi_frame_check(&frame, "columns", in[1])));
    const int64_t count = sb_tensor_count(in[1]);
    if (count > MOST_COLUMNS || in[1]->view.dtype != SB_INT64) {
        return SBI_FAIL(SB_ERROR_VALUE, "columns must be at most %d of int64", MOST_COLUMNS);
    }
    SBI_TRY(sb_tensor_read(h->scope.context, in[1], columns, (size_t)count * sizeof *columns));
    SBI_TRY(pack_in_blocks(&h->scope, &h->packed, in[0]));
    return sbi_packed_columns(h->scope.context, out, h->packed, columns, count);
}

static sb_status matmul_integer(held *h, sb_tensor **out, sbi_tensors in, const double *params) {
    if (params[0] == 0) {
        return sbi_matmul_integer(h->scope.context, out, in[0], in[2], in[1], in[3]);
    }
    SBI_TRY(sbi_pack_integer(h->scope.context, &h->packed, in[1], in[3]));
    return sbi_matmul_integer_packed(h->scope.context, out, in[0], in[2], h->packed);
}

/* A view with the channels second. What has not four axes stays as it is, and NULL too. */
static sb_status channels_first(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    if (x && x->view.ndim == 4) {
        return sb_permute(context, out, x, 4, (const int[]){0, 3, 1, 2});
    }
    *out = sb_tensor_retain((sb_tensor *)x);
    return SB_OK;
}

static sb_status deliver_image(sb_context *context, sb_tensor **out, const sb_tensor *y) {
    return *out ? SB_OK : sb_permute(context, out, y, 4, (const int[]){0, 2, 3, 1});
}

static sb_status conv2d_fused(held *h, sb_tensor **out, sbi_tensors in, const double *params) {
    SBI_LET(&h->scope, x, channels_first, in[0]);
    SBI_LET(&h->scope, u, channels_first, in[3]);
    SBI_LET(&h->scope, v, channels_first, in[4]);
    sb_tensor **y = sbi_scope_slot(&h->scope);
    SBI_TRY(channels_first(h->scope.context, y, *out));
    sbi_epilogue epilogue;
    SBI_TRY(choose_chain(&epilogue, params[9], in[2], u, v));
    SBI_TRY(sbi_filter_create(h->scope.context, &h->filter, in[1], SBI_CONV_OPTIONS(params)));
    SBI_TRY(sbi_conv_fused(h->scope.context, y, x, h->filter, &epilogue));
    return deliver_image(h->scope.context, out, *y);
}

static sb_status pool2d_channels_last(held *h, sb_tensor **out, sbi_tensors in,
                                      const double *params) {
    SBI_LET(&h->scope, x, channels_first, in[0]);
    sb_tensor **y = sbi_scope_slot(&h->scope);
    SBI_TRY(channels_first(h->scope.context, y, *out));
    SBI_TRY(sbi_pool_channels_last(h->scope.context, y, x,
                                   SBI_POOL_OPTIONS(params, params[11] != 0), params[12] != 0));
    return deliver_image(h->scope.context, out, *y);
}

DEFINE_CALL(matmul_fused)
DEFINE_CALL(packed_columns)
DEFINE_CALL(matmul_integer)
DEFINE_CALL(conv2d_fused)
DEFINE_CALL(pool2d_channels_last)

static const sbi_op operations[] = {
    {"matmul_fused", 1, {"a", "b", "bias", "u", "v"}, {"chain"}, call_matmul_fused},
    {"packed_columns", 1, {"b", "columns"}, {NULL}, call_packed_columns},
    {"matmul_integer", 1, {"a", "b", "a_zero", "b_zero"}, {"packed"}, call_matmul_integer},
    {"conv2d_fused",
     1,
     {"x", "weight", "bias", "u", "v"},
     {SBI_SLIDE_PARAMS, "groups", "chain"},
     call_conv2d_fused},
    {"pool2d_channels_last",
     1,
     {"x"},
     {SBI_WINDOW_PARAMS, "count_include_pad", "is_max"},
     call_pool2d_channels_last},
};

const sbi_op_family sbi_fused_ops = {operations, SBI_COUNT(operations)};
