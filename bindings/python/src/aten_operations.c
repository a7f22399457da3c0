/* The library's operations in forms that only PyTorch's operators need: a product with a bias,
 * layer norm with its statistics, and the gradients of activations, from the result's gradient g
 * and the input x or the result y. */
#include "aten.h"

#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "ops/norm.h"
#include "ops/pointwise.h"
#include "samebits/shape.h"

/* clang-format off */
#define GRADIENTS(X) \
    X(relu, "y") X(tanh, "y") X(sigmoid, "y") X(silu, "x") X(softplus, "x") X(gelu, "x") \
    X(gelu_tanh, "x") X(leaky_relu, "x", "slope") X(elu, "x", "alpha")
/* clang-format on */

#define CALL(name, ...) SBI_CALL(name##_grad, sbi_map(context, out, SBI_MAP_##name##_grad, in))
#define ENTRY(name, ...) {#name "_grad", 1, {"g", __VA_ARGS__}, {NULL}, call_##name##_grad},

GRADIENTS(CALL)

/* sb_linear, for a weight that is (in, out). */
static sb_status matmul_bias(sb_context *context, sb_tensor **out, sbi_tensors in,
                             const double *params) {
    (void)params;
    SBI_REQUIRE(in[1]);
    sb_tensor *weight = NULL;
    SBI_TRY(sb_transpose(context, &weight, in[1], 0, 1));
    const sb_status status = sb_linear(context, out, in[0], weight, in[2]);
    sb_tensor_release(weight);
    return status;
}

static bool ends_with(const sbi_view *x, const sbi_list *shape) {
    return shape->count > 0 && shape->count <= x->ndim &&
           !memcmp(x->shape + (x->ndim - shape->count), shape->sizes,
                   (size_t)shape->count * sizeof *x->shape);
}

static sb_status check_layer_norm(sbi_tensors in, const sbi_list *shape) {
    SBI_REQUIRE(in[0]);
    for (int i = 0; i < 3; i++) {
        const sbi_view *view = in[i] ? &in[i]->view : NULL;
        if (view && !(ends_with(view, shape) && (i == 0 || view->ndim == shape->count))) {
            return SBI_FAIL(SB_ERROR_VALUE, "layer_norm: shape %s does not fit the normalised one",
                            SBI_SHAPE(view));
        }
    }
    return SB_OK;
}

/* `statistics` is (2, x's shape with 1 for each normalised axis), or zeros if x is empty. */
static sb_status normalize(sbi_frame *frame, sb_tensor **out, sb_tensor **statistics,
                           sbi_tensors in, const double *params) {
    const sbi_list shape = sbi_param_list(params + 1);
    SBI_TRY(check_layer_norm(in, &shape));
    const sbi_view *x = &in[0]->view;
    const int outer = x->ndim - shape.count;
    int64_t sizes[SB_MAX_DIMS + 1] = {2};
    for (int axis = 0; axis < x->ndim; axis++) {
        sizes[1 + axis] = axis < outer ? x->shape[axis] : 1;
    }
    SBI_TRY(sbi_view_count(x) > 0
                ? sbi_tensor_empty(&frame->call, statistics, SB_FLOAT32, 1 + x->ndim, sizes)
                : sb_tensor_create(NULL, statistics, SB_FLOAT32, 1 + x->ndim, sizes, NULL));
    const int64_t groups = sb_tensor_count(*statistics) / 2;
    const sbi_view rows = {(*statistics)->view.memory, 0, SB_FLOAT32, 2, {2, groups}, {groups, 1}};
    const sbi_norm_call c = {"layer_norm", in[0], in[1], in[2],
                             sbi_grouping_at(outer, SB_MAX_DIMS)};
    return sbi_frame_norm(frame, out, &c,
                          &(sbi_norm_args){SBI_LAYER_NORM, .eps = params[0], .statistics = rows});
}

/* The result, and each group's mean and reciprocal deviation. */
static sb_status native_layer_norm(sb_context *context, sb_tensor **out, sbi_tensors in,
                                   const double *params) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sb_tensor *statistics = NULL;
    sb_status status = sbi_frame_end(&frame, normalize(&frame, out, &statistics, in, params));
    for (int i = 0; i < 2 && status == SB_OK; i++) {
        status = sb_select(context, &out[1 + i], statistics, 0, i);
    }
    for (int i = 0; i < 3 && status != SB_OK; i++) {
        sb_tensor_release(out[i]);
        out[i] = NULL;
    }
    sb_tensor_release(statistics);
    return status;
}

static const sbi_op operations[] = {
    {"matmul_bias", 1, {"a", "b", "bias"}, {NULL}, matmul_bias},
    {"native_layer_norm", 3, {"x", "weight", "bias"}, {"eps", "#shape"}, native_layer_norm},
    GRADIENTS(ENTRY)};

const sbi_op_family sbi_aten_ops = {operations, SBI_COUNT(operations)};
