/* scatter, aggregate and segment softmax. A scatter is an aggregation whose edge e comes from row e
 * and has no weight. */
#include "samebits/graph.h"

#include <inttypes.h>

#include "base/options.h"
#include "ops/edges.h"
#include "ops/rule.h"
#include "samebits/arithmetic.h"
#include "samebits/autograd.h"
#include "samebits/functions.h"

enum {
    SAVED_TO,
    SAVED_FROM,
    SAVED_WEIGHTS,
    SAVED_X,
    SAVED_RESULT
};

typedef struct sizes {
    sbi_scatter_op op;
    int64_t sources, destinations, width, heads;
} sizes;

static sbi_edges edges_of(const sizes *s) {
    return (sbi_edges){.sources = s->sources,
                       .destinations = s->destinations,
                       .width = s->width,
                       .heads = s->heads};
}

static bool is_extreme(sbi_scatter_op op) {
    return op == SBI_SCATTER_MAX || op == SBI_SCATTER_MIN;
}

/* Makes edges->grad what each term of a mean, or each tie of a max or a min, receives. */
static sb_status share_out(sbi_scope *scope, sbi_edges *edges, sbi_scatter_op op) {
    const sbi_view *g = &edges->grad->view;
    if (is_extreme(op)) {
        SBI_LET(scope, share, sbi_scatter, SBI_SCATTER_SHARE, edges, g->ndim, g->shape);
        edges->grad = share;
    } else if (op == SBI_SCATTER_MEAN) {
        int64_t column[SB_MAX_DIMS];
        for (int axis = 0; axis < g->ndim; axis++) {
            column[axis] = axis == 0 ? g->shape[0] : 1;
        }
        const sbi_edges bare = {.to = edges->to, .destinations = edges->destinations};
        SBI_LET(scope, counts, sbi_scatter, SBI_SCATTER_COUNT, &bare, g->ndim, column);
        SBI_LET(scope, share, sb_divide, edges->grad, counts);
        edges->grad = share;
    }
    return SB_OK;
}

static sb_status x_gradient(sbi_backward *step, const sbi_edges *edges) {
    const sbi_node *x = step->inputs[0];
    if (edges->result) {
        return sbi_scatter(step->context, step->grads, SBI_SCATTER_X_GRADIENT, edges, x->ndim,
                           x->shape);
    }
    if (!edges->from) {
        return sbi_take_checked(step->context, step->grads, edges->grad, edges->to, 0);
    }
    const sbi_edges reversed = {.to = edges->from,
                                .from = edges->to,
                                .weights = edges->weights,
                                .x = edges->grad,
                                .sources = edges->destinations,
                                .destinations = edges->sources,
                                .width = edges->width,
                                .heads = edges->heads};
    return sbi_scatter(step->context, step->grads, SBI_SCATTER_SUM, &reversed, x->ndim, x->shape);
}

static sb_status reduce_rule(sbi_backward *step) {
    const sizes *s = step->state;
    sbi_edges edges = edges_of(s);
    edges.to = step->saved[SAVED_TO];
    edges.from = step->saved[SAVED_FROM];
    edges.weights = step->saved[SAVED_WEIGHTS];
    edges.x = step->saved[SAVED_X];
    edges.result = step->saved[SAVED_RESULT];
    edges.grad = step->grad;
    SBI_TRY(share_out(step->scope, &edges, s->op));
    if (step->inputs[0]) {
        SBI_TRY(x_gradient(step, &edges));
    }
    const sbi_node *weights = step->inputs[1];
    return weights ? sbi_scatter(step->context, &step->grads[1], SBI_SCATTER_WEIGHT_GRADIENT,
                                 &edges, weights->ndim, weights->shape)
                   : SB_OK;
}

/* Comes first, so that too many edges are refused before they are copied: ties are int32. */
static sb_status read_op(const sbi_frame *frame, sbi_scatter_op *op, const char *name,
                         const sb_scatter_options *given, int64_t edge_count, bool requires_grad) {
    sb_scatter_options options = {0};
    SBI_TRY(sbi_options_read(&options, sizeof options, SBI_SIZE_THROUGH(sb_scatter_options, reduce),
                             given));
    if ((unsigned)options.reduce > SB_SCATTER_MIN) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: reduce is %d, which is no sb_scatter_reduce", name,
                        (int)options.reduce);
    }
    *op = (sbi_scatter_op)options.reduce;
    if (is_extreme(*op) && edge_count > INT32_MAX && requires_grad &&
        sbi_tape_is_recording(&frame->call)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: there are %" PRId64 " edges, but a max or a min has a gradient only "
                        "for fewer than 2^31",
                        name, edge_count);
    }
    return SB_OK;
}

/* Records and runs a reduction whose operands have been checked. */
static sb_status reduce(sbi_frame *frame, sb_tensor **out, const char *name, const sbi_edges *edges,
                        sbi_scatter_op op) {
    const sizes s = {op, edges->sources, edges->destinations, edges->width, edges->heads};
    SBI_TRY(sbi_frame_record(
        frame,
        &(sbi_record){name, reduce_rule, SBI_INPUTS(edges->x, edges->weights), SBI_STATE(&s)}));
    const bool extreme = is_extreme(s.op);
    sbi_view result = edges->x->view;
    result.shape[0] = s.destinations;
    SBI_TRY(sbi_frame_scatter(frame, out, s.op, edges, result.ndim, result.shape));
    SBI_TRY(sbi_frame_save(frame, SAVED_TO, edges->to));
    SBI_TRY(sbi_frame_save(frame, SAVED_FROM, edges->from));
    SBI_TRY(sbi_frame_save(frame, SAVED_WEIGHTS,
                           extreme || sbi_frame_wants(frame, 0) ? edges->weights : NULL));
    SBI_TRY(sbi_frame_save(frame, SAVED_X, extreme || sbi_frame_wants(frame, 1) ? edges->x : NULL));
    return sbi_frame_save(frame, SAVED_RESULT, extreme ? sbi_frame_result(frame, 0) : NULL);
}

/* Starts `edges` from the rows of x, and the number of destinations. */
static sb_status read_rows(sbi_frame *frame, sbi_edges *edges, const char *op, const char *name,
                           const sb_tensor *x, int64_t size) {
    const sbi_view *view;
    SBI_TRY(sbi_frame_input(frame, name, x, &view));
    if (view->ndim == 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: %s has shape (), but must have an axis", op, name);
    }
    if (size < 0 || size > (int64_t)1 << 56) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: size is %" PRId64 ", but must be 0 to 2^56", op, size);
    }
    *edges = edges_of(&(sizes){.sources = view->shape[0],
                               .destinations = size,
                               .width = sbi_shape_count(view->ndim - 1, view->shape + 1),
                               .heads = 1});
    edges->x = x;
    return SB_OK;
}

/* The edges of a call that has a row of src for each. */
static sb_status read_segments(sbi_frame *frame, sbi_edges *edges, const char *op,
                               const sb_tensor *src, const sb_tensor *index, int64_t size) {
    const sbi_view *indices;
    SBI_TRY(read_rows(frame, edges, op, "src", src, size));
    SBI_TRY(sbi_frame_input(frame, "index", index, &indices));
    if (!sbi_view_has_shape(indices, 1, &edges->sources)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: index has shape %s and src has %s, but they must be (edges) and "
                        "(edges, ...)",
                        op, SBI_SHAPE(indices), SBI_SHAPE(&src->view));
    }
    return sbi_frame_indices(frame, indices, &(sbi_index_range){op, "index", size}, &edges->to);
}

static sb_status scatter(sbi_frame *frame, sb_tensor **out, const sb_tensor *src,
                         const sb_tensor *index, int64_t size, const sb_scatter_options *options) {
    sbi_edges edges;
    sbi_scatter_op op;
    SBI_REQUIRE(index);
    SBI_TRY(read_op(frame, &op, "scatter", options, sb_tensor_count(index),
                    sb_tensor_requires_grad(src)));
    SBI_TRY(read_segments(frame, &edges, "scatter", src, index, size));
    return reduce(frame, out, "scatter", &edges, op);
}

sb_status sb_scatter(sb_context *context, sb_tensor **out, const sb_tensor *src,
                     const sb_tensor *index, int64_t size, const sb_scatter_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, scatter(&frame, out, src, index, size, options));
}

static sb_status read_weights(sbi_frame *frame, sbi_edges *edges, const sb_tensor *weights,
                              int64_t count) {
    const sbi_view *x = &edges->x->view, *view;
    SBI_TRY(sbi_frame_input(frame, "weights", weights, &view));
    const int ndim = view->ndim > 1 && x->ndim > 1 ? 2 : 1;
    edges->weights = weights;
    edges->heads = ndim == 2 ? x->shape[1] : 1;
    if (!sbi_view_has_shape(view, ndim, (const int64_t[]){count, edges->heads})) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "aggregate: weights has shape %s, with %" PRId64
                        " edges and x of shape %s, "
                        "but must be (edges), or (edges, heads) for x of (nodes, heads, ...)",
                        SBI_SHAPE(view), count, SBI_SHAPE(x));
    }
    return SB_OK;
}

static sb_status aggregate(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *edge_index, const sb_tensor *weights, int64_t size,
                           const sb_scatter_options *options) {
    sbi_edges edges;
    sbi_scatter_op op;
    SBI_REQUIRE(edge_index);
    SBI_TRY(read_op(frame, &op, "aggregate", options, sb_tensor_count(edge_index) / 2,
                    sb_tensor_requires_grad(x) || sb_tensor_requires_grad(weights)));
    SBI_TRY(read_rows(frame, &edges, "aggregate", "x", x, size));
    SBI_TRY(sbi_frame_edge_index(frame, &edges, "aggregate", edge_index));
    if (weights) {
        SBI_TRY(read_weights(frame, &edges, weights, edge_index->view.shape[1]));
    }
    return reduce(frame, out, "aggregate", &edges, op);
}

sb_status sb_aggregate(sb_context *context, sb_tensor **out, const sb_tensor *x,
                       const sb_tensor *edge_index, const sb_tensor *weights, int64_t size,
                       const sb_scatter_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, aggregate(&frame, out, x, edge_index, weights, size, options));
}

/* Reduces the rows of x by destination, and gives each edge its destination's row. */
static sb_status spread(sb_context *context, sb_tensor **out, sbi_scatter_op op, sbi_edges edges,
                        const sb_tensor *x) {
    sbi_view reduced = x->view;
    reduced.shape[0] = edges.destinations;
    edges.x = x;
    sb_tensor *rows = NULL;
    SBI_TRY(sbi_scatter(context, &rows, op, &edges, reduced.ndim, reduced.shape));
    const sb_status status = sbi_take_checked(context, out, rows, edges.to, 0);
    sb_tensor_release(rows);
    return status;
}

static sb_status softmax_rule(sbi_backward *step) {
    const sb_tensor *y = step->saved[SAVED_RESULT];
    sbi_edges edges = edges_of(step->state);
    edges.to = step->saved[SAVED_TO];
    SBI_TRY(sb_multiply(step->context, step->grads, y, step->grad));
    SBI_LET(step->scope, term, spread, SBI_SCATTER_SUM, edges, step->grads[0]);
    SBI_TRY(sb_subtract(step->context, term_slot, step->grad, term));
    return sb_multiply(step->context, step->grads, y, term);
}

static sb_status softmax_into(sbi_scope *scope, sb_tensor *y, const sbi_edges *edges) {
    sb_tensor **x = sbi_scope_slot(scope);
    SBI_TRY(sb_tensor_detach(x, edges->x));
    SBI_TRY(spread(scope->context, &y, SBI_SCATTER_MAX, *edges, *x));
    SBI_TRY(sb_subtract(scope->context, &y, *x, y));
    SBI_TRY(sb_exp(scope->context, &y, y));
    SBI_LET(scope, total, spread, SBI_SCATTER_SUM, *edges, y);
    return sb_divide(scope->context, &y, y, total);
}

static sb_status segment_softmax(sbi_frame *frame, sb_context *context, sb_tensor **out,
                                 const sb_tensor *src, const sb_tensor *index, int64_t size) {
    const char *name = "segment_softmax";
    sbi_edges edges;
    SBI_TRY(read_segments(frame, &edges, name, src, index, size));
    const sizes s = {SBI_SCATTER_SUM, edges.sources, size, edges.width, 1};
    SBI_TRY(
        sbi_frame_record(frame, &(sbi_record){name, softmax_rule, SBI_INPUTS(src), SBI_STATE(&s)}));
    const sbi_view *result;
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, src->view.ndim, src->view.shape, &result));
    sb_tensor *y = (sb_tensor *)sbi_frame_result(frame, 0);
    sbi_scope scope = {.context = context};
    SBI_TRY(sbi_scope_end(&scope, softmax_into(&scope, y, &edges)));
    SBI_TRY(sbi_frame_save(frame, SAVED_TO, edges.to));
    return sbi_frame_save(frame, SAVED_RESULT, y);
}

sb_status sb_segment_softmax(sb_context *context, sb_tensor **out, const sb_tensor *src,
                             const sb_tensor *index, int64_t size) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, segment_softmax(&frame, context, out, src, index, size));
}
