/* The list's entries for matrix products. */
#include "base/error.h"
#include "ops/entry.h"
#include "ops/host_matmul.h"
#include "ops/matmul.h"
#include "samebits/fixed.h"

SBI_BINARY_CALL(matmul)
SBI_UNARY_CALL(fixed_decode)
SBI_CALL(linear, sb_linear(context, out, in[0], in[1], in[2]))

static sb_status matmul_packed(sb_context *context, sb_tensor **out, sbi_tensors in,
                               const double *params) {
    (void)params;
    sb_packed *packed;
    SBI_TRY(sb_pack(context, &packed, in[1]));
    const sb_status status = sb_matmul_packed(context, out, in[0], packed);
    sb_packed_destroy(packed);
    return status;
}

static sb_status gemm(sb_context *context, sb_tensor **out, sbi_tensors in, const double *params) {
    return sbi_gemm(context, out, in[0], in[1], in[2], (float)params[0],
                    in[2] ? (float)params[1] : 0);
}

static sb_status fixed_matmul(sb_context *context, sb_tensor **out, sbi_tensors in,
                              const double *params) {
    const sb_fixed_options options = {.size = sizeof options,
                                      .relu = params[0] != 0,
                                      .wrap = params[1] != 0,
                                      .encoded = params[2] != 0};
    return sb_fixed_matmul(context, out, in[0], in[1], &options);
}

static const sbi_op operations[] = {
    {"matmul", 1, {"a", "b"}, {NULL}, call_matmul, sbi_matmul_from_host},
    {"linear", 1, {"x", "weight", "bias"}, {NULL}, call_linear},
    {"matmul_packed", 1, {"a", "b"}, {NULL}, matmul_packed},
    {"gemm", 1, {"a", "b", "c"}, {"alpha", "beta"}, gemm},
    {"fixed_matmul", 1, {"a", "b"}, {"relu", "wrap", "encoded"}, fixed_matmul},
    {"fixed_decode", 1, {"x"}, {NULL}, call_fixed_decode},
};

const sbi_op_family sbi_product_ops = {operations, SBI_COUNT(operations)};
