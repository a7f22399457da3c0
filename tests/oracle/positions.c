/* Ranges, triangles and nonzero. */
#include <math.h>

#include "rows_along.h"

static bool arange(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)in;
    const double start = params[1], step = params[3];
    const int64_t count = (int64_t)fmax(0, ceil((params[2] - start) / step));
    *out = oracle_array_new((sb_dtype)params[0], 1, &count);
    for (int64_t i = 0; i < count; i++) {
        oracle_put(out, i,
                   out->dtype == SB_INT64 ? start + (long double)i * step
                                          : oracle_fma((float)i, (float)step, (float)start));
    }
    return true;
}

static bool linspace(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)in;
    const float start = (float)params[0], stop = (float)params[1];
    const int64_t n = (int64_t)params[2];
    const float step = (stop - start) / (float)(n > 1 ? n - 1 : 1);
    *out = oracle_array_new(SB_FLOAT32, 1, &n);
    for (int64_t i = 0; i < n; i++) {
        oracle_put(out, i,
                   2 * i < n ? oracle_fma((float)i, step, start)
                             : oracle_fma((float)(i - (n - 1)), step, stop));
    }
    return true;
}

/* `side` is 1 for the upper triangle and -1 for the lower. */
static oracle_array triangle(const sb_tensor *x, double diagonal, int side) {
    oracle_array y = oracle_array_like(x, sb_tensor_dtype(x));
    for (int64_t i = 0; i < y.count; i++) {
        const int64_t n = y.shape[y.ndim - 1], above = i % n - i / n % y.shape[y.ndim - 2];
        if (side * ((double)above - diagonal) >= 0) {
            oracle_copy_element(&y, i, x, i);
        }
    }
    return y;
}

#define TRIANGLE(name, side)                                                                       \
    static bool name(oracle_array *out, const sb_tensor *const *in, const double *params) {        \
        *out = triangle(in[0], params[0], side);                                                   \
        return true;                                                                               \
    }                                                                                              \
    static void name##_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,       \
                            const double *params) {                                                \
        sb_tensor *grad = oracle_tensor(g, sb_tensor_ndim(in[0]), sb_tensor_shape(in[0]));         \
        *grads = triangle(grad, params[0], side);                                                  \
        sb_tensor_release(grad);                                                                   \
    }

TRIANGLE(triu, 1)
TRIANGLE(tril, -1)

static bool nonzero(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)params;
    int64_t shape[2] = {0, sb_tensor_ndim(in[0])};
    for (int64_t i = 0; i < sb_tensor_count(in[0]); i++) {
        shape[0] += oracle_element(in[0], i) != 0;
    }
    *out = oracle_array_new(SB_INT64, 2, shape);
    int64_t *row = out->data;
    for (int64_t i = 0; i < sb_tensor_count(in[0]); i++) {
        if (oracle_element(in[0], i) != 0) {
            for (int64_t axis = shape[1] - 1, rest = i; axis >= 0; axis--) {
                row[axis] = rest % sb_tensor_shape(in[0])[axis];
                rest /= sb_tensor_shape(in[0])[axis];
            }
            row += shape[1];
        }
    }
    return true;
}

const oracle_entry oracle_positions_entries[] = {
    {"arange", arange, NULL},  {"linspace", linspace, NULL}, {"triu", triu, triu_rule},
    {"tril", tril, tril_rule}, {"nonzero", nonzero, NULL},   {NULL, NULL, NULL},
};
