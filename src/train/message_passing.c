#include "train/message_passing.h"

#include <inttypes.h>
#include <math.h>

#include "ops/edges.h"
#include "ops/ranges.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "samebits/graph.h"
#include "samebits/index.h"
#include "samebits/matmul.h"
#include "samebits/reduce.h"
#include "samebits/shape.h"

/* The tensors belong to a scope. */
typedef struct graph {
    int64_t nodes, edges;
    const sb_tensor *edge_index, *from, *to;
} graph;

static const sb_scatter_options by_mean = {sizeof by_mean, SB_SCATTER_MEAN};

static const sb_tensor *hold(sbi_scope *scope, const sb_tensor *tensor) {
    return *sbi_scope_slot(scope) = sb_tensor_retain((sb_tensor *)tensor);
}

/* Checks x and the edges, so that a message names the layer's own arguments. */
static sb_status read_graph(sbi_scope *scope, graph *g, const char *op, const sb_tensor *x,
                            const sb_tensor *edge_index) {
    SBI_REQUIRE(x);
    if (x->view.ndim != 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: x has shape %s, but must be (nodes, features)", op,
                        SBI_SHAPE(&x->view));
    }
    sbi_edges edges = {.sources = x->view.shape[0], .destinations = x->view.shape[0]};
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, scope->context));
    const sb_status status = sbi_frame_edge_index(&frame, &edges, op, edge_index);
    if (status == SB_OK) {
        *g = (graph){edges.sources, edge_index->view.shape[1], edge_index, hold(scope, edges.from),
                     hold(scope, edges.to)};
    }
    return sbi_frame_end(&frame, status);
}

static sb_status join(sb_context *context, sb_tensor **out, const sb_tensor *a,
                      const sb_tensor *b) {
    return sb_concat(context, out, (const sb_tensor *const[]){a, b}, 2, 0);
}

/* Puts a loop for each node after the edges. The layers silence the loops that were there, and do
 * not remove them, so that no shape depends on the data. */
static sb_status append_loops(sbi_scope *scope, graph *g) {
    SBI_LET(scope, nodes, sbi_integer_range, g->nodes, 0, 1);
    SBI_LET(scope, flat, sb_concat, (const sb_tensor *const[]){g->from, nodes, g->to, nodes}, 4, 0);
    SBI_LET(scope, both, sb_reshape, flat, 2, (const int64_t[]){2, g->edges + g->nodes});
    SBI_LET(scope, from, sb_select, both, 0, 0);
    SBI_LET(scope, to, sb_select, both, 0, 1);
    *g = (graph){g->nodes, g->edges + g->nodes, both, from, to};
    return SB_OK;
}

static sb_status filled(sbi_scope *scope, const sb_tensor **out, float value, int64_t n) {
    SBI_LET(scope, scalar, sb_scalar, value);
    SBI_LET(scope, repeated, sb_broadcast_to, scalar, 1, &n);
    *out = repeated;
    return SB_OK;
}

static sb_status add_bias(sbi_scope *scope, sb_tensor **out, sb_tensor *y, const sb_tensor *bias) {
    if (bias) {
        return sb_add(scope->context, out, y, bias);
    }
    *out = sb_tensor_retain(y);
    return SB_OK;
}

/* Each node's weight becomes the mean of its loops' weights, if it has any. */
static sb_status inherit_loops(sbi_scope *scope, const sb_tensor **node_weights, const graph *g,
                               const sb_tensor *is_loop, const sb_tensor *weights) {
    SBI_LET(scope, spare, sbi_integer, g->nodes);
    SBI_LET(scope, owner, sb_where, is_loop, g->to, spare);
    SBI_LET(scope, means, sb_scatter, weights, owner, g->nodes + 1, &by_mean);
    SBI_LET(scope, own, sb_slice, means, 0, 0, g->nodes, 1);
    SBI_LET(scope, loops, sb_scatter, is_loop, g->to, g->nodes, NULL);
    SBI_LET(scope, chosen, sb_where, loops, own, *node_weights);
    *node_weights = chosen;
    return SB_OK;
}

static sb_status append_weighted_loops(sbi_scope *scope, graph *g, const sb_tensor **weights,
                                       bool given) {
    const sb_tensor *node_weights;
    SBI_TRY(filled(scope, &node_weights, 1, g->nodes));
    SBI_LET(scope, is_loop, sb_equal, g->from, g->to);
    if (given) {
        SBI_TRY(inherit_loops(scope, &node_weights, g, is_loop, *weights));
    }
    SBI_LET(scope, zero, sb_scalar, 0);
    SBI_LET(scope, others, sb_where, is_loop, zero, *weights);
    SBI_LET(scope, all, join, others, node_weights);
    *weights = all;
    return append_loops(scope, g);
}

/* A node of degree 0 takes the root of infinity instead, which gives 0 and a gradient of 0. */
static sb_status normalize(sbi_scope *scope, const sb_tensor **weights, const graph *g) {
    SBI_LET(scope, one, sb_scalar, 1);
    SBI_LET(scope, infinity, sb_scalar, INFINITY);
    SBI_LET(scope, degree, sb_scatter, *weights, g->to, g->nodes, NULL);
    SBI_LET(scope, safe, sb_where, degree, degree, infinity);
    SBI_LET(scope, root, sb_sqrt, safe);
    SBI_LET(scope, scale, sb_divide, one, root);
    SBI_LET(scope, at_source, sb_take, scale, g->from, 0);
    SBI_LET(scope, at_destination, sb_take, scale, g->to, 0);
    SBI_LET(scope, half, sb_multiply, at_source, *weights);
    SBI_LET(scope, whole, sb_multiply, half, at_destination);
    *weights = whole;
    return SB_OK;
}

static sb_status gcn(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                     const sb_tensor *edge_index, const sb_tensor *weights, const sbi_gcn *layer) {
    graph g = {0};
    SBI_TRY(read_graph(scope, &g, "GCNConv", x, edge_index));
    const bool given = weights != NULL;
    if (given && !sbi_view_has_shape(&weights->view, 1, &g.edges)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "GCNConv: edge_weight has shape %s, but there are %" PRId64 " edges",
                        SBI_SHAPE(&weights->view), g.edges);
    }
    if (layer->normalize) {
        if (!given) {
            SBI_TRY(filled(scope, &weights, 1, g.edges));
        }
        if (layer->self_loops) {
            SBI_TRY(append_weighted_loops(scope, &g, &weights, given));
        }
        SBI_TRY(normalize(scope, &weights, &g));
    }
    SBI_LET(scope, h, sb_linear, x, layer->weight, NULL);
    SBI_LET(scope, y, sb_aggregate, h, g.edge_index, weights, g.nodes, NULL);
    return add_bias(scope, out, y, layer->bias);
}

sb_status sbi_gcn_forward(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sb_tensor *edge_index, const sb_tensor *edge_weight,
                          const sbi_gcn *layer) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, gcn(&scope, out, x, edge_index, edge_weight, layer));
}

static sb_status sage(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                      const sb_tensor *edge_index, const sbi_sage *layer) {
    graph g = {0};
    SBI_TRY(read_graph(scope, &g, "SAGEConv", x, edge_index));
    SBI_LET(scope, mean, sb_aggregate, x, edge_index, NULL, g.nodes, &by_mean);
    if (!layer->root_weight) {
        return sb_linear(scope->context, out, mean, layer->weight, layer->bias);
    }
    SBI_LET(scope, neighbours, sb_linear, mean, layer->weight, layer->bias);
    SBI_LET(scope, root, sb_linear, x, layer->root_weight, NULL);
    return sb_add(scope->context, out, neighbours, root);
}

sb_status sbi_sage_forward(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *edge_index, const sbi_sage *layer) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, sage(&scope, out, x, edge_index, layer));
}

static sb_reduce_options along(const int *axis) {
    return (sb_reduce_options){sizeof(sb_reduce_options), axis, 1};
}

/* Each node's score in each head, (nodes, heads). */
static sb_status score(sbi_scope *scope, const sb_tensor **out, const sb_tensor *h,
                       const sb_tensor *att) {
    const sb_reduce_options features = along(&(int){2});
    SBI_LET(scope, terms, sb_multiply, h, att);
    SBI_LET(scope, sums, sb_sum, terms, &features);
    *out = sums;
    return SB_OK;
}

/* The leaky ReLU of the sum of the scores at each edge's ends, (edges, heads). */
static sb_status edge_logits(sbi_scope *scope, const sb_tensor **out, const graph *g,
                             const sb_tensor *h, const sbi_gat *layer) {
    const sb_tensor *as_source, *as_destination;
    SBI_TRY(score(scope, &as_source, h, layer->att_src));
    SBI_TRY(score(scope, &as_destination, h, layer->att_dst));
    SBI_LET(scope, left, sb_take, as_source, g->from, 0);
    SBI_LET(scope, right, sb_take, as_destination, g->to, 0);
    SBI_LET(scope, sum, sb_add, left, right);
    SBI_LET(scope, zero, sb_scalar, 0);
    SBI_LET(scope, slope, sb_tensor_create, SB_FLOAT64, 0, NULL, &layer->negative_slope);
    SBI_LET(scope, positive, sb_greater, sum, zero);
    SBI_LET(scope, leak, sb_multiply, sum, slope);
    SBI_LET(scope, logits, sb_where, positive, sum, leak);
    *out = logits;
    return SB_OK;
}

/* Appends the loops, and marks the ones that were there in a column (edges, 1). */
static sb_status replace_loops(sbi_scope *scope, graph *g, const sb_tensor **stale) {
    SBI_LET(scope, is_loop, sb_equal, g->from, g->to);
    SBI_LET(scope, padded, sb_pad, is_loop, NULL, (const int64_t[]){0, g->nodes});
    SBI_TRY(append_loops(scope, g));
    SBI_LET(scope, column, sb_reshape, padded, 2, (const int64_t[]){g->edges, 1});
    *stale = column;
    return SB_OK;
}

static sb_status gat(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                     const sb_tensor *edge_index, const sbi_gat *layer) {
    graph g = {0};
    const sb_tensor *stale = NULL, *logits;
    SBI_TRY(read_graph(scope, &g, "GATConv", x, edge_index));
    if (layer->self_loops) {
        SBI_TRY(replace_loops(scope, &g, &stale));
    }
    const int64_t heads = layer->att_src->view.shape[1], features = layer->att_src->view.shape[2];
    SBI_LET(scope, flat, sb_linear, x, layer->weight, NULL);
    SBI_LET(scope, h, sb_reshape, flat, 3, (const int64_t[]){g.nodes, heads, features});
    SBI_TRY(edge_logits(scope, &logits, &g, h, layer));
    if (stale) {
        SBI_LET(scope, never, sb_scalar, -INFINITY);
        SBI_LET(scope, masked, sb_where, stale, never, logits);
        logits = masked;
    }
    SBI_LET(scope, alpha, sb_segment_softmax, logits, g.to, g.nodes);
    SBI_LET(scope, y, sb_aggregate, h, g.edge_index, alpha, g.nodes, NULL);
    if (layer->concat) {
        SBI_LET(scope, joined, sb_reshape, y, 2, (const int64_t[]){g.nodes, heads * features});
        return add_bias(scope, out, joined, layer->bias);
    }
    const sb_reduce_options over_heads = along(&(int){1});
    SBI_LET(scope, mean, sb_mean, y, &over_heads);
    return add_bias(scope, out, mean, layer->bias);
}

sb_status sbi_gat_forward(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sb_tensor *edge_index, const sbi_gat *layer) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, gat(&scope, out, x, edge_index, layer));
}
