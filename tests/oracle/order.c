/* sort, argsort and topk, from docs/numerics.md. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rows_along.h"

typedef struct element {
    long double value;
    int64_t index;
    int direction; /* 1 to ascend, -1 to descend */
} element;

static int compare(const void *left, const void *right) {
    const element *a = left, *b = right;
    const int order = isnan(a->value) || isnan(b->value)
                          ? !!isnan(a->value) - !!isnan(b->value)
                          : (a->value > b->value) - (a->value < b->value);
    return order != 0 ? order * a->direction : (a->index > b->index) - (a->index < b->index);
}

/* The results' indices; and for each result, its position in x's C order. */
typedef struct sorted {
    oracle_array indices;
    int64_t *sources;
    bool integers;
} sorted;

/* k is negative for all. */
static sorted sort(const sb_tensor *x, double k, double axis_param, double descending) {
    const int axis = oracle_axis(x, axis_param), ndim = sb_tensor_ndim(x);
    const oracle_rows rows = oracle_rows_of(x, 1u << axis);
    int64_t shape[SB_MAX_DIMS], inner = 1;
    memcpy(shape, sb_tensor_shape(x), (size_t)ndim * sizeof *shape);
    shape[axis] = k < 0 ? rows.n : (int64_t)k;
    for (int later = axis + 1; later < ndim; later++) {
        inner *= shape[later];
    }
    sorted s = {oracle_array_new(SB_INT64, ndim, shape), .integers = rows.integers};
    s.sources = oracle_allocate(s.indices.count, sizeof *s.sources);
    element *elements = oracle_allocate(rows.n, sizeof *elements);
    for (int64_t row = 0; row < rows.count; row++) {
        for (int64_t j = 0; j < rows.n; j++) {
            elements[j] = (element){rows.values[row * rows.n + j], j, descending != 0 ? -1 : 1};
        }
        qsort(elements, (size_t)rows.n, sizeof *elements, compare);
        for (int64_t j = 0; j < shape[axis]; j++) {
            const int64_t at = (row / inner * shape[axis] + j) * inner + row % inner;
            ((int64_t *)s.indices.data)[at] = elements[j].index;
            s.sources[at] = rows.positions[row * rows.n + elements[j].index];
        }
    }
    free(elements);
    oracle_rows_free(rows);
    return s;
}

/* A float32 is moved as bits, so that a NaN stays as it is. */
static bool deliver(oracle_array *out, const sb_tensor *x, sorted s) {
    out[0] = oracle_array_new(s.integers ? sb_tensor_dtype(x) : SB_FLOAT32, s.indices.ndim,
                              s.indices.shape);
    out[1] = s.indices;
    for (int64_t i = 0; i < out[0].count; i++) {
        if (sb_tensor_dtype(x) != SB_FLOAT32) {
            oracle_put(&out[0], i, oracle_element(x, s.sources[i]));
            continue;
        }
        const float *from = sb_tensor_data(x);
        for (int64_t axis = sb_tensor_ndim(x) - 1, rest = s.sources[i]; axis >= 0; axis--) {
            from += rest % sb_tensor_shape(x)[axis] * sb_tensor_strides(x)[axis];
            rest /= sb_tensor_shape(x)[axis];
        }
        memcpy((float *)out[0].data + i, from, sizeof *from);
    }
    free(s.sources);
    return true;
}

static void send_back(oracle_array *dx, const float *g, const sb_tensor *x, sorted s) {
    *dx = oracle_array_like(x, SB_FLOAT32);
    for (int64_t i = 0; i < s.indices.count; i++) {
        ((float *)dx->data)[s.sources[i]] = g[i];
    }
    free(s.indices.data);
    free(s.sources);
}

static bool run_sort(oracle_array *out, const sb_tensor *const *in, const double *params) {
    return deliver(out, in[0], sort(in[0], -1, params[0], params[1]));
}

static bool run_argsort(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const sorted s = sort(in[0], -1, params[0], params[1]);
    *out = s.indices;
    free(s.sources);
    return true;
}

static bool run_topk(oracle_array *out, const sb_tensor *const *in, const double *params) {
    return deliver(out, in[0], sort(in[0], params[0], params[1], params[2]));
}

static void rule_sort(oracle_array *grads, const float *g, const sb_tensor *const *in,
                      const double *params) {
    send_back(grads, g, in[0], sort(in[0], -1, params[0], params[1]));
}

static void rule_topk(oracle_array *grads, const float *g, const sb_tensor *const *in,
                      const double *params) {
    send_back(grads, g, in[0], sort(in[0], params[0], params[1], params[2]));
}

const oracle_entry oracle_order_entries[] = {
    {"sort", run_sort, rule_sort},
    {"argsort", run_argsort, NULL},
    {"topk", run_topk, rule_topk},
    {NULL, NULL, NULL},
};
