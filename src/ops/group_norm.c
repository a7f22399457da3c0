#include "ops/group_norm.h"

#include <inttypes.h>

#include "ops/pointwise.h"
#include "ops/scope.h"
#include "samebits/norm.h"
#include "samebits/shape.h"
#include "tensor/tensor.h"

/* A parameter in a shape that broadcasts along x's later axes; `absent` if there is none. */
static sb_status by_channel(sb_context *context, sb_tensor **out, const char *name,
                            const sb_tensor *given, const sbi_view *x, float absent) {
    if (!given) {
        return sb_scalar(context, out, absent);
    }
    if (!sbi_view_has_shape(&given->view, 1, &x->shape[1])) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "group_norm: %s has shape %s, but x has %" PRId64 " channels", name,
                        SBI_SHAPE(&given->view), x->shape[1]);
    }
    int64_t shape[SB_MAX_DIMS];
    for (int axis = 1; axis < x->ndim; axis++) {
        shape[axis - 1] = axis == 1 ? x->shape[1] : 1;
    }
    return sb_reshape(context, out, given, x->ndim - 1, shape);
}

static sb_status group_norm(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                            const sb_tensor *weight, const sb_tensor *bias, int64_t groups,
                            double eps) {
    SBI_REQUIRE(x);
    const sbi_view *view = &x->view;
    if (view->ndim < 2 || groups < 1 || view->shape[1] % groups != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "group_norm: x has shape %s, but must be (batch, channels, ...), with "
                        "channels that %" PRId64 " groups divide",
                        SBI_SHAPE(view), groups);
    }
    SBI_LET(scope, factors, by_channel, "weight", weight, view, 1);
    SBI_LET(scope, terms, by_channel, "bias", bias, view, -0.0f);
    const int64_t shape[3] = {view->shape[0], groups,
                              sbi_shape_count(view->ndim - 1, view->shape + 1) / groups};
    const sb_norm_options options = {sizeof options, eps, 1};
    SBI_LET(scope, rows, sb_reshape, x, 3, shape);
    SBI_LET(scope, standard, sb_layer_norm, rows, NULL, NULL, &options);
    SBI_LET(scope, h, sb_reshape, standard, view->ndim, view->shape);
    return sbi_add_scaled(scope->context, out, terms, h, factors);
}

sb_status sbi_group_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         const sb_tensor *weight, const sb_tensor *bias, int64_t groups,
                         double eps) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, group_norm(&scope, out, x, weight, bias, groups, eps));
}
