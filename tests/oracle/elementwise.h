/* Operations of up to four inputs that broadcast, each written as a line of expressions. */
#ifndef ORACLE_ELEMENTWISE_H
#define ORACLE_ELEMENTWISE_H

#include "oracle.h"

typedef enum oracle_typing {
    FLOATS,
    NUMBERS,
    INTEGERS,
    TEST
} oracle_typing;

typedef struct oracle_function {
    int inputs;
    oracle_typing typing;
    float (*real)(const float x[4]);
    uint64_t (*integer)(const int64_t x[4]);
    float (*gradient)(int input, float g, const float x[4], float y);
} oracle_function;

/* Zeros in the shape that the inputs broadcast to, and an input's element for a position of it. */
oracle_array oracle_broadcast_new(sb_dtype dtype, const sb_tensor *const *inputs, int count);
long double oracle_operand(const sb_tensor *tensor, const oracle_array *result, int64_t index);

bool oracle_apply(const oracle_function *f, oracle_array *out, const sb_tensor *const *inputs);
void oracle_differentiate(const oracle_function *f, oracle_array *grads, const float *grad,
                          const sb_tensor *const *inputs);

/* A line is: name, inputs, typing, the result from the floats a to d, that from the integers a and
 * b (ua, ub and uc are unsigned), and each input's gradient from those floats, g and the result y.
 */
#define DEFINE(name, inputs, typing, on_reals, on_integers, ...)                                   \
    static float name##_real(const float x[4]) {                                                   \
        const float a = x[0], b = x[1], c = x[2], d = x[3];                                        \
        (void)a, (void)b, (void)c, (void)d;                                                        \
        return (float)(on_reals);                                                                  \
    }                                                                                              \
    static uint64_t name##_integer(const int64_t x[4]) {                                           \
        const int64_t a = x[0], b = x[1];                                                          \
        const uint64_t ua = (uint64_t)a, ub = (uint64_t)b, uc = (uint64_t)x[2];                    \
        (void)ua, (void)ub, (void)uc;                                                              \
        return (uint64_t)(on_integers);                                                            \
    }                                                                                              \
    static float name##_gradient(int input, float g, const float x[4], float y) {                  \
        const float a = x[0], b = x[1], c = x[2], d = x[3];                                        \
        (void)g, (void)a, (void)b, (void)c, (void)d, (void)y;                                      \
        return (const float[4]){__VA_ARGS__}[input];                                               \
    }                                                                                              \
    static const oracle_function name##_function = {inputs, typing, name##_real, name##_integer,   \
                                                    name##_gradient};

#define DEFINE_RUN(name, ...)                                                                      \
    DEFINE(name, __VA_ARGS__)                                                                      \
    static bool run_##name(oracle_array *out, const sb_tensor *const *in, const double *params) {  \
        (void)params;                                                                              \
        return oracle_apply(&name##_function, out, in);                                            \
    }

#define DEFINE_RULE(name, ...)                                                                     \
    static void rule_##name(oracle_array *grads, const float *grad, const sb_tensor *const *in,    \
                            const double *params) {                                                \
        (void)params;                                                                              \
        oracle_differentiate(&name##_function, grads, grad, in);                                   \
    }

#define ENTRY(name, ...) {#name, run_##name, NULL},
#define ENTRY_WITH_RULE(name, ...) {#name, run_##name, rule_##name},

#endif
