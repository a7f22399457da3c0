/* The list's entries for the elementary functions and activations. */
#include "ops/entry.h"
#include "ops/pointwise.h"
#include "samebits/functions.h"

/* clang-format off */
#define UNARY(X)                                                                                   \
    X(exp) X(expm1) X(log) X(log1p) X(sin) X(cos) X(tanh) X(erf) X(erfc)                           \
    X(sigmoid) X(silu) X(softplus) X(gelu) X(gelu_tanh)                                            \
    X(exp2) X(log2) X(log10) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(asinh) X(acosh)      \
    X(atanh) X(lgamma) X(digamma) X(erfinv) X(logit) X(log_sigmoid) X(mish) X(hardsigmoid)         \
    X(hardswish)
#define BINARY(X) X(pow) X(atan2) X(logaddexp) X(xlogy)
/* clang-format on */

UNARY(SBI_UNARY_CALL)
BINARY(SBI_BINARY_CALL)
SBI_CALL(trigamma, sbi_trigamma(context, out, in[0]))
SBI_BINARY_CALL(leaky_relu)
SBI_BINARY_CALL(elu)

static const sbi_op operations[] = {{"leaky_relu", 1, {"x", "slope"}, {NULL}, call_leaky_relu},
                                    {"elu", 1, {"x", "alpha"}, {NULL}, call_elu},
                                    SBI_UNARY_ENTRY(trigamma) BINARY(SBI_BINARY_ENTRY)
                                        UNARY(SBI_UNARY_ENTRY)};

const sbi_op_family sbi_functions_ops = {operations, SBI_COUNT(operations)};
