/* sort, argsort and topk. A value's gradient goes back to where the value came from. */
#include "samebits/sort.h"

#include <inttypes.h>

#include "base/args/sort.h"
#include "ops/axes.h"
#include "ops/frame.h"
#include "ops/rule.h"

typedef struct request {
    const char *name;
    int axis;
    bool descending, has_values;
    const int64_t *k; /* NULL for all */
} request;

static sb_status run(const sbi_call *call, sbi_sort_args *args, int axis) {
    if (sbi_view_count(&args->indices) == 0) {
        return SB_OK;
    }
    const int last = args->x.ndim - 1;
    sbi_view_swap_axes(&args->x, axis, last);
    sbi_view_swap_axes(&args->values, axis, last);
    sbi_view_swap_axes(&args->indices, axis, last);
    return call->backend->sort(&call->exec, args);
}

static sb_status sort_rule(sbi_backward *step) {
    const sbi_node *x = step->inputs[0];
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, step->context));
    SBI_TRY(sb_tensor_create(step->context, step->grads, SB_FLOAT32, x->ndim, x->shape, NULL));
    sbi_sort_args args = {.backward = true,
                          .has_values = true,
                          .x = step->grads[0]->view,
                          .values = step->grad->view,
                          .indices = step->saved[0]->view};
    return run(&call, &args, *(const int *)step->state);
}

/* Checks the request, and turns x's shape into that of the results. */
static sb_status find_shape(request *r, sbi_view *x) {
    SBI_TRY(sbi_axis_check(r->name, x, &r->axis));
    const int64_t n = x->shape[r->axis], k = r->k ? *r->k : n;
    if (n > UINT32_MAX) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: axis %d has %" PRId64 " elements, but must have fewer than 2^32",
                        r->name, r->axis, n);
    }
    if (k < 0 || k > n) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: k is %" PRId64 ", but must be 0 to %" PRId64 ", the size of axis %d",
                        r->name, k, n, r->axis);
    }
    x->shape[r->axis] = k;
    return SB_OK;
}

static sb_status sort(sbi_frame *frame, sb_tensor **values, sb_tensor **indices, const sb_tensor *x,
                      request r) {
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    sbi_view like = *from;
    SBI_TRY(find_shape(&r, &like));
    sbi_sort_args args = {.descending = r.descending, .has_values = r.has_values, .x = *from};
    if (r.has_values) {
        const sb_dtype dtype = sbi_dtype_is_float(from->dtype) ? SB_FLOAT32 : from->dtype;
        SBI_TRY(sbi_frame_record(
            frame, &(sbi_record){r.name, sort_rule, SBI_INPUTS(x), SBI_STATE(&r.axis)}));
        SBI_TRY(sbi_frame_output(frame, values, dtype, like.ndim, like.shape, &to));
        args.values = *to;
    }
    SBI_TRY(sbi_frame_output(frame, indices, SB_INT64, like.ndim, like.shape, &to));
    args.indices = *to;
    SBI_TRY(run(&frame->call, &args, r.axis));
    return r.has_values ? sbi_frame_save(frame, 0, sbi_frame_result(frame, 1)) : SB_OK;
}

static sb_status sort_in_frame(sb_context *context, sb_tensor **values, sb_tensor **indices,
                               const sb_tensor *x, request r) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, sort(&frame, values, indices, x, r));
}

sb_status sb_sort(sb_context *context, sb_tensor **values, sb_tensor **indices, const sb_tensor *x,
                  int axis, bool descending) {
    return sort_in_frame(context, values, indices, x, (request){"sort", axis, descending, true});
}

sb_status sb_argsort(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                     bool descending) {
    return sort_in_frame(context, NULL, out, x, (request){"argsort", axis, descending, false});
}

sb_status sb_topk(sb_context *context, sb_tensor **values, sb_tensor **indices, const sb_tensor *x,
                  int64_t k, int axis, bool largest) {
    return sort_in_frame(context, values, indices, x, (request){"topk", axis, largest, true, &k});
}
