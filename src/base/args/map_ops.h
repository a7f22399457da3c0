/* The functions that the map primitive offers, as X(name, inputs). GPU kernels include this too. */
#ifndef SBI_BASE_ARGS_MAP_OPS_H
#define SBI_BASE_ARGS_MAP_OPS_H

#include "base/args/functions.h"

/* clang-format off */

/* On floats, vf_NAME of math/arithmetic.h with NaN made canonical. */
#define SBI_ARITHMETIC(X) \
    X(add, 2) X(subtract, 2) X(multiply, 2) X(divide, 2) X(maximum, 2) X(minimum, 2) \
    X(negative, 1) X(abs, 1) X(relu, 1) X(sqrt, 1) \
    X(divisor_grad, 3) X(maximum_grad, 3) X(abs_grad, 2) X(relu_grad, 2) X(sqrt_grad, 2) \
    X(if_true, 2) X(if_false, 2) X(if_greater, 3) X(if_at_least, 3)

/* vf_map_NAME, as it is. A test gives 0 or 1. */
#define SBI_SELECTIONS(X) \
    X(equal, 2) X(not_equal, 2) X(greater, 2) X(greater_equal, 2) \
    X(logical_and, 2) X(logical_or, 2) X(logical_xor, 2) X(logical_not, 1) X(where, 3)

#define SBI_MAP_NAME(name, inputs) SBI_MAP_##name,
typedef enum sbi_map_op {
    SBI_ARITHMETIC(SBI_MAP_NAME)
    SBI_SELECTIONS(SBI_MAP_NAME)
    SBI_FUNCTIONS(SBI_MAP_NAME)
    SBI_MAP_floor_divide, /* these two are for integers alone: see math/integers.h */
    SBI_MAP_remainder,
    SBI_MAP_OPS
} sbi_map_op;

/* clang-format on */

#define SBI_ARGUMENTS_1 (a)
#define SBI_ARGUMENTS_2 (a, b)
#define SBI_ARGUMENTS_3 (a, b, c)
#define SBI_ARGUMENTS_4 (a, b, c, d)

#endif
