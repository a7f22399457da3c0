/* Transposed convolution and group norm, which are defined by other operations. */
#include <stdlib.h>
#include <string.h>

#include "rows_along.h"

/* (channels, 1, ...), which broadcasts to x's shape. It holds `absent` if there is no parameter. */
static sb_tensor *by_channel(const sb_tensor *given, int ndim, float absent) {
    if (!given) {
        return oracle_tensor(&absent, 0, NULL);
    }
    int64_t shape[SB_MAX_DIMS];
    for (int axis = 0; axis < ndim - 1; axis++) {
        shape[axis] = axis == 0 ? sb_tensor_count(given) : 1;
    }
    float *values = oracle_floats(given);
    sb_tensor *column = oracle_tensor(values, ndim - 1, shape);
    free(values);
    return column;
}

static oracle_array reshaped(oracle_array array, const sb_tensor *like) {
    array.ndim = sb_tensor_ndim(like);
    memcpy(array.shape, sb_tensor_shape(like), (size_t)array.ndim * sizeof *array.shape);
    return array;
}

static oracle_array transposed_result(const sb_tensor *const *in, const double *params) {
    const int64_t *x = sb_tensor_shape(in[0]), *weight = sb_tensor_shape(in[1]);
    int64_t shape[4] = {x[0], weight[1] * (int64_t)params[8]};
    for (int i = 0; i < sb_tensor_ndim(in[0]) - 2; i++) {
        shape[2 + i] = (x[2 + i] - 1) * (int64_t)params[i] +
                       (weight[2 + i] - 1) * (int64_t)params[2 + i] + 1 - (int64_t)params[4 + i] -
                       (int64_t)params[6 + i];
    }
    return oracle_array_new(SB_FLOAT32, sb_tensor_ndim(in[0]), shape);
}

/* One of the two gradients of the convolution of `image`, whose result's gradient is our x. */
static oracle_array convolve_back(const sb_tensor *image, const sb_tensor *const *in,
                                  const double *params, int which) {
    oracle_array grads[3] = {0};
    float *x = oracle_floats(in[0]);
    oracle_find_rule("conv2d")(grads, x, (const sb_tensor *const[]){image, in[1], NULL}, params);
    free(x);
    free(grads[1 - which].data);
    return grads[which];
}

static bool conv_transpose(oracle_array *out, const sb_tensor *const *in, const double *params) {
    sb_tensor *image = oracle_wrap(transposed_result(in, params));
    *out = convolve_back(image, in, params, 0);
    sb_tensor_release(image);
    const int64_t width = out->ndim == 4 ? out->shape[3] : 1, plane = out->shape[2] * width;
    for (int64_t i = 0; i < out->count; i++) {
        const int64_t row = i % plane / width;
        const bool added =
            (double)row < -params[4] || (out->ndim == 4 && (double)(i % width) < -params[5]);
        const float y = added ? 0 : ((const float *)out->data)[i];
        oracle_put(out, i, in[2] ? y + (float)oracle_element(in[2], i / plane % out->shape[1]) : y);
    }
    return true;
}

static void conv_transpose_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                                const double *params) {
    const oracle_array y = transposed_result(in, params);
    memcpy(y.data, g, (size_t)y.count * sizeof *g);
    sb_tensor *image = oracle_tensor(g, y.ndim, y.shape), *column = by_channel(in[2], y.ndim, 0);
    oracle_find("conv2d")(grads, (const sb_tensor *const[]){image, in[1], NULL}, params);
    grads[1] = convolve_back(image, in, params, 1);
    if (in[2]) {
        grads[2] = reshaped(oracle_sum_down(y, column), in[2]);
    } else {
        free(y.data);
    }
    sb_tensor_release(image);
    sb_tensor_release(column);
}

/* The layer norm's inputs, and then those of add_scaled. */
typedef struct group_norm {
    sb_tensor *rows[3], *terms[3];
    double params[2];
} group_norm;

static group_norm standardise(const sb_tensor *const *in, const double *params) {
    const int ndim = sb_tensor_ndim(in[0]);
    int64_t shape[3] = {sb_tensor_shape(in[0])[0], (int64_t)params[0], 1};
    for (int axis = 1; axis < ndim; axis++) {
        shape[2] *= sb_tensor_shape(in[0])[axis];
    }
    shape[2] /= shape[1];
    float *x = oracle_floats(in[0]);
    group_norm n = {{oracle_tensor(x, 3, shape)},
                    {by_channel(in[2], ndim, -0.0F), NULL, by_channel(in[1], ndim, 1)},
                    {params[1], 1}};
    free(x);
    oracle_array h;
    oracle_find("layer_norm")(&h, (const sb_tensor *const *)n.rows, n.params);
    n.terms[1] = oracle_wrap(reshaped(h, in[0]));
    return n;
}

static void release(const group_norm *n) {
    for (int i = 0; i < 3; i++) {
        sb_tensor_release(n->rows[i]);
        sb_tensor_release(n->terms[i]);
    }
}

static bool run_group_norm(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const group_norm n = standardise(in, params);
    oracle_find("add_scaled")(out, (const sb_tensor *const *)n.terms, NULL);
    release(&n);
    return true;
}

static void group_norm_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                            const double *params) {
    const group_norm n = standardise(in, params);
    oracle_array outer[3], inner[3] = {0};
    oracle_find_rule("add_scaled")(outer, g, (const sb_tensor *const *)n.terms, NULL);
    oracle_find_rule("layer_norm")(inner, outer[1].data, (const sb_tensor *const *)n.rows,
                                   n.params);
    grads[0] = reshaped(inner[0], in[0]);
    free(outer[1].data);
    for (int i = 1; i < 3; i++) {
        if (in[i]) {
            grads[i] = reshaped(outer[i == 1 ? 2 : 0], in[i]);
        } else {
            free(outer[i == 1 ? 2 : 0].data);
        }
    }
    release(&n);
}

const oracle_entry oracle_composed_entries[] = {
    {"conv_transpose", conv_transpose, conv_transpose_rule},
    {"group_norm", run_group_norm, group_norm_rule},
    {NULL, NULL, NULL},
};
