/* Arithmetic, comparisons, where and clamp, with broadcasting. */
#include <math.h>
#include <stdlib.h>

#include "oracle.h"

static float maximum(float a, float b) {
    return isnan(a) || isnan(b) ? NAN : a > b || (a == b && signbit(b)) ? a : b;
}

static float minimum(float a, float b) {
    return isnan(a) || isnan(b) ? NAN : a < b || (a == b && signbit(a)) ? a : b;
}

/* Wraps where the quotient is 2^63. */
static uint64_t floor_quotient(int64_t a, int64_t b) {
    const uint64_t top = a < 0 ? -(uint64_t)a : (uint64_t)a,
                   bottom = b < 0 ? -(uint64_t)b : (uint64_t)b;
    return b == 0 ? 0 : (a < 0) == (b < 0) ? top / bottom : -((top + bottom - 1) / bottom);
}

typedef enum typing {
    FLOATS,
    NUMBERS,
    INTEGERS,
    TEST
} typing;

typedef struct function {
    int inputs;
    typing typing;
    float (*real)(float a, float b);
    uint64_t (*integer)(int64_t a, int64_t b);
    float (*gradient)(int input, float g, float a, float b, float y);
} function;

static oracle_array broadcast(sb_dtype dtype, const sb_tensor *const *inputs, int count) {
    int ndim = 0;
    int64_t shape[SB_MAX_DIMS];
    for (int i = 0; i < count; i++) {
        ndim = sb_tensor_ndim(inputs[i]) > ndim ? sb_tensor_ndim(inputs[i]) : ndim;
    }
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = 1;
        for (int i = 0; i < count; i++) {
            const int own = axis - ndim + sb_tensor_ndim(inputs[i]);
            if (own >= 0 && sb_tensor_shape(inputs[i])[own] != 1) {
                shape[axis] = sb_tensor_shape(inputs[i])[own];
            }
        }
    }
    return oracle_array_new(dtype, ndim, shape);
}

static long double operand(const sb_tensor *tensor, const oracle_array *result, int64_t index) {
    return oracle_element(tensor, oracle_broadcast(tensor, result->ndim, result->shape, index));
}

static bool apply(const function *f, oracle_array *out, const sb_tensor *const *inputs) {
    const sb_dtype common = oracle_common_type(inputs, f->inputs);
    const bool exact = f->typing != FLOATS && !oracle_is_float(common);
    *out = broadcast(f->typing == TEST ? SB_BOOL : exact ? common : SB_FLOAT32, inputs, f->inputs);
    const sb_tensor *last = inputs[f->inputs - 1];
    if (exact ? sb_tensor_dtype(inputs[0]) == SB_UINT64 || sb_tensor_dtype(last) == SB_UINT64
              : f->typing == INTEGERS) {
        return false;
    }
    for (int64_t i = 0; i < out->count; i++) {
        const long double a = operand(inputs[0], out, i), b = operand(last, out, i);
        if (exact) {
            oracle_store_integer(out, i, f->integer((int64_t)a, (int64_t)b));
        } else if (f->typing == TEST) {
            oracle_store_integer(out, i, f->real((float)a, (float)b) != 0);
        } else {
            ((float *)out->data)[i] = oracle_canonical(f->real((float)a, (float)b));
        }
    }
    return true;
}

static void differentiate(const function *f, oracle_array *grads, const float *grad,
                          const sb_tensor *const *inputs) {
    for (int input = 0; input < f->inputs; input++) {
        oracle_array terms = broadcast(SB_FLOAT32, inputs, f->inputs);
        for (int64_t i = 0; i < terms.count; i++) {
            const float a = (float)operand(inputs[0], &terms, i),
                        b = (float)operand(inputs[f->inputs - 1], &terms, i);
            ((float *)terms.data)[i] =
                oracle_canonical(f->gradient(input, grad[i], a, b, f->real(a, b)));
        }
        grads[input] = oracle_sum_down(terms, inputs[input]);
    }
}

/* name, inputs, typing, on floats, on integers (ua and ub are unsigned), and the two gradients. */
#define WITH_GRADIENTS(X)                                                                          \
    X(add, 2, NUMBERS, a + b, ua + ub, g, g)                                                       \
    X(subtract, 2, NUMBERS, a - b, ua - ub, g, -g)                                                 \
    X(multiply, 2, NUMBERS, (a * b), (ua * ub), (g * b), (g * a))                                  \
    X(divide, 2, FLOATS, a / b, 0, g / b, -((g / b) * y))                                          \
    X(maximum, 2, NUMBERS, maximum(a, b), a > b ? a : b, SHARE(a, b), SHARE(b, a))                 \
    X(minimum, 2, NUMBERS, minimum(a, b), a < b ? a : b, SHARE(b, a), SHARE(a, b))                 \
    X(negative, 1, NUMBERS, -a, -ua, -g, 0)                                                        \
    X(abs, 1, NUMBERS, fabsf(a), a<0 ? -ua : ua, a> 0 ? g : a < 0 ? -g : 0, 0)                     \
    X(relu, 1, NUMBERS, maximum(a, 0), a > 0 ? a : 0, y <= 0 ? 0 : g, 0)                           \
    X(sqrt, 1, FLOATS, sqrtf(a), 0, g / (y + y), 0)
#define SHARE(own, other) ((own) < (other) ? 0 : (own) == (other) ? g * 0.5f : g)

#define BOUNDS(X)                                                                                  \
    X(lift, 2, NUMBERS, maximum(a, b), a > b ? a : b, a >= b ? g : 0, b > a ? g : 0)               \
    X(cap, 2, NUMBERS, minimum(a, b), a<b ? a : b, b >= a ? g : 0, a> b ? g : 0)

#define A_TEST(X, name, inputs, holds) X(name, inputs, TEST, holds, holds, 0, 0)
/* clang-format off */
#define WITHOUT_GRADIENTS(X) \
    X(floor_divide, 2, INTEGERS, 0, floor_quotient(a, b), 0, 0) \
    X(remainder, 2, INTEGERS, 0, b == 0 ? 0 : ua - ub * floor_quotient(a, b), 0, 0) \
    A_TEST(X, equal, 2, a == b) A_TEST(X, not_equal, 2, a != b) A_TEST(X, less, 2, a < b) \
    A_TEST(X, less_equal, 2, a <= b) A_TEST(X, greater, 2, a > b) \
    A_TEST(X, greater_equal, 2, a >= b) A_TEST(X, logical_and, 2, a != 0 && b != 0) \
    A_TEST(X, logical_or, 2, a != 0 || b != 0) A_TEST(X, logical_xor, 2, (a != 0) != (b != 0)) \
    A_TEST(X, logical_not, 1, a == 0)
/* clang-format on */

#define DEFINE(name, inputs, typing, on_reals, on_integers, first, second)                         \
    static float name##_real(float a, float b) {                                                   \
        (void)a, (void)b;                                                                          \
        return (float)(on_reals);                                                                  \
    }                                                                                              \
    static uint64_t name##_integer(int64_t a, int64_t b) {                                         \
        const uint64_t ua = (uint64_t)a, ub = (uint64_t)b;                                         \
        (void)ua, (void)ub;                                                                        \
        return (uint64_t)(on_integers);                                                            \
    }                                                                                              \
    static float name##_gradient(int input, float g, float a, float b, float y) {                  \
        (void)g, (void)a, (void)b, (void)y;                                                        \
        return (const float[]){first, second}[input];                                              \
    }                                                                                              \
    static const function name##_function = {inputs, typing, name##_real, name##_integer,          \
                                             name##_gradient};

#define DEFINE_RUN(name, ...)                                                                      \
    DEFINE(name, __VA_ARGS__)                                                                      \
    static bool run_##name(oracle_array *out, const sb_tensor *const *in, const double *params) {  \
        (void)params;                                                                              \
        return apply(&name##_function, out, in);                                                   \
    }

#define DEFINE_RULE(name, ...)                                                                     \
    static void rule_##name(oracle_array *grads, const float *grad, const sb_tensor *const *in,    \
                            const double *params) {                                                \
        (void)params;                                                                              \
        differentiate(&name##_function, grads, grad, in);                                          \
    }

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
    sb_tensor *tensor;
    apply(&lift_function, &array, in);
    if (sb_tensor_wrap(&tensor, array.dtype, array.ndim, array.shape, NULL, array.data, free,
                       array.data) != SB_OK) {
        abort();
    }
    return tensor;
}

static bool run_clamp(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)params;
    if (!in[2]) {
        return apply(&lift_function, out, in);
    }
    sb_tensor *x = lifted(in);
    const bool valid = apply(&cap_function, out, (const sb_tensor *const[]){x, in[2]});
    sb_tensor_release(x);
    return valid;
}

static void rule_clamp(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                       const double *params) {
    (void)params;
    oracle_array upper[2] = {0};
    if (in[2]) {
        sb_tensor *x = lifted(in);
        differentiate(&cap_function, upper, grad, (const sb_tensor *const[]){x, in[2]});
        sb_tensor_release(x);
        grads[2] = upper[1];
    }
    if (in[1]) {
        differentiate(&lift_function, grads, in[2] ? upper[0].data : grad, in);
        free(upper[0].data);
    } else {
        grads[0] = upper[0];
    }
}

static bool run_where(oracle_array *out, const sb_tensor *const *in, const double *params) {
    (void)params;
    *out = broadcast(oracle_common_type(in + 1, 2), in, 3);
    for (int64_t i = 0; i < out->count; i++) {
        const sb_tensor *from = operand(in[0], out, i) != 0 ? in[1] : in[2];
        oracle_copy_element(out, i, from, oracle_broadcast(from, out->ndim, out->shape, i));
    }
    return true;
}

static void rule_where(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                       const double *params) {
    (void)params;
    for (int input = 1; input <= 2; input++) {
        oracle_array terms = broadcast(SB_FLOAT32, in, 3);
        for (int64_t i = 0; i < terms.count; i++) {
            ((float *)terms.data)[i] =
                (operand(in[0], &terms, i) != 0) == (input == 1) ? grad[i] : 0;
        }
        grads[input] = oracle_sum_down(terms, in[input]);
    }
}

#define ENTRY(name, ...) {#name, run_##name, NULL},
#define ENTRY_WITH_RULE(name, ...) {#name, run_##name, rule_##name},

const oracle_entry oracle_arithmetic_entries[] = {
    {"where", run_where, rule_where},
    {"clamp", run_clamp, rule_clamp},
    WITH_GRADIENTS(ENTRY_WITH_RULE) WITHOUT_GRADIENTS(ENTRY){NULL, NULL, NULL},
};
