/* Rotary embedding, one pair at a time. */
#include <stdlib.h>

#include "attention.h"
#include "functions.h"

/* The position of x's row `index`, counted in C order. */
static int64_t position_of(const sb_tensor *x, const sb_tensor *positions, int64_t index) {
    const int64_t *shape = sb_tensor_shape(x);
    const int time = sb_tensor_ndim(x) - 2;
    if (!positions) {
        return index % shape[time];
    }
    const int last = sb_tensor_ndim(positions) - 1;
    int64_t at = 0, step = 1;
    for (int axis = time; axis >= 0; index /= shape[axis--]) {
        if (axis == time || axis < last) {
            const int64_t size = sb_tensor_shape(positions)[axis == time ? last : axis];
            at += size > 1 ? index % shape[axis] * step : 0;
            step *= size;
        }
    }
    return (int64_t)oracle_element(positions, at);
}

static oracle_array rotate(const float *from, const sb_tensor *const *inputs, const double *params,
                           bool inverse) {
    const sb_tensor *x = inputs[0];
    const oracle_array out = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(x), sb_tensor_shape(x));
    const int64_t dim = out.shape[out.ndim - 1];
    const int64_t pairs = (params[1] != 0 ? (int64_t)params[1] : dim) / 2;
    const float base = params[2] != 0 ? (float)params[2] : 10000;
    float *frequencies =
        inputs[2] ? oracle_floats(inputs[2]) : oracle_allocate(pairs, sizeof(float));
    for (int64_t i = 0; !inputs[2] && i < pairs; i++) {
        frequencies[i] = 1 / oracle_pow(base, (float)i / (float)pairs);
    }
    float *to = out.data;
    for (int64_t i = 0; i < out.count; i++) {
        to[i] = from[i];
    }
    for (int64_t start = 0; start < out.count; start += dim) {
        const uint64_t position =
            (uint64_t)position_of(x, inputs[1], start / dim) + (uint64_t)(int64_t)params[0];
        for (int64_t i = 0; i < pairs; i++) {
            const float angle = (float)(int64_t)position * frequencies[i];
            const float c = oracle_cos(angle), s = inverse ? -oracle_sin(angle) : oracle_sin(angle);
            const int64_t a = start + (params[3] != 0 ? 2 * i : i);
            const int64_t b = a + (params[3] != 0 ? 1 : pairs);
            to[a] = oracle_canonical(oracle_fma(from[a], c, -(from[b] * s)));
            to[b] = oracle_canonical(oracle_fma(from[b], c, from[a] * s));
        }
    }
    free(frequencies);
    return out;
}

bool oracle_rotary(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    float *x = oracle_floats(inputs[0]);
    const int64_t count = sb_tensor_count(inputs[0]);
    if (sb_tensor_dtype(inputs[0]) == SB_FLOAT32) { /* elements that don't turn keep their bits */
        sb_tensor_read(NULL, inputs[0], x, (size_t)count * sizeof *x);
    } else {
        for (int64_t i = 0; i < count; i++) {
            x[i] = oracle_canonical(x[i]);
        }
    }
    outputs[0] = rotate(x, inputs, params, false);
    free(x);
    return true;
}

void oracle_rotary_rule(oracle_array *grads, const float *grad, const sb_tensor *const *inputs,
                        const double *params) {
    grads[0] = rotate(grad, inputs, params, true);
}
