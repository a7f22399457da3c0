/* take, embedding and gather. */
#include "samebits/index.h"

#include <inttypes.h>

#include "base/options.h"
#include "ops/axes.h"
#include "ops/edges.h"
#include "ops/rule.h"
#include "samebits/shape.h"

/* Declares the output, whose shape is that of the index and the table, and picks into it. */
static sb_status pick(sbi_frame *frame, sb_tensor **out, sbi_gather_args *args) {
    const sbi_view *result;
    SBI_TRY(sbi_frame_output(frame, out, args->table.dtype, args->table.ndim, args->table.shape,
                             &result));
    args->op = SBI_GATHER_PICK;
    args->picked = *result;
    return sbi_view_count(result) > 0 ? frame->call.backend->gather(&frame->call.exec, args)
                                      : SB_OK;
}

static sb_status pick_along(sbi_frame *frame, sb_tensor **out, const sbi_view *x,
                            const sbi_view *index, int axis) {
    sbi_gather_args args = {.index = *index, .table = *x, .step = x->strides[axis]};
    args.index.ndim = args.table.ndim = x->ndim - 1 + index->ndim;
    for (int i = 0; i < args.table.ndim; i++) {
        const bool indexed = i >= axis && i < axis + index->ndim;
        const int own = indexed ? i - axis : i < axis ? i : i + 1 - index->ndim;
        args.index.shape[i] = args.table.shape[i] = (indexed ? index : x)->shape[own];
        args.index.strides[i] = indexed ? index->strides[own] : 0;
        args.table.strides[i] = indexed ? 0 : x->strides[own];
    }
    return pick(frame, out, &args);
}

sb_status sbi_take_checked(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *index, int axis) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, pick_along(&frame, out, &x->view, &index->view, axis));
}

typedef struct taking {
    int axis;
    int64_t padding; /* the row whose gradient is +0, or -1 */
} taking;

/* A view whose first `before` axes have changed places with the `count` after them. */
static sb_status exchange_axes(sb_context *context, sb_tensor **out, const sb_tensor *x, int before,
                               int count) {
    int axes[SB_MAX_DIMS];
    for (int i = 0; i < x->view.ndim; i++) {
        axes[i] = i < count ? before + i : i < count + before ? i - count : i;
    }
    return sb_permute(context, out, x, x->view.ndim, axes);
}

static sb_status clear_row(sbi_scope *scope, const sb_tensor *x, int64_t index) {
    SBI_LET(scope, zero, sb_tensor_create, SB_FLOAT32, 0, NULL, NULL);
    sb_tensor **row = sbi_scope_slot(scope);
    SBI_TRY(sb_select(scope->context, row, x, 0, index));
    return sb_copy(scope->context, row, zero);
}

/* A scatter along the first axis, to which the indexed axes are moved. */
static sb_status take_rule(sbi_backward *step) {
    const taking *t = step->state;
    const sbi_node *x = step->inputs[0];
    int64_t shape[SB_MAX_DIMS] = {x->shape[t->axis]};
    for (int i = 1; i < x->ndim; i++) {
        shape[i] = x->shape[i - (i <= t->axis)];
    }
    SBI_LET(step->scope, rows, exchange_axes, step->grad, t->axis, step->saved[0]->view.ndim);
    const sbi_edges edges = {.to = step->saved[0],
                             .x = rows,
                             .sources = sb_tensor_count(step->saved[0]),
                             .destinations = shape[0],
                             .width = sbi_shape_count(x->ndim - 1, shape + 1),
                             .heads = 1};
    SBI_LET(step->scope, sums, sbi_scatter, SBI_SCATTER_SUM, &edges, x->ndim, shape);
    if (t->padding >= 0) {
        SBI_TRY(clear_row(step->scope, sums, t->padding));
    }
    if (t->axis > 0) {
        return exchange_axes(step->context, step->grads, sums, 1, t->axis);
    }
    step->grads[0] = sb_tensor_retain(sums);
    return SB_OK;
}

/* The inputs have been declared, and the axis checked. */
static sb_status take_along(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                            const sbi_view *index, const sbi_index_range *range, taking t) {
    if (x->view.ndim - 1 + index->ndim > SB_MAX_DIMS) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: the result would have %d axes, but the most is %d",
                        range->op, x->view.ndim - 1 + index->ndim, SB_MAX_DIMS);
    }
    const sb_tensor *checked;
    SBI_TRY(sbi_frame_indices(frame, index, range, &checked));
    SBI_TRY(
        sbi_frame_record(frame, &(sbi_record){range->op, take_rule, SBI_INPUTS(x), SBI_STATE(&t)}));
    SBI_TRY(pick_along(frame, out, &x->view, &checked->view, t.axis));
    return sbi_frame_save(frame, 0, checked);
}

static sb_status take(sbi_frame *frame, sb_tensor **out, const sb_tensor *x, const sb_tensor *index,
                      int axis) {
    const sbi_view *table, *indices;
    SBI_TRY(sbi_frame_input(frame, "x", x, &table));
    SBI_TRY(sbi_frame_input(frame, "index", index, &indices));
    SBI_TRY(sbi_axis_check("take", table, &axis));
    const sbi_index_range range = {"take", "index", table->shape[axis], true};
    return take_along(frame, out, x, indices, &range, (taking){axis, -1});
}

sb_status sb_take(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *index,
                  int axis) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, take(&frame, out, x, index, axis));
}

static sb_status embedding(sbi_frame *frame, sb_tensor **out, const sb_tensor *ids,
                           const sb_tensor *weight, const sb_embedding_options *given) {
    sb_embedding_options options = {0};
    SBI_TRY(sbi_options_read(&options, sizeof options,
                             SBI_SIZE_THROUGH(sb_embedding_options, has_padding), given));
    const sbi_view *table, *indices;
    SBI_TRY(sbi_frame_input(frame, "ids", ids, &indices));
    SBI_TRY(sbi_frame_input(frame, "weight", weight, &table));
    if (table->ndim != 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "embedding: weight has shape %s, but must be (rows, dim)",
                        SBI_SHAPE(table));
    }
    const int64_t rows = table->shape[0], padding = options.padding_index;
    if (options.has_padding && (padding < -rows || padding >= rows)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "embedding: the padding index is %" PRId64 ", but weight has %" PRId64
                        " rows",
                        padding, rows);
    }
    const taking t = {0, !options.has_padding ? -1 : padding < 0 ? padding + rows : padding};
    return take_along(frame, out, weight, indices, &(sbi_index_range){"embedding", "ids", rows}, t);
}

sb_status sb_embedding(sb_context *context, sb_tensor **out, const sb_tensor *ids,
                       const sb_tensor *weight, const sb_embedding_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, embedding(&frame, out, ids, weight, options));
}

/* The table and the checked indices, both seen in the shape of the picked elements. */
static sbi_gather_args pair_up(const sbi_view *x, const sbi_view *index, const int64_t *shape,
                               int axis) {
    sbi_gather_args args = {.table = *x, .step = x->strides[axis], .axis = axis};
    sbi_broadcast_view(&args.index, index, x->ndim, shape);
    for (int i = 0; i < x->ndim; i++) {
        args.table.shape[i] = shape[i];
    }
    args.table.strides[axis] = 0;
    return args;
}

static sb_status add_back(sbi_frame *frame, sbi_backward *step) {
    const sbi_view *g = &step->grad->view, *sums;
    const sbi_call *call = &frame->call;
    SBI_TRY(sbi_frame_output(frame, step->grads, SB_FLOAT32, step->inputs[0]->ndim,
                             step->inputs[0]->shape, &sums));
    if (sbi_view_count(sums) > 0) {
        SBI_TRY(call->backend->write(&call->exec, sums, NULL));
    }
    sbi_gather_args args =
        pair_up(sums, &step->saved[0]->view, g->shape, *(const int *)step->state);
    args.op = SBI_GATHER_ADD;
    args.picked = *g;
    return sbi_view_count(g) > 0 ? call->backend->gather(&call->exec, &args) : SB_OK;
}

static sb_status gather_rule(sbi_backward *step) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, step->context));
    return sbi_frame_end(&frame, add_back(&frame, step));
}

static sb_status gather(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *index, int axis) {
    const sbi_view *table, *indices;
    SBI_TRY(sbi_frame_input(frame, "x", x, &table));
    SBI_TRY(sbi_frame_input(frame, "index", index, &indices));
    SBI_TRY(sbi_axis_check("gather", table, &axis));
    bool fits = indices->ndim == table->ndim;
    sbi_view distinct = *indices; /* an expanded index is checked, and saved, once */
    for (int i = 0; fits && i < table->ndim; i++) {
        fits = i == axis || indices->shape[i] <= table->shape[i];
        distinct.shape[i] = indices->strides[i] == 0 ? indices->shape[i] > 0 : indices->shape[i];
    }
    if (!fits) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "gather: index has shape %s and x has %s, but index must have as many axes "
                        "and be no longer, except along axis %d",
                        SBI_SHAPE(indices), SBI_SHAPE(table), axis);
    }
    const sb_tensor *checked;
    const sbi_index_range range = {"gather", "index", table->shape[axis]};
    SBI_TRY(sbi_frame_indices(frame, &distinct, &range, &checked));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"gather", gather_rule, SBI_INPUTS(x), SBI_STATE(&axis)}));
    sbi_gather_args args = pair_up(table, &checked->view, indices->shape, axis);
    SBI_TRY(pick(frame, out, &args));
    return sbi_frame_save(frame, 0, checked);
}

sb_status sb_gather(sb_context *context, sb_tensor **out, const sb_tensor *x,
                    const sb_tensor *index, int axis) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, gather(&frame, out, x, index, axis));
}
