#include "ops/put_place.h"

#include "base/args/gather.h"
#include "ops/axes.h"
#include "ops/cast.h"
#include "ops/ranges.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "tensor/tensor.h"

static sb_status place(sbi_scope *scope, sb_tensor *table, const sb_tensor *index,
                       const sb_tensor *src, int axis, sbi_combining how) {
    const sbi_view *view = &index->view;
    SBI_LET(scope, terms, sbi_as_type, src, table->view.dtype);
    sbi_gather_args args = {SBI_GATHER_ADD,       .index = *view,
                            .table = table->view, .step = table->view.strides[axis],
                            .axis = axis,         .how = how};
    sbi_broadcast_view(&args.picked, &terms->view, view->ndim, view->shape);
    for (int i = 0; i < view->ndim; i++) {
        args.table.shape[i] = view->shape[i];
    }
    args.table.strides[axis] = 0;
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, scope->context));
    return sbi_view_count(view) > 0 ? call.backend->gather(&call.exec, &args) : SB_OK;
}

sb_status sbi_put_place(sb_context *context, sb_tensor *table, const sb_tensor *index,
                        const sb_tensor *src, int axis, sbi_combining how) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, place(&scope, table, index, src, axis, how));
}

static sb_status count_sources(sbi_scope *scope, sb_tensor **out, const sb_tensor *like,
                               const sb_tensor *index, int axis) {
    SBI_LET(scope, one, sbi_integer, 1);
    SBI_LET(scope, counts, sb_tensor_create, SB_INT64, like->view.ndim, like->view.shape, NULL);
    SBI_TRY(place(scope, counts, index, one, axis, SBI_COMBINE_ADD));
    *out = sb_tensor_retain(counts);
    return SB_OK;
}

sb_status sbi_count_sources(sb_context *context, sb_tensor **out, const sb_tensor *like,
                            const sb_tensor *index, int axis) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, count_sources(&scope, out, like, index, axis));
}

sb_status sbi_count_terms(sb_context *context, sb_tensor **out, const sb_tensor *sources,
                          bool exclude_self) {
    sb_tensor *one;
    SBI_TRY(sbi_integer(context, &one, 1));
    const sb_status status = (exclude_self ? sb_maximum : sb_add)(context, out, sources, one);
    sb_tensor_release(one);
    return status;
}
