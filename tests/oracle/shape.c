/* Operations that move elements: each says where an element of its result comes from. */
#include <stdlib.h>
#include <string.h>

#include "oracle.h"

typedef struct source {
    int input; /* -1 for zero */
    int64_t position;
} source;

/* Sets the result's type and shape if `at` is NULL; else gives the source of the element there. */
typedef source mover(oracle_array *result, const sb_tensor *const *in, const double *params,
                     const int64_t *at);

static source located(const sb_tensor *const *in, int input, const int64_t *at) {
    int64_t position = 0;
    for (int axis = 0; axis < sb_tensor_ndim(in[input]); axis++) {
        position = position * sb_tensor_shape(in[input])[axis] + at[axis];
    }
    return (source){input, position};
}

static int axis_of(const sb_tensor *x, double axis) {
    return (int)axis + (axis < 0 ? sb_tensor_ndim(x) : 0);
}

static source copy(oracle_array *r, const sb_tensor *const *in, const double *params,
                   const int64_t *at) {
    (void)r, (void)params;
    return at ? located(in, 0, at) : (source){0};
}

static source cast(oracle_array *r, const sb_tensor *const *in, const double *params,
                   const int64_t *at) {
    r->dtype = (sb_dtype)params[0];
    return copy(r, in, params, at);
}

static source reshape(oracle_array *r, const sb_tensor *const *in, const double *params,
                      const int64_t *at) {
    int64_t known = 1, position = 0;
    r->ndim = (int)params[0];
    for (int axis = 0; axis < r->ndim; axis++) {
        known *= llabs((int64_t)params[1 + axis]);
    }
    for (int axis = 0; axis < r->ndim; axis++) {
        r->shape[axis] =
            params[1 + axis] < 0 ? sb_tensor_count(in[0]) / known : (int64_t)params[1 + axis];
        position = at ? position * r->shape[axis] + at[axis] : 0;
    }
    return (source){0, position};
}

static source broadcast_to(oracle_array *r, const sb_tensor *const *in, const double *params,
                           const int64_t *at) {
    const int64_t index = reshape(r, in, params, at).position;
    return (source){0, at ? oracle_broadcast(in[0], r->ndim, r->shape, index) : 0};
}

static source permute(oracle_array *r, const sb_tensor *const *in, const double *params,
                      const int64_t *at) {
    int64_t own[SB_MAX_DIMS] = {0};
    for (int axis = 0; axis < r->ndim; axis++) {
        const int from = axis_of(in[0], params[1 + axis]);
        r->shape[axis] = sb_tensor_shape(in[0])[from];
        own[from] = at ? at[axis] : 0;
    }
    return located(in, 0, own);
}

static source transpose(oracle_array *r, const sb_tensor *const *in, const double *params,
                        const int64_t *at) {
    double axes[1 + SB_MAX_DIMS];
    for (int axis = 0; axis < SB_MAX_DIMS; axis++) {
        axes[1 + axis] = axis;
    }
    axes[1 + axis_of(in[0], params[0])] = params[1];
    axes[1 + axis_of(in[0], params[1])] = params[0];
    return permute(r, in, axes, at);
}

static source slice(oracle_array *r, const sb_tensor *const *in, const double *params,
                    const int64_t *at) {
    const int axis = axis_of(in[0], params[0]);
    const int64_t size = sb_tensor_shape(in[0])[axis], step = (int64_t)params[3];
    const double start = params[1] + (params[1] < 0 ? (double)size : 0),
                 stop = params[2] + (params[2] < 0 ? (double)size : 0);
    int64_t first = step > 0 ? 0 : size - 1, own[SB_MAX_DIMS] = {0};
    while (first >= 0 && first < size &&
           (step > 0 ? (double)first < start : (double)first > start)) {
        first += step > 0 ? 1 : -1;
    }
    r->shape[axis] = 0;
    for (int64_t i = first; i >= 0 && i < size && (step > 0 ? (double)i < stop : (double)i > stop);
         i += step) {
        r->shape[axis]++;
    }
    for (int i = 0; at && i < r->ndim; i++) {
        own[i] = i == axis ? first + at[i] * step : at[i];
    }
    return located(in, 0, own);
}

static source selection(oracle_array *r, const sb_tensor *const *in, const double *params,
                        const int64_t *at) {
    const int axis = axis_of(in[0], params[0]);
    const int64_t *shape = sb_tensor_shape(in[0]);
    int64_t own[SB_MAX_DIMS] = {0};
    own[axis] = (int64_t)params[1] + (params[1] < 0 ? shape[axis] : 0);
    r->ndim = sb_tensor_ndim(in[0]) - 1;
    for (int i = 0; i < r->ndim; i++) {
        r->shape[i] = shape[i + (i >= axis)];
        own[i + (i >= axis)] = at ? at[i] : 0;
    }
    return located(in, 0, own);
}

static source concat(oracle_array *r, const sb_tensor *const *in, const double *params,
                     const int64_t *at) {
    const int axis = axis_of(in[0], params[0]), count = in[2] ? 3 : 2;
    if (!at) {
        r->dtype = oracle_common_type(in, count);
        for (int i = 1; i < count; i++) {
            r->shape[axis] += sb_tensor_shape(in[i])[axis];
        }
        return (source){0};
    }
    int64_t own[SB_MAX_DIMS];
    memcpy(own, at, sizeof own);
    int input = 0;
    for (; own[axis] >= sb_tensor_shape(in[input])[axis]; input++) {
        own[axis] -= sb_tensor_shape(in[input])[axis];
    }
    return located(in, input, own);
}

static source pad(oracle_array *r, const sb_tensor *const *in, const double *params,
                  const int64_t *at) {
    int64_t own[SB_MAX_DIMS] = {0};
    bool inside = true;
    for (int axis = 0; axis < r->ndim; axis++) {
        const int64_t size = sb_tensor_shape(in[0])[axis], before = (int64_t)params[1 + 2 * axis];
        r->shape[axis] = before + size + (int64_t)params[2 + 2 * axis];
        own[axis] = at ? at[axis] - before : 0;
        inside &= own[axis] >= 0 && own[axis] < size;
    }
    return inside ? located(in, 0, own) : (source){in[1] ? 1 : -1, 0};
}

static oracle_array describe(mover *move, const sb_tensor *const *in, const double *params) {
    oracle_array r = {.dtype = sb_tensor_dtype(in[0]), .ndim = sb_tensor_ndim(in[0])};
    memcpy(r.shape, sb_tensor_shape(in[0]), (size_t)r.ndim * sizeof *r.shape);
    move(&r, in, params, NULL);
    return oracle_array_new(r.dtype, r.ndim, r.shape);
}

static source source_of(mover *move, oracle_array result, const sb_tensor *const *in,
                        const double *params, int64_t index) {
    int64_t at[SB_MAX_DIMS] = {0};
    for (int axis = result.ndim - 1; axis >= 0; axis--) {
        at[axis] = index % result.shape[axis];
        index /= result.shape[axis];
    }
    return move(&result, in, params, at);
}

static bool forward(mover *move, oracle_array *out, const sb_tensor *const *in,
                    const double *params) {
    *out = describe(move, in, params);
    for (int64_t i = 0; i < out->count; i++) {
        const source from = source_of(move, *out, in, params, i);
        if (from.input >= 0) {
            oracle_copy_element(out, i, in[from.input], from.position);
        }
    }
    return true;
}

static void backward(mover *move, oracle_array *grads, const float *grad,
                     const sb_tensor *const *in, const double *params) {
    oracle_array result = describe(move, in, params);
    if (move == broadcast_to) {
        oracle_array terms = oracle_array_new(SB_FLOAT32, result.ndim, result.shape);
        memcpy(terms.data, grad, (size_t)terms.count * sizeof *grad);
        grads[0] = oracle_sum_down(terms, in[0]);
    } else {
        const int count = move != concat ? 1 : in[2] ? 3 : 2;
        for (int i = 0; i < count; i++) {
            grads[i] = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(in[i]), sb_tensor_shape(in[i]));
        }
        for (int64_t i = 0; i < result.count; i++) {
            const source from = source_of(move, result, in, params, i);
            if (from.input >= 0 && from.input < count) {
                ((float *)grads[from.input].data)[from.position] = grad[i];
            }
        }
    }
    free(result.data);
}

/* clang-format off */
#define MOVERS(X) \
    X(copy, "copy") X(cast, "cast") X(reshape, "reshape") X(broadcast_to, "broadcast_to") \
    X(permute, "permute") X(transpose, "transpose") X(slice, "slice") X(selection, "select") \
    X(concat, "concat") X(pad, "pad")
/* clang-format on */

#define DEFINE(move, name)                                                                         \
    static bool run_##move(oracle_array *out, const sb_tensor *const *in, const double *params) {  \
        return forward(move, out, in, params);                                                     \
    }                                                                                              \
    static void rule_##move(oracle_array *grads, const float *grad, const sb_tensor *const *in,    \
                            const double *params) {                                                \
        backward(move, grads, grad, in, params);                                                   \
    }
MOVERS(DEFINE)

#define ENTRY(move, name) {name, run_##move, rule_##move},
const oracle_entry oracle_shape_entries[] = {MOVERS(ENTRY){NULL, NULL, NULL}};
