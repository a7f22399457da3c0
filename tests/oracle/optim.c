/* The optimisers' rules and gradient clipping. */
#include <math.h>
#include <stdlib.h>

#include "oracle.h"

/* x as float32; or zeros, in like's shape, for NULL. */
static float *start(oracle_array *out, const sb_tensor *x, const sb_tensor *like) {
    *out = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(like), sb_tensor_shape(like));
    if (x) {
        free(out->data);
        out->data = oracle_floats(x);
    }
    return out->data;
}

/* The parameters start with lr, weight_decay and maximize. */
static float gradient(float g, float p, const double *params, bool decoupled) {
    g = params[2] != 0 ? -g : g;
    return !decoupled && (float)params[1] != 0 ? oracle_fma((float)params[1], p, g) : g;
}

static bool sgd_update(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const float lr = (float)params[0], momentum = (float)params[3];
    float *p = start(&out[0], in[0], in[0]),
          *b = start(&out[1], momentum != 0 ? in[2] : NULL, in[0]);
    float *grad = oracle_floats(in[1]);
    for (int64_t i = 0; i < out[0].count; i++) {
        float g = gradient(grad[i], p[i], params, false);
        if (momentum != 0) {
            b[i] = oracle_canonical(in[2] ? oracle_fma((float)(1 - params[4]), g, momentum * b[i])
                                          : g);
            g = params[5] != 0 ? oracle_fma(momentum, b[i], g) : b[i];
        }
        p[i] = oracle_canonical(oracle_fma(-lr, g, p[i]));
    }
    free(grad);
    return true;
}

static double correction(double beta, uint64_t t) {
    double c = 0;
    for (uint64_t bit = (uint64_t)1 << 63; bit; bit /= 2) {
        c = c * (2 - c);
        if (t & bit) {
            c = c + (1 - c) * (1 - beta);
        }
    }
    return c;
}

static bool adam_update(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const double lr = params[0], beta1 = params[3], beta2 = params[4];
    const bool decoupled = params[6] != 0;
    const float rate = (float)(lr / correction(beta1, (uint64_t)params[7]));
    const float unbias = (float)(1 / sqrt(correction(beta2, (uint64_t)params[7])));
    const float decay = (float)(lr * params[1]);
    float *p = start(&out[0], in[0], in[0]), *grad = oracle_floats(in[1]);
    float *m = start(&out[1], in[2], in[0]), *v = start(&out[2], in[3], in[0]);
    for (int64_t i = 0; i < out[0].count; i++) {
        const float g = gradient(grad[i], p[i], params, decoupled);
        m[i] = oracle_canonical((float)(1 - beta1) < 0.5f
                                    ? oracle_fma((float)(1 - beta1), g - m[i], m[i])
                                    : oracle_fma(-(float)beta1, g - m[i], g));
        v[i] = oracle_canonical(oracle_fma((float)(1 - beta2) * g, g, (float)beta2 * v[i]));
        float u = rate * (m[i] / oracle_fma(sqrtf(v[i]), unbias, (float)params[5]));
        if (decoupled && decay != 0) {
            u = oracle_fma(decay, p[i], u);
        }
        p[i] = oracle_canonical(p[i] - u);
    }
    free(grad);
    return true;
}

static bool clip_grad_norm(oracle_array *out, const sb_tensor *const *in, const double *params) {
    float sums[3];
    for (int k = 0; k < 3; k++) {
        const float *g = start(&out[1 + k], in[k], in[k]);
        float *squares = oracle_allocate(out[1 + k].count, sizeof *squares);
        for (int64_t i = 0; i < out[1 + k].count; i++) {
            squares[i] = g[i] * g[i];
        }
        sums[k] = oracle_sum(squares, out[1 + k].count);
        free(squares);
    }
    const float norm = sqrtf(oracle_sum(sums, 3)), d = norm + 1e-6f, max_norm = (float)params[0];
    out[0] = oracle_array_new(SB_FLOAT32, 0, NULL);
    *(float *)out[0].data = oracle_canonical(norm);
    for (int k = 1; k <= 3 && !(d <= max_norm); k++) {
        float *g = out[k].data;
        for (int64_t i = 0; i < out[k].count; i++) {
            g[i] = oracle_canonical(g[i] * (max_norm / d));
        }
    }
    return true;
}

static bool clip_grad_value(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const float limit = (float)params[0];
    float *g = start(out, in[0], in[0]);
    for (int64_t i = 0; i < out->count; i++) {
        g[i] = oracle_canonical(g[i] > limit ? limit : g[i] < -limit ? -limit : g[i]);
    }
    return true;
}

const oracle_entry oracle_optim_entries[] = {{"sgd_update", sgd_update, NULL},
                                             {"adam_update", adam_update, NULL},
                                             {"clip_grad_norm", clip_grad_norm, NULL},
                                             {"clip_grad_value", clip_grad_value, NULL},
                                             {NULL, NULL, NULL}};
