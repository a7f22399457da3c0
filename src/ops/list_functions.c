/* The list's entries for the elementary functions and activations. */
#include "base/integer.h"
#include "ops/list.h"
#include "samebits/functions.h"

/* clang-format off */
#define UNARY(X)                                                                                   \
    X(exp) X(expm1) X(log) X(log1p) X(sin) X(cos) X(tanh) X(erf) X(erfc)                           \
    X(sigmoid) X(silu) X(softplus) X(gelu) X(gelu_tanh)
/* clang-format on */

UNARY(SBI_UNARY_CALL)
SBI_BINARY_CALL(pow)
SBI_BINARY_CALL(leaky_relu)
SBI_BINARY_CALL(elu)

static const sbi_op operations[] = {{"leaky_relu", 1, {"x", "slope"}, {NULL}, call_leaky_relu},
                                    {"elu", 1, {"x", "alpha"}, {NULL}, call_elu},
                                    SBI_BINARY_ENTRY(pow) UNARY(SBI_UNARY_ENTRY)};

const sbi_op_family sbi_functions_ops = {operations, SBI_COUNT(operations)};
