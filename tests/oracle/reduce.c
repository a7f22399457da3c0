/* Reductions, cumsum and the mean squared error, from docs/numerics.md. */
#include <math.h>
#include <stdlib.h>

#include "rows_along.h"
#include "samebits/reduce.h"

oracle_rows oracle_rows_over(const sb_tensor *x, const double *params, oracle_array *result) {
    const int ndim = sb_tensor_ndim(x);
    unsigned axes = params[1] != 0 ? (1u << ndim) - 1 : 0;
    for (int i = 0; params[1] == 0 && i < (int)params[2]; i++) {
        axes |= 1u << ((int)params[3 + i] + ndim) % ndim;
    }
    result->ndim = 0;
    for (int axis = 0; axis < ndim; axis++) {
        if (!(axes >> axis & 1) || params[0] != 0) {
            result->shape[result->ndim++] = axes >> axis & 1 ? 1 : sb_tensor_shape(x)[axis];
        }
    }
    return oracle_rows_of(x, axes);
}

static float mean_of(const float *x, int64_t n) {
    return oracle_sum(x, n) / (float)n;
}

static float divisor_of(int64_t n, float correction) {
    const float freedom = (float)n - correction;
    return freedom > 0 ? freedom : 0;
}

static float variance_of(const float *x, int64_t n, float correction) {
    const float mean = mean_of(x, n);
    float *squares = oracle_allocate(n, sizeof *squares);
    for (int64_t j = 0; j < n; j++) {
        squares[j] = (x[j] - mean) * (x[j] - mean);
    }
    const float variance = oracle_sum(squares, n) / divisor_of(n, correction);
    free(squares);
    return variance;
}

/* The first place of the extreme. `sign` is 1 for the greatest and -1 for the least. */
static int64_t find_extreme(const long double *x, int64_t n, int sign, bool zeros_differ) {
    int64_t best = 0;
    for (int64_t j = 1; j < n && !isnan(x[best]); j++) {
        const bool better_zero = zeros_differ && x[j] == x[best] && !signbit(sign * x[j]);
        best = isnan(x[j]) || sign * x[j] > sign * x[best] || better_zero ? j : best;
    }
    return best;
}

static uint64_t integer_bits(long double x) {
    return x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
}

typedef enum kind {
    SUM,
    MEAN,
    MAX,
    MIN,
    ARGMAX,
    ARGMIN,
    ANY,
    ALL,
    VAR,
    STD
} kind;

static long double reduce_row(kind op, oracle_rows rows, int64_t row, float correction) {
    const int64_t n = rows.n;
    const long double *x = rows.values + row * n;
    const float *floats = rows.floats + row * n;
    uint64_t total = 0;
    for (int64_t j = 0; j < n && op == SUM && rows.integers; j++) {
        total += integer_bits(x[j]);
    }
    for (int64_t j = 0; j < n && (op == ANY || op == ALL); j++) {
        total += oracle_element(rows.tensor, rows.positions[row * n + j]) != 0;
    }
    switch (op) {
    case SUM: return rows.integers ? (long double)(int64_t)total : oracle_sum(floats, n);
    case MEAN: return mean_of(floats, n);
    case MAX: return x[find_extreme(x, n, 1, true)];
    case MIN: return x[find_extreme(x, n, -1, true)];
    case ARGMAX: return (long double)find_extreme(x, n, 1, false);
    case ARGMIN: return (long double)find_extreme(x, n, -1, false);
    case ANY: return total > 0;
    case ALL: return total == (uint64_t)n;
    case VAR: return variance_of(floats, n, correction);
    case STD: return sqrtf(variance_of(floats, n, correction));
    }
    abort();
}

static sb_dtype result_type(kind op, oracle_rows rows) {
    switch (op) {
    case SUM: return rows.integers ? SB_INT64 : SB_FLOAT32;
    case MAX:
    case MIN: return rows.integers ? sb_tensor_dtype(rows.tensor) : SB_FLOAT32;
    case ARGMAX:
    case ARGMIN: return SB_INT64;
    case ANY:
    case ALL: return SB_BOOL;
    default: return SB_FLOAT32;
    }
}

static bool reduce(kind op, oracle_array *out, const sb_tensor *x, const double *params) {
    const float correction = op >= VAR ? (float)*params++ : 0;
    oracle_array like;
    const oracle_rows rows = oracle_rows_over(x, params, &like);
    *out = oracle_array_new(result_type(op, rows), like.ndim, like.shape);
    const bool valid = rows.n > 0 || op < MAX || op > ARGMIN;
    for (int64_t row = 0; row < rows.count && valid; row++) {
        oracle_put(out, row, reduce_row(op, rows, row, correction));
    }
    oracle_rows_free(rows);
    return valid;
}

static void row_gradient(kind op, float *dx, oracle_rows rows, int64_t row, float g,
                         float correction) {
    const int64_t n = rows.n;
    const float *x = rows.floats + row * n, y = (float)reduce_row(op, rows, row, correction);
    const float mean = mean_of(x, n), slope = op == VAR ? g + g : y == 0 ? 0 : g / y;
    int64_t ties = 0;
    for (int64_t j = 0; j < n; j++) {
        ties += x[j] == y;
    }
    for (int64_t j = 0; j < n; j++) {
        const float d = op == SUM    ? g
                        : op == MEAN ? g / (float)n
                        : op < VAR   ? g / (float)ties * (float)(x[j] == y)
                                     : (x[j] - mean) * (slope / divisor_of(n, correction));
        dx[rows.positions[row * n + j]] = oracle_canonical(d);
    }
}

static void reduce_rule(kind op, oracle_array *dx, const float *g, const sb_tensor *x,
                        const double *params) {
    const float correction = op >= VAR ? (float)*params++ : 0;
    oracle_array like;
    const oracle_rows rows = oracle_rows_over(x, params, &like);
    *dx = oracle_array_like(x, SB_FLOAT32);
    for (int64_t row = 0; row < rows.count; row++) {
        row_gradient(op, dx->data, rows, row, g[row], correction);
    }
    oracle_rows_free(rows);
}

#define FORWARD(name, op)                                                                          \
    static bool run_##name(oracle_array *out, const sb_tensor *const *in, const double *params) {  \
        return reduce(op, out, in[0], params);                                                     \
    }
#define BOTH(name, op)                                                                             \
    FORWARD(name, op)                                                                              \
    static void rule_##name(oracle_array *grads, const float *g, const sb_tensor *const *in,       \
                            const double *params) {                                                \
        reduce_rule(op, grads, g, in[0], params);                                                  \
    }

BOTH(sum, SUM)
BOTH(mean, MEAN)
BOTH(max, MAX)
BOTH(min, MIN)
BOTH(var, VAR)
BOTH(std, STD)
FORWARD(argmax, ARGMAX)
FORWARD(argmin, ARGMIN)
FORWARD(any, ANY)
FORWARD(all, ALL)

void oracle_compensated(float *out, const float *x, oracle_rows rows, bool backwards) {
    for (int64_t row = 0; row < rows.count; row++) {
        float s = 0, e = 0;
        for (int64_t j = 0; j < rows.n; j++) {
            const int64_t at = rows.positions[row * rows.n + (backwards ? rows.n - 1 - j : j)];
            const float t = s + x[at], b = t - s;
            e = e + ((s - (t - b)) + (x[at] - b));
            s = t;
            out[at] = oracle_canonical(isfinite(e) ? s + e : s);
        }
    }
}

static bool run_cumsum(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const oracle_rows rows = oracle_rows_of(in[0], 1u << oracle_axis(in[0], params[0]));
    *out = oracle_array_like(in[0], rows.integers ? SB_INT64 : SB_FLOAT32);
    if (rows.integers) {
        uint64_t total = 0;
        for (int64_t i = 0; i < out->count; i++) {
            total = (i % rows.n > 0 ? total : 0) + integer_bits(rows.values[i]);
            ((uint64_t *)out->data)[rows.positions[i]] = total;
        }
    } else {
        float *x = oracle_floats(in[0]);
        oracle_compensated(out->data, x, rows, false);
        free(x);
    }
    oracle_rows_free(rows);
    return true;
}

static void rule_cumsum(oracle_array *grads, const float *g, const sb_tensor *const *in,
                        const double *params) {
    const oracle_rows rows = oracle_rows_of(in[0], 1u << oracle_axis(in[0], params[0]));
    *grads = oracle_array_like(in[0], SB_FLOAT32);
    oracle_compensated(grads->data, g, rows, true);
    oracle_rows_free(rows);
}

static oracle_array differences(const sb_tensor *const *in) {
    const oracle_array d = oracle_array_like(in[0], SB_FLOAT32);
    for (int64_t i = 0; i < d.count; i++) {
        ((float *)d.data)[i] = (float)oracle_element(in[0], i) - (float)oracle_element(in[1], i);
    }
    return d;
}

static bool run_mse_loss(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const oracle_array terms = *out = differences(in);
    float *d = terms.data;
    for (int64_t i = 0; i < terms.count; i++) {
        d[i] = oracle_canonical(d[i] * d[i]);
    }
    if (params[0] != SB_REDUCTION_NONE) {
        *out = oracle_array_new(SB_FLOAT32, 0, NULL);
        oracle_put(out, 0, (params[0] == SB_REDUCTION_MEAN ? mean_of : oracle_sum)(d, terms.count));
        free(d);
    }
    return true;
}

static void rule_mse_loss(oracle_array *grads, const float *g, const sb_tensor *const *in,
                          const double *params) {
    grads[0] = differences(in);
    grads[1] = oracle_array_like(in[1], SB_FLOAT32);
    for (int64_t i = 0; i < grads[0].count; i++) {
        const float own = g[params[0] == SB_REDUCTION_NONE ? i : 0], twice = own + own;
        const float dx = ((float *)grads[0].data)[i] *
                         (params[0] == SB_REDUCTION_MEAN ? twice / (float)grads[0].count : twice);
        oracle_put(&grads[0], i, dx);
        oracle_put(&grads[1], i, -dx);
    }
}

const oracle_entry oracle_reduce_entries[] = {
    {"sum", run_sum, rule_sum},
    {"mean", run_mean, rule_mean},
    {"max", run_max, rule_max},
    {"min", run_min, rule_min},
    {"argmax", run_argmax, NULL},
    {"argmin", run_argmin, NULL},
    {"any", run_any, NULL},
    {"all", run_all, NULL},
    {"var", run_var, rule_var},
    {"std", run_std, rule_std},
    {"cumsum", run_cumsum, rule_cumsum},
    {"mse_loss", run_mse_loss, rule_mse_loss},
    {NULL, NULL, NULL},
};
