/* The layer, RMS and batch norms. */
#include <math.h>
#include <stdlib.h>

#include "oracle.h"

typedef enum method {
    LAYER,
    RMS,
    BATCH,
    RUNNING
} method;

/* x as [outer, features, inner]. A group is a row, x[i, :, 0], or a channel, x[:, c, :]. */
typedef struct norm {
    method method;
    int64_t outer, features, inner, groups, n;
    const sb_tensor *inputs[3]; /* x, weight and bias */
    float *x, *w, *b;
    float *mean, *squares, *r; /* for each group */
    float *h;                  /* for each element */
    float *terms;
} norm;

/* The position of element i of a channel, or of a group. */
static int64_t in_channel(const norm *p, int64_t c, int64_t i) {
    return (i / p->inner * p->features + c) * p->inner + i % p->inner;
}

static int64_t in_group(const norm *p, int64_t group, int64_t i) {
    return p->method >= BATCH ? in_channel(p, group, i) : group * p->n + i;
}

static int64_t feature_of(const norm *p, int64_t at) {
    return at / p->inner % p->features;
}

static float *floats_or(const sb_tensor *tensor, int64_t count, float otherwise) {
    float *x = tensor ? oracle_floats(tensor) : oracle_allocate(count, sizeof *x);
    for (int64_t i = 0; i < count && !tensor; i++) {
        x[i] = otherwise;
    }
    return x;
}

static void measure(norm *p, int64_t group) {
    for (int64_t i = 0; i < p->n; i++) {
        p->terms[i] = p->x[in_group(p, group, i)];
    }
    p->mean[group] = p->method == RMS ? 0 : oracle_sum(p->terms, p->n) / (float)p->n;
    for (int64_t i = 0; i < p->n; i++) {
        p->terms[i] = (p->terms[i] - p->mean[group]) * (p->terms[i] - p->mean[group]);
    }
    p->squares[group] = oracle_sum(p->terms, p->n);
}

static norm read_norm(method how, const sb_tensor *const *inputs, const double *params) {
    norm p = {how, 1, 1, 1, .inputs = {inputs[0], inputs[1], how == RMS ? NULL : inputs[2]}};
    const sb_tensor *model = p.inputs[1] ? p.inputs[1] : p.inputs[2];
    const int ndim = sb_tensor_ndim(inputs[0]);
    const int first = how >= BATCH     ? 1
                      : params[1] != 0 ? ndim - (int)params[1]
                                       : ndim - (model ? sb_tensor_ndim(model) : 1);
    for (int axis = 0; axis < ndim; axis++) {
        int64_t *size = axis < first ? &p.outer : how >= BATCH && axis > 1 ? &p.inner : &p.features;
        *size *= sb_tensor_shape(inputs[0])[axis];
    }
    p.groups = how >= BATCH ? p.features : p.outer;
    p.n = how >= BATCH ? p.outer * p.inner : p.features;
    p.x = oracle_floats(inputs[0]);
    p.w = floats_or(p.inputs[1], p.features, 1);
    p.b = floats_or(p.inputs[2], p.features, -0.0f);
    p.mean = floats_or(how == RUNNING ? inputs[3] : NULL, p.groups, 0);
    p.r = floats_or(how == RUNNING ? inputs[4] : NULL, p.groups, 0);
    p.squares = oracle_allocate(p.groups, sizeof(float));
    p.h = oracle_allocate(p.groups * p.n, sizeof(float));
    p.terms = oracle_allocate(p.n + p.groups, sizeof(float));
    for (int64_t group = 0; group < p.groups; group++) {
        if (how != RUNNING) {
            measure(&p, group);
        }
        const float variance = how == RUNNING ? p.r[group] : p.squares[group] / (float)p.n;
        p.r[group] = 1 / sqrtf(variance + (float)params[0]);
        for (int64_t i = 0; i < p.n; i++) {
            const int64_t at = in_group(&p, group, i);
            p.h[at] = (p.x[at] - p.mean[group]) * p.r[group];
        }
    }
    return p;
}

static void free_norm(norm p) {
    float *arrays[] = {p.x, p.w, p.b, p.mean, p.squares, p.r, p.h, p.terms};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        free(arrays[i]);
    }
}

static float *new_like(oracle_array *array, const sb_tensor *x) {
    *array = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(x), sb_tensor_shape(x));
    return array->data;
}

/* Frees p. */
static bool forward(oracle_array *out, norm p) {
    float *y = new_like(out, p.inputs[0]);
    for (int64_t at = 0; at < out->count; at++) {
        const int64_t c = feature_of(&p, at);
        y[at] = oracle_canonical(oracle_fma(p.h[at], p.w[c], p.b[c]));
    }
    free_norm(p);
    return true;
}

/* The sum over a channel of g * h, or of g. */
static float channel_sum(const norm *p, const float *g, int64_t c, bool times_h) {
    for (int64_t i = 0; i < p->outer * p->inner; i++) {
        const int64_t at = in_channel(p, c, i);
        p->terms[i] = times_h ? g[at] * p->h[at] : g[at];
    }
    return oracle_sum(p->terms, p->outer * p->inner);
}

static void row_gradient(const norm *p, const float *g, int64_t row, float *dx) {
    const int64_t start = row * p->n;
    for (int64_t i = 0; i < p->n; i++) {
        dx[start + i] = g[start + i] * p->w[i];
        p->terms[i] = dx[start + i] * p->h[start + i];
    }
    const float a = p->method == RMS ? 0 : oracle_sum(dx + start, p->n) / (float)p->n;
    const float b = oracle_sum(p->terms, p->n) / (float)p->n;
    for (int64_t at = start; at < start + p->n; at++) {
        dx[at] = oracle_canonical(oracle_fma(-p->h[at], b, dx[at] - a) * p->r[row]);
    }
}

static void channel_gradient(const norm *p, const float *g, int64_t c, float *dx) {
    const float a = channel_sum(p, g, c, false) / (float)p->n;
    const float b = channel_sum(p, g, c, true) / (float)p->n;
    for (int64_t i = 0; i < p->n; i++) {
        const int64_t at = in_channel(p, c, i);
        const float rest = p->method == RUNNING ? g[at] : oracle_fma(-p->h[at], b, g[at] - a);
        dx[at] = oracle_canonical(rest * (p->r[c] * p->w[c]));
    }
}

/* Frees p. */
static void backward(oracle_array *grads, const float *g, norm p) {
    float *dx = new_like(grads, p.inputs[0]);
    for (int64_t group = 0; group < p.groups; group++) {
        (p.method >= BATCH ? channel_gradient : row_gradient)(&p, g, group, dx);
    }
    for (int k = 1; k <= 2; k++) {
        float *sums = p.inputs[k] ? new_like(&grads[k], p.inputs[k]) : NULL;
        for (int64_t c = 0; sums && c < p.features; c++) {
            sums[c] = oracle_canonical(channel_sum(&p, g, c, k == 1));
        }
    }
    free_norm(p);
}

#define RULE(name, how)                                                                            \
    static void name##_rule(oracle_array *grads, const float *grad,                                \
                            const sb_tensor *const *inputs, const double *params) {                \
        backward(grads, grad, read_norm(how, inputs, params));                                     \
    }
#define NORM(name, how)                                                                            \
    static bool name(oracle_array *outputs, const sb_tensor *const *inputs,                        \
                     const double *params) {                                                       \
        return forward(outputs, read_norm(how, inputs, params));                                   \
    }                                                                                              \
    RULE(name, how)
NORM(layer_norm, LAYER)
NORM(rms_norm, RMS)
NORM(batch_norm, params[2] != 0 ? BATCH : RUNNING)
RULE(batch_norm_update, BATCH)

static bool batch_norm_update(oracle_array *outputs, const sb_tensor *const *inputs,
                              const double *params) {
    const norm p = read_norm(BATCH, inputs, params);
    const float momentum = (float)params[1];
    for (int k = 0; k < 2; k++) {
        float *old = oracle_floats(inputs[3 + k]), *next = new_like(&outputs[1 + k], inputs[3 + k]);
        for (int64_t c = 0; c < p.features; c++) {
            const float now = k == 0 ? p.mean[c] : p.squares[c] / (float)(p.n - 1);
            next[c] =
                p.n == 0 ? old[c] : oracle_canonical((1 - momentum) * old[c] + momentum * now);
        }
        free(old);
    }
    return forward(outputs, p);
}

const oracle_entry oracle_norm_entries[] = {
    {"layer_norm", layer_norm, layer_norm_rule},
    {"rms_norm", rms_norm, rms_norm_rule},
    {"batch_norm", batch_norm, batch_norm_rule},
    {"batch_norm_update", batch_norm_update, batch_norm_update_rule},
    {NULL, NULL, NULL},
};
