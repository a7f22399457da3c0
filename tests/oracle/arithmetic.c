/* Arithmetic, comparisons, where and clamp, with broadcasting. */
#include <math.h>
#include <stdlib.h>

#include "elementwise.h"

/* name, inputs, typing, on floats, on integers (ua and ub are unsigned), and the two gradients. */
#define WITH_GRADIENTS(X)                                                                          \
    X(add, 2, NUMBERS, a + b, ua + ub, g, g)                                                       \
    X(subtract, 2, NUMBERS, a - b, ua - ub, g, -g)                                                 \
    X(multiply, 2, NUMBERS, (a * b), (ua * ub), (g * b), (g * a))                                  \
    X(divide, 2, FLOATS, a / b, 0, g / b, -((g / b) * y))                                          \
    X(maximum, 2, NUMBERS, oracle_maximum(a, b), a > b ? a : b, SHARE(a, b), SHARE(b, a))          \
    X(minimum, 2, NUMBERS, oracle_minimum(a, b), a < b ? a : b, SHARE(b, a), SHARE(a, b))          \
    X(negative, 1, NUMBERS, -a, -ua, -g, 0)                                                        \
    X(abs, 1, NUMBERS, fabsf(a), a<0 ? -ua : ua, a> 0 ? g : a < 0 ? -g : 0, 0)                     \
    X(relu, 1, NUMBERS, oracle_maximum(a, 0), a > 0 ? a : 0, y <= 0 ? 0 : g, 0)                    \
    X(sqrt, 1, FLOATS, sqrtf(a), 0, g / (y + y), 0)
#define SHARE(own, other) ((own) < (other) ? 0 : (own) == (other) ? g * 0.5f : g)

#define BOUNDS(X)                                                                                  \
    X(lift, 2, NUMBERS, oracle_maximum(a, b), a > b ? a : b, a >= b ? g : 0, b > a ? g : 0)        \
    X(cap, 2, NUMBERS, oracle_minimum(a, b), a<b ? a : b, b >= a ? g : 0, a> b ? g : 0)

#define A_TEST(X, name, inputs, holds) X(name, inputs, TEST, holds, holds, 0, 0)
/* clang-format off */
#define WITHOUT_GRADIENTS(X) \
    A_TEST(X, equal, 2, a == b) A_TEST(X, not_equal, 2, a != b) A_TEST(X, less, 2, a < b) \
    A_TEST(X, less_equal, 2, a <= b) A_TEST(X, greater, 2, a > b) \
    A_TEST(X, greater_equal, 2, a >= b) A_TEST(X, logical_and, 2, a != 0 && b != 0) \
    A_TEST(X, logical_or, 2, a != 0 || b != 0) A_TEST(X, logical_xor, 2, (a != 0) != (b != 0)) \
    A_TEST(X, logical_not, 1, a == 0) X(isnan, 1, TEST, isnan(a), 0, 0) \
    X(isinf, 1, TEST, isinf(a), 0, 0) X(isfinite, 1, TEST, isfinite(a), 1, 0)
/* clang-format on */

WITH_GRADIENTS(DEFINE_RUN)
WITH_GRADIENTS(DEFINE_RULE)
WITHOUT_GRADIENTS(DEFINE_RUN)
BOUNDS(DEFINE)

/* x raised to `low`, as a tensor that owns its data; x itself if there is no such bound. */
static sb_tensor *lifted(const sb_tensor *const *in) {
    if (!in[1]) {
        return sb_tensor_retain((sb_tensor *)in[0]);
    }
    oracle_array array;
    oracle_apply(&lift_function, &array, in);
    return oracle_wrap(array);
}

static bool run_clamp(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)params;
    if (!in[2]) {
        return oracle_apply(&lift_function, out, in);
    }
    sb_tensor *x = lifted(in);
    const bool valid = oracle_apply(&cap_function, out, (const sb_tensor *const[]){x, in[2]});
    sb_tensor_release(x);
    return valid;
}

static void rule_clamp(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                       const double *params) {
    (void)params;
    oracle_array upper[2] = {0};
    if (in[2]) {
        sb_tensor *x = lifted(in);
        oracle_differentiate(&cap_function, upper, grad, (const sb_tensor *const[]){x, in[2]});
        sb_tensor_release(x);
        grads[2] = upper[1];
    }
    if (in[1]) {
        oracle_differentiate(&lift_function, grads, in[2] ? upper[0].data : grad, in);
        free(upper[0].data);
    } else {
        grads[0] = upper[0];
    }
}

static bool run_where(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)params;
    *out = oracle_broadcast_new(oracle_common_type(in + 1, 2), in, 3);
    for (int64_t i = 0; i < out->count; i++) {
        const sb_tensor *from = oracle_operand(in[0], out, i) != 0 ? in[1] : in[2];
        oracle_copy_element(out, i, from, oracle_broadcast(from, out->ndim, out->shape, i));
    }
    return true;
}

static void rule_where(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                       const double *params) {
    (void)params;
    for (int input = 1; input <= 2; input++) {
        oracle_array terms = oracle_broadcast_new(SB_FLOAT32, in, 3);
        for (int64_t i = 0; i < terms.count; i++) {
            ((float *)terms.data)[i] =
                (oracle_operand(in[0], &terms, i) != 0) == (input == 1) ? grad[i] : 0;
        }
        grads[input] = oracle_sum_down(terms, in[input]);
    }
}

const oracle_entry oracle_arithmetic_entries[] = {
    {"where", run_where, rule_where},
    {"clamp", run_clamp, rule_clamp},
    WITH_GRADIENTS(ENTRY_WITH_RULE) WITHOUT_GRADIENTS(ENTRY){NULL, NULL, NULL},
};
