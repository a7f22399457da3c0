/* The map primitive's lines for arithmetic and tests. */
#include "cpu/kernels/map.h"

#include "math/arithmetic.h"

/* clang-format off */
#define CANONICAL(X) \
    X(add, 2) X(subtract, 2) X(multiply, 2) X(divide, 2) X(maximum, 2) X(minimum, 2) \
    X(negative, 1) X(abs, 1) X(relu, 1) X(sqrt, 1) X(divisor_grad, 3) X(maximum_grad, 3) \
    X(abs_grad, 2) X(relu_grad, 2) X(sqrt_grad, 2) X(if_true, 2) X(if_false, 2) X(if_greater, 3) \
    X(if_at_least, 3)
/* clang-format on */
CANONICAL(DEFINE_CANONICAL)

DEFINE_LINE(equal, 2, vf_truth(vf_equal(a, b)))
DEFINE_LINE(not_equal, 2, vf_truth(vf_differs(a, b)))
DEFINE_LINE(greater, 2, vf_truth(vf_greater(a, b)))
DEFINE_LINE(greater_equal, 2, vf_truth(vf_at_least(a, b)))
DEFINE_LINE(logical_and, 2, vf_truth(vm_and(vf_is_true(a), vf_is_true(b))))
DEFINE_LINE(logical_or, 2, vf_truth(vm_or(vf_is_true(a), vf_is_true(b))))
DEFINE_LINE(logical_xor, 2, vf_abs(vf_truth(vf_is_true(a)) - vf_truth(vf_is_true(b))))
DEFINE_LINE(logical_not, 1, vf_if_false(vf_splat(1), a))
DEFINE_LINE(where, 3, vf_select(vf_is_true(a), b, c))

const struct sbi_arithmetic_kernels KERNEL(arithmetic_kernels) = {{SBI_ARITHMETIC(LIST_LINE)}};
