/* Views that record their gradients. */
#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "ops/axes.h"
#include "ops/cut.h"
#include "ops/rule.h"
#include "samebits/shape.h"

/* Gives `view` of x's storage as the result, or copies it into the caller's tensor. */
static sb_status deliver(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         const sbi_view *view, sbi_record record) {
    SBI_REQUIRE(out);
    if (*out && (!sbi_view_has_shape(&(*out)->view, view->ndim, view->shape) ||
                 (*out)->view.dtype != view->dtype)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "out is %s with shape %s, but the result is %s with shape %s",
                        sb_dtype_name((*out)->view.dtype), SBI_SHAPE(&(*out)->view),
                        sb_dtype_name(view->dtype), SBI_SHAPE(view));
    }
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    record.inputs = &x;
    record.input_count = 1;
    sbi_node *node;
    SBI_TRY(sbi_node_create(&call, &node, &record));
    if (!*out) {
        return sbi_node_attach(node, out, sbi_tensor_alias(out, x, view));
    }
    sb_tensor *result;
    SBI_TRY(sbi_node_attach(node, &result, sbi_tensor_alias(&result, x, view)));
    const sb_status status = sb_copy(context, out, result);
    sb_tensor_release(result);
    return status;
}

static sb_status check_axis_count(const char *op, int ndim, const void *shape) {
    if (ndim < 0 || ndim > SB_MAX_DIMS) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: a tensor has 0 to %d axes, not %d", op, SB_MAX_DIMS,
                        ndim);
    }
    if (ndim > 0) {
        SBI_REQUIRE(shape);
    }
    return SB_OK;
}

static sb_status resolve_shape(sbi_view *view, const sbi_view *from, int ndim,
                               const int64_t *shape) {
    SBI_TRY(check_axis_count("reshape", ndim, shape));
    const int64_t count = sbi_view_count(from);
    int64_t known = 1;
    int open = -1;
    bool valid = true;
    view->ndim = ndim;
    for (int axis = 0; axis < ndim; axis++) {
        view->shape[axis] = shape[axis];
        if (shape[axis] == -1 && open < 0) {
            open = axis;
        } else {
            int64_t product;
            valid &= shape[axis] >= 0 && !__builtin_mul_overflow(known, shape[axis], &product);
            known = valid ? product : 1;
        }
    }
    if (!valid || (open < 0 ? known != count : known == 0 || count % known != 0)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "reshape: the %" PRId64 " elements of shape %s can't take shape %s", count,
                        SBI_SHAPE(from), SBI_SHAPE(view));
    }
    if (open >= 0) {
        view->shape[open] = count / known;
    }
    return SB_OK;
}

/* From the last axis, each run of x's axes that continue one another must be cut whole. */
static bool find_strides(sbi_view *view, const sbi_view *from) {
    int64_t left = 1, stride = 1;
    int own = from->ndim - 1;
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        while (left % view->shape[axis] != 0) {
            if (left == 1) {
                stride = from->strides[own];
            } else if (from->shape[own] != 1 && from->strides[own] != stride * left) {
                return false;
            }
            left *= from->shape[own--];
        }
        view->strides[axis] = stride;
        stride *= view->shape[axis];
        left /= view->shape[axis];
    }
    return true;
}

static sb_status reshape_rule(sbi_backward *step) {
    return sb_reshape(step->context, step->grads, step->grad, step->inputs[0]->ndim,
                      step->inputs[0]->shape);
}

sb_status sb_reshape(sb_context *context, sb_tensor **out, const sb_tensor *x, int ndim,
                     const int64_t *shape) {
    SBI_REQUIRE(x);
    sbi_view view = x->view;
    SBI_TRY(resolve_shape(&view, &x->view, ndim, shape));
    if (sbi_view_count(&x->view) == 0) {
        memset(view.strides, 0, sizeof view.strides);
    } else if (!find_strides(&view, &x->view)) {
        sb_tensor *dense = NULL;
        SBI_TRY(sb_copy(context, &dense, x));
        const sb_status status = sb_reshape(context, out, dense, ndim, shape);
        sb_tensor_release(dense);
        return status;
    }
    return deliver(context, out, x, &view, (sbi_record){"reshape", reshape_rule});
}

static sb_status permute_rule(sbi_backward *step) {
    return sb_permute(step->context, step->grads, step->grad, step->grad->view.ndim, step->state);
}

sb_status sb_permute(sb_context *context, sb_tensor **out, const sb_tensor *x, int ndim,
                     const int *axes) {
    SBI_REQUIRE(x);
    SBI_TRY(check_axis_count("permute", ndim, axes));
    if (ndim != x->view.ndim) {
        return SBI_FAIL(SB_ERROR_VALUE, "permute: %d axes are given, but x has shape %s", ndim,
                        SBI_SHAPE(&x->view));
    }
    sbi_view view = x->view;
    int inverse[SB_MAX_DIMS] = {0};
    unsigned seen = 0;
    for (int i = 0; i < ndim; i++) {
        int axis = axes[i];
        SBI_TRY(sbi_axis_check("permute", &x->view, &axis));
        if (seen >> axis & 1) {
            return SBI_FAIL(SB_ERROR_VALUE, "permute: axis %d is given twice", axis);
        }
        seen |= 1u << axis;
        inverse[axis] = i;
        view.shape[i] = x->view.shape[axis];
        view.strides[i] = x->view.strides[axis];
    }
    return deliver(context, out, x, &view,
                   (sbi_record){"permute", permute_rule, SBI_STATE(&inverse)});
}

sb_status sb_transpose(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis0,
                       int axis1) {
    SBI_REQUIRE(x);
    SBI_TRY(sbi_axis_check("transpose", &x->view, &axis0));
    SBI_TRY(sbi_axis_check("transpose", &x->view, &axis1));
    int axes[SB_MAX_DIMS];
    for (int axis = 0; axis < SB_MAX_DIMS; axis++) {
        axes[axis] = axis == axis0 ? axis1 : axis == axis1 ? axis0 : axis;
    }
    return sb_permute(context, out, x, x->view.ndim, axes);
}

sb_status sb_broadcast_to(sb_context *context, sb_tensor **out, const sb_tensor *x, int ndim,
                          const int64_t *shape) {
    SBI_REQUIRE(x);
    SBI_TRY(check_axis_count("broadcast_to", ndim, shape));
    sbi_view view;
    if (!sbi_broadcast_view(&view, &x->view, ndim, shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "broadcast_to: shape %s can't be broadcast to %s",
                        SBI_SHAPE(&x->view), sbi_shape_text(ndim, shape).text);
    }
    return deliver(context, out, x, &view, (sbi_record){"broadcast_to", sbi_pass_gradient});
}

static int64_t clip_bound(int64_t bound, int64_t size, int64_t step) {
    const int64_t before = step < 0 ? -1 : 0;
    return sbi_max(before, sbi_min(size + before, bound < 0 ? bound + size : bound));
}

sb_status sb_slice(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                   int64_t start, int64_t stop, int64_t step) {
    SBI_REQUIRE(x);
    SBI_TRY(sbi_axis_check("slice", &x->view, &axis));
    if (step == 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "slice: step must not be 0");
    }
    const int64_t size = x->view.shape[axis];
    sbi_cut c = {.axis = axis, .start = clip_bound(start, size, step), .step = step};
    const int64_t span = clip_bound(stop, size, step) - c.start;
    if (span != 0 && (span < 0) == (step < 0)) {
        c.count = (span + (step < 0 ? 1 : -1)) / step + 1;
    }
    const sbi_view view = sbi_cut_view(x->view, &c);
    return deliver(context, out, x, &view, (sbi_record){"slice", sbi_cut_rule, SBI_STATE(&c)});
}

sb_status sb_select(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                    int64_t index) {
    SBI_REQUIRE(x);
    SBI_TRY(sbi_axis_check("select", &x->view, &axis));
    const int64_t size = x->view.shape[axis];
    if (index < -size || index >= size) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "select: index is %" PRId64 ", but axis %d of shape %s has %" PRId64
                        " elements",
                        index, axis, SBI_SHAPE(&x->view), size);
    }
    const sbi_cut c = {axis, index < 0 ? index + size : index, 1, 1, true};
    const sbi_view view = sbi_cut_view(x->view, &c);
    return deliver(context, out, x, &view, (sbi_record){"select", sbi_cut_rule, SBI_STATE(&c)});
}
