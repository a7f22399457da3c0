/* Fused operations, which are defined as the separate ones, and integer products. */
#include <stdlib.h>

#include "matmul.h"

/* The array as a tensor, which owns its memory. */
static sb_tensor *tensor_of(oracle_array x) {
    sb_tensor *tensor;
    if (sb_tensor_wrap(&tensor, x.dtype, x.ndim, x.shape, NULL, x.data, free, x.data) != SB_OK) {
        abort();
    }
    return tensor;
}

/* Frees `spent`, if given. */
static sb_tensor *apply(const char *name, const sb_tensor *a, const sb_tensor *b,
                        sb_tensor *spent) {
    oracle_array result;
    oracle_find(name)(&result, (const sb_tensor *const[]){a, b}, (const double[]){0});
    sb_tensor_release(spent);
    return tensor_of(result);
}

/* Frees the tensor. */
static oracle_array array_of(sb_tensor *x) {
    oracle_array array = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(x), sb_tensor_shape(x));
    for (int64_t i = 0; i < array.count; i++) {
        oracle_copy_element(&array, i, x, i);
    }
    sb_tensor_release(x);
    return array;
}

static oracle_array run_chain(sb_tensor *x, double chain, const sb_tensor *u, const sb_tensor *v) {
    sb_tensor *y = x;
    if (chain == 1) {
        y = apply("add", x, u, x);
        y = apply("relu", y, NULL, y);
    } else if (chain == 2) {
        y = apply("gelu_tanh", x, NULL, x);
        y = apply("add", u, y, y);
    } else if (chain == 3) {
        y = apply("divide", x, v, NULL);
        y = apply("erf", y, NULL, y);
        y = apply("add", y, u, y);
        y = apply("multiply", x, y, y);
        sb_tensor_release(x);
    }
    return array_of(y);
}

static bool matmul_fused(oracle_array *outputs, const sb_tensor *const *in, const double *params) {
    sb_tensor *x = apply("matmul", in[0], in[1], NULL);
    outputs[0] = run_chain(in[2] ? apply("add", x, in[2], x) : x, params[0], in[3], in[4]);
    return true;
}

static bool packed_columns(oracle_array *outputs, const sb_tensor *const *in,
                           const double *params) {
    (void)params;
    const int64_t k = sb_tensor_shape(in[0])[0], n = sb_tensor_shape(in[0])[1];
    outputs[0] = oracle_array_new(SB_FLOAT32, 2, (const int64_t[]){sb_tensor_count(in[1]), k});
    for (int64_t i = 0; i < outputs[0].count; i++) {
        oracle_copy_element(outputs, i, in[0], i % k * n + (int64_t)oracle_element(in[1], i / k));
    }
    return true;
}

/* Element `index` of x less its zero point, modulo 2^64. */
static uint64_t centred(const sb_tensor *x, const sb_tensor *zero, int64_t index) {
    const int64_t at =
        zero ? oracle_broadcast(zero, sb_tensor_ndim(x), sb_tensor_shape(x), index) : 0;
    return (uint64_t)(int64_t)oracle_element(x, index) -
           (zero ? (uint64_t)(int64_t)oracle_element(zero, at) : 0);
}

static uint64_t *all_centred(const sb_tensor *x, const sb_tensor *zero) {
    uint64_t *values = oracle_allocate(sb_tensor_count(x), sizeof *values);
    for (int64_t i = 0; i < sb_tensor_count(x); i++) {
        values[i] = centred(x, zero, i);
    }
    return values;
}

static bool matmul_integer(oracle_array *outputs, const sb_tensor *const *in,
                           const double *params) {
    (void)params;
    const sb_tensor *a = in[0], *b = in[1];
    const bool wide = sb_tensor_dtype(a) == SB_INT64 || sb_tensor_dtype(b) == SB_INT64;
    const oracle_product p = oracle_product_of(a, b);
    outputs[0] = oracle_array_new(wide ? SB_INT64 : SB_INT32, p.ndim, p.shape);
    uint64_t *left = all_centred(a, in[2]), *right = all_centred(b, in[3]);
    for (int64_t at = 0; at < outputs[0].count; at++) {
        const int64_t matrix = at / (p.m * p.n), i = at / p.n % p.m, j = at % p.n;
        const int64_t row = (oracle_matrix_of(a, &p, matrix) * p.m + i) * p.k;
        const int64_t column = oracle_matrix_of(b, &p, matrix) * p.k * p.n + j;
        uint64_t sum = 0;
        for (int64_t k = 0; k < p.k; k++) {
            sum += left[row + k] * right[column + k * p.n];
        }
        oracle_store_integer(outputs, at, sum);
    }
    free(left);
    free(right);
    return true;
}

static sb_tensor *with_axes(const sb_tensor *x, const int axes[4]) {
    int64_t shape[4], strides[4];
    for (int i = 0; i < 4; i++) {
        shape[i] = sb_tensor_shape(x)[axes[i]];
        strides[i] = sb_tensor_strides(x)[axes[i]];
    }
    sb_tensor *view;
    if (sb_tensor_view(&view, x, 4, shape, strides, 0) != SB_OK) {
        abort();
    }
    return view;
}

/* An operation on images whose channels come last. */
static sb_tensor *on_images(const char *name, const sb_tensor *const *in, const double *params) {
    sb_tensor *x = with_axes(in[0], (const int[]){0, 3, 1, 2});
    oracle_array result;
    oracle_find(name)(&result, (const sb_tensor *const[]){x, in[1], in[2]}, params);
    sb_tensor *y = tensor_of(result), *turned = with_axes(y, (const int[]){0, 2, 3, 1});
    sb_tensor_release(x);
    sb_tensor_release(y);
    return turned;
}

static bool conv2d_fused(oracle_array *outputs, const sb_tensor *const *in, const double *params) {
    outputs[0] = run_chain(on_images("conv2d", in, params), params[9], in[3], in[4]);
    return true;
}

static bool pool2d(oracle_array *outputs, const sb_tensor *const *in, const double *params) {
    const sb_tensor *const x[3] = {in[0]};
    outputs[0] = array_of(on_images(params[12] != 0 ? "max_pool2d" : "avg_pool2d", x, params));
    return true;
}

const oracle_entry oracle_fused_entries[] = {
    {"matmul_fused", matmul_fused, NULL},     {"packed_columns", packed_columns, NULL},
    {"matmul_integer", matmul_integer, NULL}, {"conv2d_fused", conv2d_fused, NULL},
    {"pool2d_channels_last", pool2d, NULL},   {NULL, NULL, NULL}};
