/* The functions that the map primitive offers, as X(name, inputs). GPU kernels include this too. */
#ifndef SBI_BASE_ARGS_MAP_OPS_H
#define SBI_BASE_ARGS_MAP_OPS_H

#include "base/args/functions.h"
#include "base/args/special.h"

/* clang-format off */

/* On floats, vf_NAME of math/simple.h with NaN made canonical. */
#define SBI_ARITHMETIC(X) \
    X(add, 2) X(subtract, 2) X(multiply, 2) X(divide, 2) X(maximum, 2) X(minimum, 2) \
    X(negative, 1) X(abs, 1) X(relu, 1) X(sqrt, 1) \
    X(divisor_grad, 3) X(maximum_grad, 3) X(abs_grad, 2) X(relu_grad, 2) X(sqrt_grad, 2) \
    X(if_true, 2) X(if_false, 2) X(if_greater, 3) X(if_at_least, 3) \
    X(floor, 1) X(ceil, 1) X(round, 1) X(trunc, 1) X(sign, 1) X(trunc_divide, 2) \
    X(reciprocal, 1) X(reciprocal_grad, 2) X(rsqrt, 1) X(rsqrt_grad, 2) \
    X(nan_to_num, 4) X(if_finite, 2) \
    X(hardsigmoid, 1) X(hardsigmoid_grad, 2) X(hardswish, 1) X(hardswish_grad, 2) \
    X(add_scaled, 3) X(addcmul, 4) X(addcdiv, 4) X(lerp, 3) X(addcdiv_grad, 4) \
    X(times_product, 3) X(times_quotient, 3) X(times_difference, 3) X(times_complement, 2)

/* vf_map_NAME, as it is. A test gives 0 or 1. */
#define SBI_SELECTIONS(X) \
    X(equal, 2) X(not_equal, 2) X(greater, 2) X(greater_equal, 2) \
    X(logical_and, 2) X(logical_or, 2) X(logical_xor, 2) X(logical_not, 1) X(where, 3) \
    X(isnan, 1) X(isinf, 1) X(isfinite, 1)

#define SBI_MAP_NAME(name, inputs) SBI_MAP_##name,
typedef enum sbi_map_op {
    SBI_ARITHMETIC(SBI_MAP_NAME)
    SBI_SELECTIONS(SBI_MAP_NAME)
    SBI_FUNCTIONS(SBI_MAP_NAME)
    SBI_MAP_FIRST_SPECIAL, /* no function: it marks where they begin */
    SBI_SPECIAL_FUNCTIONS(SBI_MAP_NAME)
    SBI_MAP_bitwise_and, /* the rest are for integers alone: see math/integers.h */
    SBI_MAP_bitwise_or,
    SBI_MAP_bitwise_xor,
    SBI_MAP_bitwise_not,
    SBI_MAP_left_shift,
    SBI_MAP_right_shift,
    SBI_MAP_OPS
} sbi_map_op;

/* clang-format on */

#define SBI_ARGUMENTS_1 (a)
#define SBI_ARGUMENTS_2 (a, b)
#define SBI_ARGUMENTS_3 (a, b, c)
#define SBI_ARGUMENTS_4 (a, b, c, d)

#endif
