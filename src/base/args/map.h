/* The map primitive: one function, applied element by element. */
#ifndef SBI_BASE_ARGS_MAP_H
#define SBI_BASE_ARGS_MAP_H

#include "base/args/functions.h"
#include "base/backend.h"

#define SBI_MAP_INPUTS 4

/* X(name, inputs). math/arithmetic.h defines each on floats, and cpu/map_integers.c on integers.
 * A test gives 0 or 1. */
/* clang-format off */
#define SBI_ARITHMETIC(X) \
    X(add, 2) X(subtract, 2) X(multiply, 2) X(divide, 2) X(maximum, 2) X(minimum, 2) \
    X(negative, 1) X(abs, 1) X(relu, 1) X(sqrt, 1) X(equal, 2) X(not_equal, 2) X(greater, 2) \
    X(greater_equal, 2) X(logical_and, 2) X(logical_or, 2) X(logical_xor, 2) X(logical_not, 1) \
    X(where, 3) X(divisor_grad, 3) X(maximum_grad, 3) X(abs_grad, 2) X(relu_grad, 2) \
    X(sqrt_grad, 2) X(if_true, 2) X(if_false, 2) X(if_greater, 3) X(if_at_least, 3)
/* clang-format on */

#define SBI_MAP_NAME(name, inputs) SBI_MAP_##name,
typedef enum sbi_map_op {
    SBI_ARITHMETIC(SBI_MAP_NAME)
    SBI_FUNCTIONS(SBI_MAP_NAME) SBI_MAP_floor_divide, /* these two are for integers alone */
    SBI_MAP_remainder,
    SBI_MAP_OPS
} sbi_map_op;

/* The views have one shape and any types: inputs are cast to float32, or to int64 if `integers`,
 * and the result to out's type. `out` may be the very view that an input is. */
struct sbi_map_args {
    sbi_map_op op;
    bool integers;
    int count;
    sbi_view out, in[SBI_MAP_INPUTS];
};

#endif
