/* Resizing: every element of the result tries each tap in turn. */
#include <math.h>

#include "rows_along.h"

enum {
    AXIS,
    MODE,
    SIZE,
    SHIFT,
    NUMERATOR,
    DENOMINATOR,
    OFFSET,
    CUBIC,
    ANTIALIAS,
    EXCLUDE_OUTSIDE
};
enum {
    FLOOR,
    CEIL,
    HALF_DOWN,
    HALF_UP,
    LINEAR
};

static double position(const double *p, int64_t i) {
    return p[DENOMINATOR] == 0 ? p[OFFSET]
                               : ((double)i + p[SHIFT]) * p[NUMERATOR] / p[DENOMINATOR] + p[OFFSET];
}

static double width(const double *p) {
    return p[ANTIALIAS] != 0 && p[DENOMINATOR] != 0 ? fmax(1, p[NUMERATOR] / p[DENOMINATOR]) : 1;
}

/* Of tap k for element i, before the weights are scaled to a sum of 1. */
static double weight(const double *p, int64_t i, int64_t k, int64_t size) {
    const double at = position(p, i), below = floor(at), rest = at - below;
    if (p[MODE] < LINEAR) {
        const bool up[] = {[CEIL] = rest > 0, [HALF_DOWN] = rest > 0.5, [HALF_UP] = rest >= 0.5};
        return (double)k == below + up[(int)p[MODE]];
    }
    const double d = fabs((double)k - at) / width(p), a = p[CUBIC];
    if (d >= (p[MODE] == LINEAR ? 1 : 2) || (p[EXCLUDE_OUTSIDE] != 0 && (k < 0 || k >= size))) {
        return 0;
    }
    return p[MODE] == LINEAR ? 1 - d
           : d < 1           ? ((a + 2) * d - (a + 3)) * d * d + 1
                             : (((d - 5) * d + 8) * d - 4) * a;
}

/* Adds up the result y from x; or, given `g`, adds up x's gradient in y. */
static void sweep(oracle_array *y, const sb_tensor *x, const float *g, const double *p) {
    const int axis = oracle_axis(x, p[AXIS]);
    const int64_t size = sb_tensor_shape(x)[axis], count = (int64_t)p[SIZE],
                  reach = 2 * (int64_t)width(p) + 4;
    int64_t inner = 1;
    for (int i = axis + 1; i < y->ndim; i++) {
        inner *= y->shape[i];
    }
    for (int64_t to = 0; size > 0 && to < sb_tensor_count(x) / size * count; to++) {
        const int64_t i = to / inner % count, middle = (int64_t)position(p, i);
        double total = 0;
        for (int64_t k = middle - reach; k <= middle + reach; k++) {
            total += weight(p, i, k, size);
        }
        for (int64_t k = middle - reach; k <= middle + reach && total != 0; k++) {
            const double w = weight(p, i, k, size);
            const int64_t inside = k < 0 ? 0 : k >= size ? size - 1 : k;
            const int64_t from = (to / inner / count * size + inside) * inner + to % inner;
            if (w != 0 && !g && p[MODE] < LINEAR) {
                oracle_copy_element(y, to, x, from);
            } else if (w != 0) {
                float *sum = (float *)y->data + (g ? from : to);
                *sum = oracle_canonical(*sum + (float)(w / total) *
                                                   (g ? g[to] : (float)oracle_element(x, from)));
            }
        }
    }
}

static bool resize(oracle_array *out, const sb_tensor *const *in, const double *params) {
    int64_t shape[SB_MAX_DIMS];
    for (int i = 0; i < sb_tensor_ndim(in[0]); i++) {
        shape[i] = i == oracle_axis(in[0], params[AXIS]) ? (int64_t)params[SIZE]
                                                         : sb_tensor_shape(in[0])[i];
    }
    *out = oracle_array_new(params[MODE] < LINEAR ? sb_tensor_dtype(in[0]) : SB_FLOAT32,
                            sb_tensor_ndim(in[0]), shape);
    sweep(out, in[0], NULL, params);
    return true;
}

static void resize_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                        const double *params) {
    *grads = oracle_array_like(in[0], SB_FLOAT32);
    sweep(grads, in[0], g, params);
}

const oracle_entry oracle_resize_entries[] = {{"resize", resize, resize_rule}, {NULL, NULL, NULL}};
