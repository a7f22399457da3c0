/* The dot product in blocks of 256, under NumPy's shape rules. */
#include <math.h>
#include <stdlib.h>

#include "matmul.h"

float oracle_fma(float a, float b, float c) {
    return fmaf(a, b, c);
}

float oracle_dot(const float *row, const float *column, int64_t column_step, int64_t depth) {
    float total = 0;
    for (int64_t block = 0; block < depth; block += 256) {
        float chain = 0;
        for (int64_t k = block; k < depth && k < block + 256; k++) {
            chain = oracle_fma(row[k], column[k * column_step], chain);
        }
        total = total + chain;
    }
    return oracle_canonical(total);
}

/* The size of an axis counted from the end, the last being 1. A missing axis has size 1. */
static int64_t size_from_end(const sb_tensor *tensor, int back) {
    const int axis = sb_tensor_ndim(tensor) - back;
    return axis >= 0 ? sb_tensor_shape(tensor)[axis] : 1;
}

int64_t oracle_matrix_of(const sb_tensor *operand, const oracle_product *p, int64_t index) {
    int64_t matrix = 0, step = 1;
    for (int axis = p->batch_axes - 1; axis >= 0; axis--) {
        const int64_t size = size_from_end(operand, p->batch_axes - axis + 2);
        matrix += size == 1 ? 0 : index % p->shape[axis] * step;
        step *= size;
        index /= p->shape[axis];
    }
    return matrix;
}

oracle_product oracle_product_of(const sb_tensor *a, const sb_tensor *b) {
    const int a_axes = sb_tensor_ndim(a), b_axes = sb_tensor_ndim(b);
    oracle_product p = {size_from_end(a, 2), size_from_end(a, 1),
                        b_axes > 1 ? size_from_end(b, 1) : 1};
    for (int back = a_axes > b_axes ? a_axes : b_axes; back > 2; back--) {
        p.shape[p.ndim++] = size_from_end(size_from_end(a, back) == 1 ? b : a, back);
    }
    p.batch_axes = p.ndim;
    if (a_axes > 1) {
        p.shape[p.ndim++] = p.m;
    }
    if (b_axes > 1) {
        p.shape[p.ndim++] = p.n;
    }
    return p;
}

bool oracle_matmul(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    (void)params;
    const sb_tensor *a = inputs[0], *b = inputs[1];
    const oracle_product p = oracle_product_of(a, b);
    const int64_t m = p.m, k = p.k, n = p.n;
    outputs[0] = oracle_array_new(SB_FLOAT32, p.ndim, p.shape);

    float *left = oracle_floats(a), *right = oracle_floats(b), *out = outputs[0].data;
    for (int64_t matrix = 0; matrix * m * n < outputs[0].count; matrix++) {
        const float *x = left + oracle_matrix_of(a, &p, matrix) * m * k;
        const float *y = right + oracle_matrix_of(b, &p, matrix) * k * n;
        for (int64_t i = 0; i < m; i++) {
            for (int64_t j = 0; j < n; j++) {
                *out++ = k > 0 ? oracle_dot(x + i * k, y + j, n, k) : 0;
            }
        }
    }
    free(left);
    free(right);
    return true;
}

bool oracle_gemm(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    const float alpha = (float)params[0], beta = inputs[2] ? (float)params[1] : 0;
    oracle_matmul(outputs, inputs, NULL);
    float *out = outputs[0].data;
    for (int64_t i = 0; i < outputs[0].count; i++) {
        float value = alpha * out[i];
        if (beta != 0) {
            const float addend = beta * (float)oracle_element(inputs[2], i);
            value = value + addend;
        }
        out[i] = oracle_canonical(value);
    }
    return true;
}
