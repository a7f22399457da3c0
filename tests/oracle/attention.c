/* Attention, one query at a time over a list of its visible keys. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "attention.h"

enum {
    Q,
    K,
    V,
    MASK,
    BIAS
};

typedef struct problem {
    const sb_tensor *const *inputs;
    const double *params;
    int ndim;
    int64_t scores[SB_MAX_DIMS]; /* their shape */
    int64_t heads, group;        /* q's heads over the whole batch; those that share a key head */
    int64_t queries, keys, dim, width;
    float scale;
    float *q, *k, *v, *mask, *bias; /* k and v with q's batch axes; NULL if absent */
} problem;

/* One query. */
typedef struct row {
    int64_t count, *keys; /* the visible ones; none if every score is -inf */
    float *p, sum, *result;
    float *column; /* room */
} row;

/* Input `which` with q's batch axes. */
static oracle_array with_batch(const problem *p, int which) {
    int64_t shape[SB_MAX_DIMS];
    for (int axis = 0; axis < p->ndim; axis++) {
        shape[axis] = sb_tensor_shape(p->inputs[axis < p->ndim - 3 ? Q : which])[axis];
    }
    return oracle_array_new(SB_FLOAT32, p->ndim, shape);
}

static float *spread(const problem *p, int which) {
    const oracle_array x = with_batch(p, which);
    float *own = oracle_floats(p->inputs[which]), *all = x.data;
    const bool same = x.count == sb_tensor_count(p->inputs[which]);
    for (int64_t i = 0; i < x.count; i++) {
        all[i] = own[same ? i : oracle_broadcast(p->inputs[which], x.ndim, x.shape, i)];
    }
    free(own);
    return all;
}

static problem read_problem(const sb_tensor *const *inputs, const double *params) {
    const int n = sb_tensor_ndim(inputs[Q]);
    const int64_t *q = sb_tensor_shape(inputs[Q]), *v = sb_tensor_shape(inputs[V]);
    problem p = {inputs, params, n, .heads = 1, .queries = q[n - 2], .keys = v[n - 2]};
    p.dim = q[n - 1];
    p.width = v[n - 1];
    p.group = n > 2 && q[n - 3] > 0 ? q[n - 3] / v[n - 3] : 1;
    for (int axis = 0; axis < n; axis++) {
        p.scores[axis] = axis < n - 1 ? q[axis] : p.keys;
        p.heads *= axis < n - 2 ? q[axis] : 1;
    }
    p.scale = (float)(params[3] != 0 ? params[4] : p.dim > 0 ? 1 / sqrt((double)p.dim) : 1);
    p.q = spread(&p, Q);
    p.k = spread(&p, K);
    p.v = spread(&p, V);
    p.mask = inputs[MASK] ? oracle_floats(inputs[MASK]) : NULL;
    p.bias = inputs[BIAS] ? oracle_floats(inputs[BIAS]) : NULL;
    return p;
}

static row new_row(const problem *p) {
    return (row){.keys = oracle_allocate(p->keys, sizeof(int64_t)),
                 .p = oracle_allocate(p->keys, sizeof(float)),
                 .result = oracle_allocate(p->width, sizeof(float)),
                 .column = oracle_allocate(p->keys + p->queries, sizeof(float))};
}

static void free_all(problem p, row r) {
    void *blocks[] = {p.q, p.k, p.v, p.mask, p.bias, r.keys, r.p, r.result, r.column};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        free(blocks[i]);
    }
}

/* Pair (head, query, key) is at this position of the scores. */
static float bias_at(const problem *p, int64_t pair) {
    return p->bias[oracle_broadcast(p->inputs[BIAS], p->ndim, p->scores, pair)];
}

static bool is_visible(const problem *p, int64_t query, int64_t key, int64_t pair) {
    const int64_t last = p->params[1] != 0 ? query : query + p->keys - p->queries;
    if (p->params[0] != 0 &&
        (key > last || (p->params[2] > 0 && (double)(last - key) >= p->params[2]))) {
        return false;
    }
    if (p->mask && p->mask[oracle_broadcast(p->inputs[MASK], p->ndim, p->scores, pair)] == 0) {
        return false;
    }
    return !(p->bias && bias_at(p, pair) <= -FLT_MAX);
}

/* dot(weights, x[at[0..count), c]), for x with `width` columns; NULL stands for ones. */
static float dot_over(const float *weights, const int64_t *at, int64_t count, const float *x,
                      int64_t width, int64_t c, float *room) {
    for (int64_t j = 0; j < count; j++) {
        room[j] = x ? x[at[j] * width + c] : 1;
    }
    return oracle_dot(weights, room, 1, count);
}

static void attend(const problem *p, int64_t head, int64_t query, row *r) {
    const int64_t index = head * p->queries + query, first_key = head / p->group * p->keys;
    float top = -INFINITY;
    r->count = 0;
    for (int64_t j = 0; j < p->keys; j++) {
        if (is_visible(p, query, j, index * p->keys + j)) {
            float s = oracle_dot(p->q + index * p->dim, p->k + (first_key + j) * p->dim, 1, p->dim);
            s = s * p->scale;
            s = p->bias ? s + bias_at(p, index * p->keys + j) : s;
            top = s > top || s != s ? s : top;
            r->keys[r->count] = j;
            r->p[r->count++] = s;
        }
    }
    r->count = top == -INFINITY ? 0 : r->count;
    for (int64_t j = 0; j < r->count; j++) {
        r->p[j] = oracle_exp(r->p[j] - top);
    }
    r->sum = dot_over(r->p, r->keys, r->count, NULL, 0, 0, r->column);
    for (int64_t c = 0; c < p->width; c++) {
        const float total =
            dot_over(r->p, r->keys, r->count, p->v + first_key * p->width, p->width, c, r->column);
        r->result[c] = r->count > 0 ? oracle_canonical(total / r->sum) : 0;
    }
}

static bool attention(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    problem p = read_problem(inputs, params);
    int64_t shape[SB_MAX_DIMS];
    for (int axis = 0; axis < p.ndim; axis++) {
        shape[axis] = axis < p.ndim - 1 ? p.scores[axis] : p.width;
    }
    outputs[0] = oracle_array_new(SB_FLOAT32, p.ndim, shape);
    row r = new_row(&p);
    for (int64_t i = 0; i < p.heads * p.queries; i++) {
        attend(&p, i / p.queries, i % p.queries, &r);
        for (int64_t c = 0; c < p.width; c++) {
            ((float *)outputs[0].data)[i * p.width + c] = r.result[c];
        }
    }
    free_all(p, r);
    return true;
}

/* One head's visible pairs, listed by key: each has `queries` places. */
typedef struct columns {
    int64_t *counts, *queries;
    float *probabilities, *slopes;
} columns;

typedef struct gradients {
    const float *result;
    float *q, *k, *v;
    float *bias;
    bool sums_bias;
} gradients;

static void differentiate_query(const problem *p, int64_t head, int64_t query, row *r, columns *by,
                                const gradients *g) {
    const int64_t index = head * p->queries + query, first_key = head / p->group * p->keys;
    const float *grad = g->result + index * p->width;
    attend(p, head, query, r);
    const float center = oracle_dot(grad, r->result, 1, p->width), inverse = 1 / r->sum;
    for (int64_t j = 0; j < r->count; j++) {
        const int64_t key = r->keys[j], at = key * p->queries + by->counts[key]++;
        const float along = oracle_dot(grad, p->v + (first_key + key) * p->width, 1, p->width);
        by->queries[at] = query;
        by->probabilities[at] = r->p[j] * inverse;
        r->p[j] = by->slopes[at] = by->probabilities[at] * (along - center);
        if (g->bias && !g->sums_bias) {
            g->bias[index * p->keys + key] = oracle_canonical(0 + r->p[j]);
        }
    }
    for (int64_t c = 0; c < p->dim; c++) {
        const float total =
            dot_over(r->p, r->keys, r->count, p->k + first_key * p->dim, p->dim, c, r->column);
        g->q[index * p->dim + c] = oracle_canonical(0 + total * p->scale);
    }
}

static void differentiate_key(const problem *p, int64_t head, int64_t key, const columns *by,
                              const gradients *g, float *room) {
    const int64_t index = head / p->group * p->keys + key, n = by->counts[key];
    const int64_t *queries = by->queries + key * p->queries;
    const float *slopes = by->slopes + key * p->queries;
    for (int64_t c = 0; c < p->dim; c++) {
        const float *q = p->q + head * p->queries * p->dim;
        float *to = g->k + index * p->dim + c;
        *to = oracle_canonical(*to + dot_over(slopes, queries, n, q, p->dim, c, room) * p->scale);
    }
    for (int64_t c = 0; c < p->width; c++) {
        const float *grad = g->result + head * p->queries * p->width;
        float *to = g->v + index * p->width + c;
        *to = oracle_canonical(*to + dot_over(by->probabilities + key * p->queries, queries, n,
                                              grad, p->width, c, room));
    }
    if (g->sums_bias) {
        g->bias[head * p->keys + key] =
            oracle_canonical(dot_over(slopes, queries, n, NULL, 0, 0, room));
    }
}

static int64_t size_from_end(const sb_tensor *x, int axis) {
    return sb_tensor_ndim(x) >= axis ? sb_tensor_shape(x)[sb_tensor_ndim(x) - axis] : 1;
}

static void attention_rule(oracle_array *grads, const float *grad, const sb_tensor *const *inputs,
                           const double *params) {
    const problem p = read_problem(inputs, params);
    for (int i = Q; i <= V; i++) {
        grads[i] = with_batch(&p, i);
    }
    gradients g = {grad, grads[Q].data, grads[K].data, grads[V].data};
    if (p.bias) {
        problem own = p;
        own.scores[p.ndim - 2] = size_from_end(inputs[BIAS], 2);
        grads[BIAS] = oracle_array_new(SB_FLOAT32, p.ndim, own.scores);
        g.bias = size_from_end(inputs[BIAS], 1) > 1 ? grads[BIAS].data : NULL;
        g.sums_bias = g.bias && own.scores[p.ndim - 2] == 1;
    }
    row r = new_row(&p);
    for (int64_t head = 0; head < p.heads && p.width > 0; head++) {
        columns by = {oracle_allocate(p.keys, sizeof(int64_t)),
                      oracle_allocate(p.keys * p.queries, sizeof(int64_t)),
                      oracle_allocate(p.keys * p.queries, sizeof(float)),
                      oracle_allocate(p.keys * p.queries, sizeof(float))};
        for (int64_t i = 0; i < p.queries; i++) {
            differentiate_query(&p, head, i, &r, &by, &g);
        }
        for (int64_t j = 0; j < p.keys; j++) {
            differentiate_key(&p, head, j, &by, &g, r.column);
        }
        free(by.counts);
        free(by.queries);
        free(by.probabilities);
        free(by.slopes);
    }
    for (int i = K; i <= BIAS; i++) {
        if (inputs[i] && i != MASK) {
            grads[i] = oracle_sum_down(grads[i], inputs[i]);
        }
    }
    free_all(p, r);
}

const oracle_entry oracle_attention_entries[] = {{"attention", attention, attention_rule},
                                                 {"rotary", oracle_rotary, oracle_rotary_rule},
                                                 {NULL, NULL, NULL}};
