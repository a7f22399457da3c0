/* What PyTorch's operators need beside the library's list: a product with a bias, and the
 * gradients of activations, from the result's gradient g and the input x or the result y. */
#include "aten.h"

#include "base/error.h"
#include "base/integer.h"
#include "ops/pointwise.h"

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
    sb_tensor *weight;
    SBI_TRY(sb_tensor_transpose(&weight, in[1], 0, 1));
    const sb_status status = sb_linear(context, out, in[0], weight, in[2]);
    sb_tensor_release(weight);
    return status;
}

static const sbi_op operations[] = {{"matmul_bias", 1, {"a", "b", "bias"}, {NULL}, matmul_bias},
                                    GRADIENTS(ENTRY)};

const sbi_op_family sbi_aten_ops = {operations, SBI_COUNT(operations)};
