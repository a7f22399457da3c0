/* The elementary functions and activations on tensors, and their gradients. */
#include "functions.h"

#include <math.h>
#include <stdlib.h>

typedef struct function {
    int inputs;
    float (*value)(float x, float b);
    float (*gradients[2])(float g, float x, float b, float y);
} function;

/* An array of the result's shape. */
static oracle_array new_result(const function *f, const sb_tensor *const *in) {
    oracle_array result;
    if (f->inputs == 1) {
        return oracle_array_new(SB_FLOAT32, sb_tensor_ndim(in[0]), sb_tensor_shape(in[0]));
    }
    oracle_find("divide")(&result, in, NULL);
    return result;
}

/* The result; or, given `grad`, the terms of one input's gradient. */
static oracle_array evaluate(const function *f, const sb_tensor *const *in, const float *grad,
                             int input) {
    const oracle_array result = new_result(f, in);
    const sb_tensor *last = in[f->inputs - 1];
    float *xs = oracle_floats(in[0]), *bs = f->inputs == 2 ? oracle_floats(last) : NULL;
    for (int64_t i = 0; i < result.count; i++) {
        const float x = xs[bs ? oracle_broadcast(in[0], result.ndim, result.shape, i) : i];
        const float b = bs ? bs[oracle_broadcast(last, result.ndim, result.shape, i)] : 0;
        const float y = f->value(x, b);
        ((float *)result.data)[i] =
            oracle_canonical(grad ? f->gradients[input](grad[i], x, b, y) : y);
    }
    free(xs);
    free(bs);
    return result;
}

static float silu_slope(float x) {
    const float s = oracle_sigmoid(x);
    return s * oracle_fma(x, 1 - s, 1);
}

static float erf_slope(float x) {
    return 0x1.20dd76p0F * oracle_exp(-(x * x));
}

/* name, inputs, the result y from x and b, and the gradients of x and of b. */
#define FUNCTIONS(X)                                                                               \
    X(exp, 1, oracle_exp(x), (g * y), 0)                                                           \
    X(expm1, 1, oracle_expm1(x), (g * oracle_exp(x)), 0)                                           \
    X(log, 1, oracle_log(x), g / x, 0)                                                             \
    X(log1p, 1, oracle_log1p(x), g / (x + 1), 0)                                                   \
    X(sin, 1, oracle_sin(x), (g * oracle_cos(x)), 0)                                               \
    X(cos, 1, oracle_cos(x), (g * -oracle_sin(x)), 0)                                              \
    X(tanh, 1, oracle_tanh(x), (g * oracle_fma(-y, y, 1)), 0)                                      \
    X(erf, 1, oracle_erf(x), (g * erf_slope(x)), 0)                                                \
    X(erfc, 1, oracle_erfc(x), -(g * erf_slope(x)), 0)                                             \
    X(pow, 2, oracle_pow(x, b), b == 0 ? 0 : g * (b * oracle_pow(x, b - 1)),                       \
      x == 0 && b >= 0 ? 0 : g * (y * oracle_log(x)))                                              \
    X(sigmoid, 1, oracle_sigmoid(x), (g * oracle_fma(-y, y, y)), 0)                                \
    X(silu, 1, (x * oracle_sigmoid(x)), (g * silu_slope(x)), 0)                                    \
    X(softplus, 1, (x < 0 ? 0 : x) + oracle_log1p(oracle_exp(-fabsf(x))), (g * oracle_sigmoid(x)), \
      0)                                                                                           \
    X(gelu, 1, oracle_gelu(x), (g * oracle_gelu_slope(x)), 0)                                      \
    X(gelu_tanh, 1, oracle_gelu_tanh(x), (g * oracle_gelu_tanh_slope(x)), 0)                       \
    X(leaky_relu, 2, x > 0 ? x : x * b, x > 0 ? g : g * b, x > 0 ? 0 : g * x)                      \
    X(elu, 2, x > 0 ? x : b * oracle_expm1(x), x > 0 ? g : g * (b * oracle_exp(x)),                \
      x > 0 ? 0 : g * oracle_expm1(x))

#define DEFINE_GRADIENT(name, gradient)                                                            \
    static float name(float g, float x, float b, float y) {                                        \
        (void)g, (void)x, (void)b, (void)y;                                                        \
        return gradient;                                                                           \
    }

#define DEFINE(name, inputs, result, first, second)                                                \
    static float name##_value(float x, float b) {                                                  \
        (void)b;                                                                                   \
        return result;                                                                             \
    }                                                                                              \
    DEFINE_GRADIENT(name##_first, first)                                                           \
    DEFINE_GRADIENT(name##_second, second)                                                         \
    static const function name##_function = {inputs, name##_value, {name##_first, name##_second}}; \
    static bool run_##name(oracle_array *out, const sb_tensor *const *in, const double *params) {  \
        (void)params;                                                                              \
        *out = evaluate(&name##_function, in, NULL, 0);                                            \
        return true;                                                                               \
    }                                                                                              \
    static void rule_##name(oracle_array *grads, const float *grad, const sb_tensor *const *in,    \
                            const double *params) {                                                \
        (void)params;                                                                              \
        for (int i = 0; i < (inputs); i++) {                                                       \
            grads[i] = oracle_sum_down(evaluate(&name##_function, in, grad, i), in[i]);            \
        }                                                                                          \
    }

FUNCTIONS(DEFINE)

#define ENTRY(name, ...) {#name, run_##name, rule_##name},

const oracle_entry oracle_functions_entries[] = {FUNCTIONS(ENTRY){NULL, NULL, NULL}};
