/* Softmax, log-softmax, logsumexp and cross-entropy. */
#include <math.h>
#include <stdlib.h>

#include "functions.h"
#include "oracle.h"
#include "samebits/reduce.h"

/* A tensor's rows: element i of row r is x[at[r * n + i]]. */
typedef struct rows {
    int64_t count, n, *at;
    float *x, *terms;
    int ndim; /* of a result with an element for each row */
    int64_t shape[SB_MAX_DIMS];
} rows;

/* `reduced` has a bit for each axis that lies along the rows. */
static rows read_rows(const sb_tensor *x, unsigned reduced, bool keepdims) {
    const int ndim = sb_tensor_ndim(x);
    const int64_t *shape = sb_tensor_shape(x);
    rows r = {1, 1, oracle_allocate(sb_tensor_count(x), sizeof(int64_t)), oracle_floats(x)};
    bool along[SB_MAX_DIMS] = {false};
    for (int axis = 0; axis < ndim; axis++) {
        along[axis] = reduced >> axis & 1;
        *(along[axis] ? &r.n : &r.count) *= shape[axis];
        if (keepdims || !along[axis]) {
            r.shape[r.ndim++] = along[axis] ? 1 : shape[axis];
        }
    }
    for (int64_t position = 0; position < r.count * r.n; position++) {
        int64_t place = 0, rest = position, steps[2] = {r.n, 1};
        for (int axis = ndim - 1; axis >= 0; rest /= shape[axis--]) {
            place += rest % shape[axis] * steps[along[axis]];
            steps[along[axis]] *= shape[axis];
        }
        r.at[place] = position;
    }
    r.terms = oracle_allocate(r.n, sizeof(float));
    return r;
}

static void free_rows(rows r) {
    free(r.at);
    free(r.x);
    free(r.terms);
}

static unsigned axis_bit(const sb_tensor *x, double axis) {
    return sb_tensor_ndim(x) == 0 ? 0 : 1u << (int)(axis < 0 ? axis + sb_tensor_ndim(x) : axis);
}

static float *new_like(oracle_array *array, const sb_tensor *x) {
    *array = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(x), sb_tensor_shape(x));
    return array->data;
}

typedef struct statistics {
    float m, s;
} statistics;

static statistics measure(const rows *r, const int64_t *at) {
    float m = -INFINITY;
    for (int64_t i = 0; i < r->n; i++) {
        const float x = r->x[at[i]];
        m = isnan(x) || x > m || (x == m && !signbit(x)) ? x : m;
    }
    for (int64_t i = 0; i < r->n; i++) {
        r->terms[i] = oracle_exp(r->x[at[i]] - m);
    }
    return (statistics){m, oracle_sum(r->terms, r->n)};
}

/* The result if `grad` is NULL, or else the gradient. */
static void along_axis(oracle_array *array, const float *grad, const sb_tensor *x, double axis,
                       bool logs) {
    const rows r = read_rows(x, axis_bit(x, axis), false);
    float *y = new_like(array, x);
    for (const int64_t *at = r.at; at < r.at + r.count * r.n; at += r.n) {
        const statistics row = measure(&r, at);
        const float log_s = oracle_log(row.s);
        for (int64_t i = 0; i < r.n; i++) {
            y[at[i]] = oracle_canonical(logs ? (r.x[at[i]] - row.m) - log_s : r.terms[i] / row.s);
        }
        if (!grad) {
            continue;
        }
        for (int64_t i = 0; i < r.n; i++) {
            r.terms[i] = logs ? grad[at[i]] : grad[at[i]] * y[at[i]];
        }
        const float total = oracle_sum(r.terms, r.n);
        for (int64_t i = 0; i < r.n; i++) {
            const float g = grad[at[i]];
            y[at[i]] = oracle_canonical(logs ? oracle_fma(-oracle_exp(y[at[i]]), total, g)
                                             : y[at[i]] * (g - total));
        }
    }
    free_rows(r);
}

static bool softmax(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    along_axis(outputs, NULL, inputs[0], params[0], false);
    return true;
}

static void softmax_rule(oracle_array *grads, const float *grad, const sb_tensor *const *inputs,
                         const double *params) {
    along_axis(grads, grad, inputs[0], params[0], false);
}

static bool log_softmax(oracle_array *outputs, const sb_tensor *const *inputs,
                        const double *params) {
    along_axis(outputs, NULL, inputs[0], params[0], true);
    return true;
}

static void log_softmax_rule(oracle_array *grads, const float *grad, const sb_tensor *const *inputs,
                             const double *params) {
    along_axis(grads, grad, inputs[0], params[0], true);
}

/* From keepdims, all, and a count of axes. */
static rows reduced_rows(const sb_tensor *x, const double *params) {
    unsigned reduced = params[1] != 0 ? ~0u : 0;
    for (int i = 0; i < (int)params[2]; i++) {
        reduced |= axis_bit(x, params[3 + i]);
    }
    return read_rows(x, reduced, params[0] != 0);
}

static bool logsumexp(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    const rows r = reduced_rows(inputs[0], params);
    outputs[0] = oracle_array_new(SB_FLOAT32, r.ndim, r.shape);
    float *y = outputs[0].data;
    for (int64_t i = 0; i < r.count; i++) {
        const statistics row = measure(&r, r.at + i * r.n);
        y[i] = isinf(row.m) ? row.m : oracle_canonical(row.m + oracle_log(row.s));
    }
    free_rows(r);
    return true;
}

static void logsumexp_rule(oracle_array *grads, const float *grad, const sb_tensor *const *inputs,
                           const double *params) {
    const rows r = reduced_rows(inputs[0], params);
    float *dx = new_like(grads, inputs[0]);
    for (int64_t i = 0; i < r.count; i++) {
        const int64_t *at = r.at + i * r.n;
        const statistics row = measure(&r, at);
        for (int64_t j = 0; j < r.n; j++) {
            dx[at[j]] = oracle_canonical(r.terms[j] * (grad[i] / row.s));
        }
    }
    free_rows(r);
}

typedef struct entropy {
    rows rows;
    sb_reduction reduction;
    bool valid, smoothed;
    int64_t *targets; /* -1 where ignored */
    float *w, kept, spread, total_weight, divisor;
} entropy;

static entropy read_entropy(const sb_tensor *const *inputs, const double *params) {
    const float smoothing = (float)params[2];
    entropy e = {read_rows(inputs[0], axis_bit(inputs[0], -1), false), (sb_reduction)(int)params[0],
                 true, smoothing > 0};
    const int64_t count = e.rows.count, n = e.rows.n;
    e.w = inputs[2] ? oracle_floats(inputs[2]) : oracle_allocate(n, sizeof(float));
    for (int64_t c = 0; c < n && !inputs[2]; c++) {
        e.w[c] = 1;
    }
    e.kept = 1 - smoothing;
    e.spread = smoothing / (float)n;
    e.total_weight = inputs[2] ? oracle_sum(e.w, n) : (float)n;
    e.targets = oracle_allocate(count, sizeof(int64_t));
    float *shares = oracle_allocate(count, sizeof(float));
    for (int64_t i = 0; i < count; i++) {
        const long double target = oracle_element(inputs[1], i);
        const bool is_class = target != params[1] && target >= 0 && target < (long double)n;
        e.valid &= is_class || target == params[1];
        e.targets[i] = is_class ? (int64_t)target : -1;
        shares[i] = is_class ? e.w[e.targets[i]] : 0;
    }
    e.divisor = oracle_sum(shares, count);
    free(shares);
    return e;
}

static void free_entropy(entropy e) {
    free_rows(e.rows);
    free(e.targets);
    free(e.w);
}

static float row_loss(const entropy *e, int64_t i) {
    const rows *r = &e->rows;
    const statistics row = measure(r, r->at + i * r->n);
    const float *x = r->x + i * r->n, log_s = oracle_log(row.s);
    const int64_t t = e->targets[i];
    const float loss = (e->kept * e->w[t]) * (log_s - (x[t] - row.m));
    for (int64_t c = 0; c < r->n; c++) {
        r->terms[c] = (log_s - (x[c] - row.m)) * e->w[c];
    }
    return oracle_canonical(e->smoothed ? loss + e->spread * oracle_sum(r->terms, r->n) : loss);
}

static bool cross_entropy(oracle_array *outputs, const sb_tensor *const *inputs,
                          const double *params) {
    const entropy e = read_entropy(inputs, params);
    const bool each = e.reduction == SB_REDUCTION_NONE;
    outputs[0] = oracle_array_new(SB_FLOAT32, each ? e.rows.ndim : 0, e.rows.shape);
    float *y = outputs[0].data, *losses = oracle_allocate(e.rows.count, sizeof(float));
    for (int64_t i = 0; i < e.rows.count; i++) {
        (each ? y : losses)[i] = e.targets[i] < 0 ? 0 : row_loss(&e, i);
    }
    if (!each) {
        const float total = oracle_sum(losses, e.rows.count);
        y[0] = oracle_canonical(e.reduction == SB_REDUCTION_MEAN ? total / e.divisor : total);
    }
    free(losses);
    if (!e.valid) {
        free(outputs[0].data);
        outputs[0].data = NULL;
    }
    free_entropy(e);
    return e.valid;
}

static void row_gradient(const entropy *e, int64_t i, float g, float *dx) {
    const rows *r = &e->rows;
    const statistics row = measure(r, r->at + i * r->n);
    const float own = e->kept * e->w[e->targets[i]];
    const float all = e->smoothed ? own + e->spread * e->total_weight : own;
    for (int64_t c = 0; c < r->n; c++) {
        float value = r->terms[c] * ((g * all) / row.s);
        value = e->smoothed ? value - (g * e->spread) * e->w[c] : value;
        dx[c] = oracle_canonical(c == e->targets[i] ? value - g * own : value);
    }
}

static void cross_entropy_rule(oracle_array *grads, const float *grad,
                               const sb_tensor *const *inputs, const double *params) {
    const entropy e = read_entropy(inputs, params);
    float *dx = new_like(grads, inputs[0]);
    for (int64_t i = 0; i < e.rows.count; i++) {
        const float g = e.reduction == SB_REDUCTION_NONE  ? grad[i]
                        : e.reduction == SB_REDUCTION_SUM ? grad[0]
                                                          : grad[0] / e.divisor;
        if (e.targets[i] >= 0) {
            row_gradient(&e, i, g, dx + i * e.rows.n);
        }
    }
    free_entropy(e);
}

const oracle_entry oracle_softmax_entries[] = {
    {"softmax", softmax, softmax_rule},
    {"log_softmax", log_softmax, log_softmax_rule},
    {"logsumexp", logsumexp, logsumexp_rule},
    {"cross_entropy", cross_entropy, cross_entropy_rule},
    {NULL, NULL, NULL},
};
