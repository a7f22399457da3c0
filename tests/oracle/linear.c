/* linear, and the gradients of it and of matmul. */
#include <stdlib.h>

#include "oracle.h"

static int64_t size_from_end(const sb_tensor *tensor, int back) {
    return sb_tensor_ndim(tensor) >= back ? sb_tensor_shape(tensor)[sb_tensor_ndim(tensor) - back]
                                          : 1;
}

static int64_t rows_of(const sb_tensor *x) {
    int64_t rows = 1;
    for (int back = 2; back <= sb_tensor_ndim(x); back++) {
        rows *= size_from_end(x, back);
    }
    return rows;
}

typedef struct matrix {
    const float *data;
    int64_t row, column;
} matrix;

static void multiply(float *out, matrix a, matrix b, int64_t m, int64_t k, int64_t n) {
    float *row = oracle_allocate(k, sizeof *row);
    for (int64_t i = 0; i < m; i++) {
        for (int64_t p = 0; p < k; p++) {
            row[p] = a.data[i * a.row + p * a.column];
        }
        for (int64_t j = 0; j < n; j++) {
            out[i * n + j] = k > 0 ? oracle_dot(row, b.data + j * b.column, b.row, k) : 0;
        }
    }
    free(row);
}

static oracle_array array_like(const sb_tensor *tensor) {
    return oracle_array_new(SB_FLOAT32, sb_tensor_ndim(tensor), sb_tensor_shape(tensor));
}

bool oracle_linear(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)params;
    const int64_t k = size_from_end(in[1], 1), n = size_from_end(in[1], 2);
    oracle_array shape = array_like(in[0]);
    shape.shape[shape.ndim - 1] = n;
    *out = oracle_array_new(SB_FLOAT32, shape.ndim, shape.shape);
    float *x = oracle_floats(in[0]), *w = oracle_floats(in[1]), *y = out->data;
    multiply(y, (matrix){x, k, 1}, (matrix){w, 1, k}, rows_of(in[0]), k, n);
    for (int64_t i = 0; in[2] && i < out->count; i++) {
        y[i] = oracle_canonical(y[i] + (float)oracle_element(in[2], i % n));
    }
    free(shape.data);
    free(x);
    free(w);
    return true;
}

void oracle_linear_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                        const double *params) {
    (void)params;
    const int64_t m = rows_of(in[0]), k = size_from_end(in[1], 1), n = size_from_end(in[1], 2);
    float *x = oracle_floats(in[0]), *w = oracle_floats(in[1]);
    grads[0] = array_like(in[0]);
    grads[1] = array_like(in[1]);
    multiply(grads[0].data, (matrix){g, n, 1}, (matrix){w, k, 1}, m, n, k);
    multiply(grads[1].data, (matrix){g, 1, n}, (matrix){x, k, 1}, n, m, k);
    if (in[2]) {
        oracle_array terms = oracle_array_new(SB_FLOAT32, 2, (const int64_t[]){m, n});
        for (int64_t i = 0; i < terms.count; i++) {
            ((float *)terms.data)[i] = g[i];
        }
        grads[2] = oracle_sum_down(terms, in[2]);
    }
    free(x);
    free(w);
}

/* Where b has no batch axes, all of a's leading axes are rows of one product. */
void oracle_matmul_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                        const double *params) {
    (void)params;
    const int a_axes = sb_tensor_ndim(in[0]), b_axes = sb_tensor_ndim(in[1]);
    const int ndim = a_axes > b_axes ? a_axes : b_axes;
    const int64_t m = b_axes > 2 ? size_from_end(in[0], 2) : rows_of(in[0]);
    const int64_t k = size_from_end(in[0], 1), n = b_axes > 1 ? size_from_end(in[1], 1) : 1;
    oracle_array da, db;
    int64_t batches = 1, shape[SB_MAX_DIMS];
    if (b_axes > 2) {
        for (int back = 3; back <= ndim; back++) {
            shape[ndim - back] = size_from_end(in[size_from_end(in[0], back) == 1], back);
            batches *= shape[ndim - back];
        }
        shape[ndim - 2] = m;
        shape[ndim - 1] = k;
        da = oracle_array_new(SB_FLOAT32, ndim, shape);
        shape[ndim - 2] = k;
        shape[ndim - 1] = n;
        db = oracle_array_new(SB_FLOAT32, ndim, shape);
    } else {
        da = array_like(in[0]);
        db = array_like(in[1]);
    }
    float *a = oracle_floats(in[0]), *b = oracle_floats(in[1]);
    for (int64_t batch = 0; batch < batches && da.count > 0 && db.count > 0; batch++) {
        const float *x = a + oracle_broadcast(in[0], da.ndim, da.shape, batch * m * k);
        const float *y = b + oracle_broadcast(in[1], db.ndim, db.shape, batch * k * n);
        const float *own = g + batch * m * n;
        multiply((float *)da.data + batch * m * k, (matrix){own, n, 1}, (matrix){y, 1, n}, m, n, k);
        multiply((float *)db.data + batch * k * n, (matrix){x, 1, k}, (matrix){own, n, 1}, k, m, n);
    }
    grads[0] = oracle_sum_down(da, in[0]);
    grads[1] = oracle_sum_down(db, in[1]);
    free(a);
    free(b);
}
