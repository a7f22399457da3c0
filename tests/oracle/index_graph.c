/* scatter, aggregate and segment softmax, as passes over the edges in their own order. */
#include <math.h>
#include <stdlib.h>

#include "index.h"

enum {
    SUM,
    MEAN,
    MAX,
    MIN
};

typedef struct graph {
    bool valid, has_sources;
    int reduce;
    int64_t edges, size, width, heads, *from, *to, *counts;
    float *x, *weights;
    oracle_array result; /* zeros, with a row for each destination */
} graph;

static graph read_graph(const sb_tensor *x, const sb_tensor *index, const sb_tensor *weights,
                        double size, int reduce) {
    const int ndim = sb_tensor_ndim(x);
    graph g = {.has_sources = sb_tensor_ndim(index) == 2, .reduce = reduce, .size = (int64_t)size};
    int64_t shape[SB_MAX_DIMS] = {g.size};
    g.width = 1;
    for (int axis = 1; axis < ndim; axis++) {
        g.width *= shape[axis] = sb_tensor_shape(x)[axis];
    }
    g.result = oracle_array_new(SB_FLOAT32, ndim, shape);
    g.edges = sb_tensor_shape(index)[g.has_sources];
    g.heads = weights && sb_tensor_ndim(weights) == 2 ? sb_tensor_shape(weights)[1] : 1;
    g.x = oracle_floats(x);
    g.weights = weights ? oracle_floats(weights) : NULL;
    g.from = oracle_allocate(g.edges, sizeof *g.from);
    g.to = oracle_allocate(g.edges, sizeof *g.to);
    g.counts = oracle_allocate(g.size, sizeof *g.counts);
    const int64_t skip = g.has_sources ? g.edges : 0;
    g.valid = oracle_indices_fit(index, 0, skip, 0, sb_tensor_shape(x)[0]) &&
              oracle_indices_fit(index, skip, g.edges, 0, g.size);
    for (int64_t e = 0; g.valid && e < g.edges; e++) {
        g.from[e] = g.has_sources ? (int64_t)oracle_element(index, e) : e;
        g.to[e] = (int64_t)oracle_element(index, skip + e);
        g.counts[g.to[e]]++;
    }
    return g;
}

/* All but the result. */
static void free_graph(graph *g) {
    free(g->from);
    free(g->to);
    free(g->counts);
    free(g->x);
    free(g->weights);
}

static float weight(const graph *g, int64_t e, int64_t c) {
    return g->weights ? g->weights[e * g->heads + c / (g->width / g->heads)] : 1;
}

static float term(const graph *g, int64_t e, int64_t c) {
    return weight(g, e, c) * g->x[g->from[e] * g->width + c];
}

static float extreme(float a, float b, bool greatest) {
    if (isnan(a) || isnan(b)) {
        return NAN;
    }
    const bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less == greatest ? b : a;
}

static float *reduce(const graph *g) {
    float *y = g->result.data;
    bool *seen = oracle_allocate(g->size, sizeof *seen);
    for (int64_t e = 0; e < g->edges; e++) {
        for (int64_t c = 0; c < g->width; c++) {
            float *at = &y[g->to[e] * g->width + c];
            const float t = term(g, e, c);
            *at = g->reduce <= MEAN ? *at + t
                  : seen[g->to[e]]  ? extreme(*at, t, g->reduce == MAX)
                                    : t;
        }
        seen[g->to[e]] = true;
    }
    for (int64_t i = 0; i < g->result.count; i++) {
        const int64_t n = g->counts[i / g->width];
        y[i] = oracle_canonical(g->reduce == MEAN && n > 0 ? y[i] / (float)n : y[i]);
    }
    free(seen);
    return y;
}

static bool run(oracle_array *out, graph g) {
    if (g.valid) {
        reduce(&g);
    }
    *out = g.result;
    free_graph(&g);
    return g.valid || oracle_refuse(out);
}

/* The gradient of every term, (edges, width). */
static float *term_gradients(const graph *g, const float *grad) {
    const float *y = reduce(g);
    int64_t *ties = oracle_allocate(g->result.count, sizeof *ties);
    float *u = oracle_allocate(g->edges * g->width, sizeof *u);
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t e = 0; e < g->edges; e++) {
            for (int64_t c = 0; c < g->width; c++) {
                const int64_t at = g->to[e] * g->width + c;
                const bool tie = term(g, e, c) == y[at];
                ties[at] += pass == 0 && tie;
                u[e * g->width + c] = g->reduce == SUM    ? grad[at]
                                      : g->reduce == MEAN ? grad[at] / (float)g->counts[g->to[e]]
                                                          : grad[at] / (float)ties[at] * (float)tie;
            }
        }
    }
    free(ties);
    return u;
}

static oracle_array zeros_like(const sb_tensor *x) {
    return oracle_array_new(SB_FLOAT32, sb_tensor_ndim(x), sb_tensor_shape(x));
}

static void weight_gradient(const graph *g, float *dw, const float *u) {
    const int64_t features = g->heads > 0 ? g->width / g->heads : 0;
    float *products = oracle_allocate(features, sizeof *products);
    for (int64_t e = 0; e < g->edges; e++) {
        for (int64_t h = 0; h < g->heads; h++) {
            for (int64_t f = 0, c = h * features; f < features; f++, c++) {
                products[f] = u[e * g->width + c] * g->x[g->from[e] * g->width + c];
            }
            dw[e * g->heads + h] = oracle_canonical(oracle_sum(products, features));
        }
    }
    free(products);
}

static void differentiate(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                          graph g) {
    float *u = term_gradients(&g, grad);
    grads[0] = zeros_like(in[0]);
    for (int64_t e = 0; e < g.edges; e++) {
        for (int64_t c = 0; c < g.width; c++) {
            float *dx = (float *)grads[0].data + g.from[e] * g.width + c;
            const float own = u[e * g.width + c];
            *dx = g.has_sources || g.reduce >= MAX ? oracle_canonical(*dx + weight(&g, e, c) * own)
                  : g.reduce == MEAN               ? oracle_canonical(own)
                                                   : own;
        }
    }
    if (g.weights) {
        grads[2] = zeros_like(in[2]);
        weight_gradient(&g, grads[2].data, u);
    }
    free(u);
    free(g.result.data);
    free_graph(&g);
}

bool oracle_scatter(oracle_array *out, const sb_tensor *const *in, const double *params) {
    return run(out, read_graph(in[0], in[1], NULL, params[0], (int)params[1]));
}

bool oracle_aggregate(oracle_array *out, const sb_tensor *const *in, const double *params) {
    return run(out, read_graph(in[0], in[1], in[2], params[0], (int)params[1]));
}

void oracle_scatter_rule(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                         const double *params) {
    differentiate(grads, grad, in, read_graph(in[0], in[1], NULL, params[0], (int)params[1]));
}

void oracle_aggregate_rule(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                           const double *params) {
    differentiate(grads, grad, in, read_graph(in[0], in[1], in[2], params[0], (int)params[1]));
}

/* Where element i of the edges' rows belongs among the destinations' rows. */
static int64_t destination(const graph *g, int64_t i) {
    return g->to[i / g->width] * g->width + i % g->width;
}

/* The softmax, or with `grad` its gradient. */
static bool softmax(oracle_array *out, const sb_tensor *const *in, double size, const float *grad) {
    graph g = read_graph(in[0], in[1], NULL, size, MAX);
    *out = zeros_like(in[0]);
    const int64_t n = g.valid ? out->count : 0;
    const float *greatest = g.valid ? reduce(&g) : NULL;
    float *y = out->data, *totals = oracle_allocate(g.result.count, sizeof *totals);
    float *means = oracle_allocate(g.result.count, sizeof *means);
    for (int64_t i = 0; i < n; i++) {
        y[i] = oracle_exp(g.x[i] - greatest[destination(&g, i)]);
        totals[destination(&g, i)] += y[i];
    }
    for (int64_t i = 0; i < n; i++) {
        y[i] = oracle_canonical(y[i] / totals[destination(&g, i)]);
        means[destination(&g, i)] += grad ? y[i] * grad[i] : 0;
    }
    for (int64_t i = 0; grad && i < n; i++) {
        y[i] = oracle_canonical(y[i] * (grad[i] - means[destination(&g, i)]));
    }
    free(totals);
    free(means);
    free(g.result.data);
    free_graph(&g);
    return g.valid || oracle_refuse(out);
}

bool oracle_segment_softmax(oracle_array *out, const sb_tensor *const *in, const double *params) {
    return softmax(out, in, params[0], NULL);
}

void oracle_segment_softmax_rule(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                                 const double *params) {
    softmax(grads, in, params[0], grad);
}
