/* take, gather and embedding: each says where an element of its result comes from. */
#include "index.h"

#include <stdlib.h>
#include <string.h>

bool oracle_indices_fit(const sb_tensor *index, int64_t first, int64_t count, int64_t low,
                        int64_t limit) {
    for (int64_t i = first; i < first + count; i++) {
        const long double value = oracle_element(index, i);
        if (value < (long double)low || value >= (long double)limit) {
            return false;
        }
    }
    return true;
}

bool oracle_refuse(oracle_array *result) {
    free(result->data);
    result->data = NULL;
    return false;
}

typedef struct picking {
    const sb_tensor *x, *index;
    int axis;
    bool by_element; /* as gather does, and not by slice, as take does */
    bool wraps;
} picking;

static picking describe(const sb_tensor *x, const sb_tensor *index, double axis, bool by_element,
                        bool wraps) {
    return (picking){x, index, (int)axis + (axis < 0 ? sb_tensor_ndim(x) : 0), by_element, wraps};
}

static oracle_array new_result(picking p) {
    int64_t shape[2 * SB_MAX_DIMS];
    int ndim = 0;
    for (int axis = 0; axis < sb_tensor_ndim(p.x); axis++) {
        for (int own = 0; axis == p.axis && own < sb_tensor_ndim(p.index); own++) {
            shape[ndim++] = sb_tensor_shape(p.index)[own];
        }
        if (axis != p.axis && !p.by_element) {
            shape[ndim++] = sb_tensor_shape(p.x)[axis];
        }
    }
    return oracle_array_new(sb_tensor_dtype(p.x), ndim, shape);
}

/* The position in x's C order from which position i of the result comes. */
static int64_t source(picking p, int64_t i) {
    const int64_t *shape = sb_tensor_shape(p.x), whole = i;
    int64_t position = 0, step = 1;
    for (int axis = sb_tensor_ndim(p.x) - 1; axis >= 0; axis--) {
        const int64_t size = p.by_element     ? sb_tensor_shape(p.index)[axis]
                             : axis == p.axis ? sb_tensor_count(p.index)
                                              : shape[axis];
        int64_t at = i % size;
        if (axis == p.axis) {
            at = (int64_t)oracle_element(p.index, p.by_element ? whole : at);
            at += at < 0 ? shape[axis] : 0;
        }
        position += at * step;
        step *= shape[axis];
        i /= size;
    }
    return position;
}

static bool pick(oracle_array *result, picking p) {
    const int64_t limit = sb_tensor_shape(p.x)[p.axis];
    const int64_t size = (int64_t)sb_dtype_size(sb_tensor_dtype(p.x));
    *result = new_result(p);
    if (!oracle_indices_fit(p.index, 0, sb_tensor_count(p.index), p.wraps ? -limit : 0, limit)) {
        return oracle_refuse(result);
    }
    for (int64_t i = 0; i < result->count; i++) {
        memcpy((char *)result->data + i * size,
               (const char *)sb_tensor_data(p.x) + oracle_offset(p.x, source(p, i)) * size,
               (size_t)size);
    }
    return true;
}

static oracle_array add_back(picking p, const float *grad) {
    const oracle_array result = new_result(p);
    const oracle_array dx = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(p.x), sb_tensor_shape(p.x));
    for (int64_t i = 0; i < result.count; i++) {
        float *sum = (float *)dx.data + source(p, i);
        *sum = oracle_canonical(*sum + grad[i]);
    }
    free(result.data);
    return dx;
}

static bool take(oracle_array *out, const sb_tensor *const *in, const double *params) {
    return pick(out, describe(in[0], in[1], params[0], false, true));
}

static void take_rule(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                      const double *params) {
    grads[0] = add_back(describe(in[0], in[1], params[0], false, true), grad);
}

static bool gather(oracle_array *out, const sb_tensor *const *in, const double *params) {
    return pick(out, describe(in[0], in[1], params[0], true, false));
}

static void gather_rule(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                        const double *params) {
    grads[0] = add_back(describe(in[0], in[1], params[0], true, false), grad);
}

static bool embedding(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)params;
    return pick(out, describe(in[1], in[0], 0, false, false));
}

static void embedding_rule(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                           const double *params) {
    grads[1] = add_back(describe(in[1], in[0], 0, false, false), grad);
    const int64_t rows = grads[1].shape[0], dim = grads[1].shape[1];
    const int64_t padding = (int64_t)params[0] + (params[0] < 0 ? rows : 0);
    for (int64_t c = 0; params[1] != 0 && c < dim; c++) {
        ((float *)grads[1].data)[padding * dim + c] = 0;
    }
}

const oracle_entry oracle_index_entries[] = {
    {"take", take, take_rule},
    {"gather", gather, gather_rule},
    {"embedding", embedding, embedding_rule},
    {"put_along_axis", oracle_put_along_axis, oracle_put_along_axis_rule},
    {"scatter", oracle_scatter, oracle_scatter_rule},
    {"aggregate", oracle_aggregate, oracle_aggregate_rule},
    {"segment_softmax", oracle_segment_softmax, oracle_segment_softmax_rule},
    {NULL, NULL, NULL}};
