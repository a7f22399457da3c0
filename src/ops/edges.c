#include "ops/edges.h"

#include "base/error.h"

sb_status sbi_frame_indices(sbi_frame *frame, const sbi_view *index, const sbi_index_range *range,
                            const sb_tensor **checked) {
    const bool empty = sbi_view_count(index) == 0; /* as from an empty list, whose type is any */
    if (!empty && !sbi_dtype_is_integer(index->dtype)) {
        return SBI_FAIL(SB_ERROR_TYPE, "%s: %s is %s, but must be of an integer type", range->op,
                        range->name, sb_dtype_name(index->dtype));
    }
    SBI_TRY(sbi_frame_temporary(frame, SB_INT64, index->ndim, index->shape, checked));
    const sbi_gather_args args = {SBI_GATHER_CHECK, (*checked)->view, *index, .range = range};
    return empty ? SB_OK : frame->call.backend->gather(&frame->call.exec, &args);
}

sb_status sbi_frame_edge_index(sbi_frame *frame, sbi_edges *edges, const char *op,
                               const sb_tensor *edge_index) {
    const sbi_view *both;
    SBI_TRY(sbi_frame_input(frame, "edge_index", edge_index, &both));
    if (both->ndim != 2 || both->shape[0] != 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: edge_index has shape %s, but must be (2, edges)", op,
                        SBI_SHAPE(both));
    }
    sbi_view row = *both;
    sbi_view_swap_axes(&row, 0, 1);
    row.ndim = 1;
    SBI_TRY(sbi_frame_indices(frame, &row, &(sbi_index_range){op, "edge_index[0]", edges->sources},
                              &edges->from));
    row.offset += both->strides[0];
    return sbi_frame_indices(
        frame, &row, &(sbi_index_range){op, "edge_index[1]", edges->destinations}, &edges->to);
}

/* The tensor's own view if it is float32 in C order, or else that of such a copy. */
static sb_status dense(sbi_frame *frame, const sb_tensor *tensor, const sbi_view **view) {
    const sbi_view *own = *view = tensor ? &tensor->view : NULL;
    if (!own || (own->dtype == SB_FLOAT32 && sbi_view_is_c_order(own))) {
        return SB_OK;
    }
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, own->ndim, own->shape, &tensor));
    *view = &tensor->view;
    return sbi_frame_copy(frame, *view, own);
}

sb_status sbi_frame_scatter(sbi_frame *frame, sb_tensor **out, sbi_scatter_op op,
                            const sbi_edges *edges, int ndim, const int64_t *shape) {
    const sbi_view *result;
    SBI_TRY(sbi_frame_output(frame, out, op == SBI_SCATTER_COUNT ? SB_INT64 : SB_FLOAT32, ndim,
                             shape, &result));
    if (sbi_view_count(result) == 0) {
        return SB_OK;
    }
    sbi_scatter_args args = {.op = op,
                             .edges = sbi_view_count(&edges->to->view),
                             .sources = edges->sources,
                             .destinations = edges->destinations,
                             .width = edges->width,
                             .heads = edges->heads,
                             .to = &edges->to->view,
                             .from = edges->from ? &edges->from->view : NULL,
                             .out = result};
    SBI_TRY(dense(frame, edges->weights, &args.weights));
    SBI_TRY(dense(frame, edges->x, &args.x));
    SBI_TRY(dense(frame, edges->result, &args.result));
    SBI_TRY(dense(frame, edges->grad, &args.grad));
    if (!sbi_view_is_c_order(result)) {
        const sb_tensor *staged;
        SBI_TRY(sbi_frame_temporary(frame, result->dtype, ndim, shape, &staged));
        args.out = &staged->view;
    }
    SBI_TRY(frame->call.backend->scatter(&frame->call.exec, &args));
    return args.out == result ? SB_OK : sbi_frame_copy(frame, result, args.out);
}

sb_status sbi_scatter(sb_context *context, sb_tensor **out, sbi_scatter_op op,
                      const sbi_edges *edges, int ndim, const int64_t *shape) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, sbi_frame_scatter(&frame, out, op, edges, ndim, shape));
}
