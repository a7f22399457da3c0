/* Elementary functions and activations, element by element. Inputs of any type are rounded to
 * float32, results are float32, and two inputs broadcast by NumPy's rules. docs/numerics.md gives
 * each formula and its worst error. */
#ifndef SAMEBITS_FUNCTIONS_H
#define SAMEBITS_FUNCTIONS_H

#include "arithmetic.h"

/* As in C99, special cases included. */
SB_API sb_unary sb_exp, sb_expm1, sb_log, sb_log1p, sb_sin, sb_cos, sb_tanh, sb_erf, sb_erfc;
SB_API sb_unary sb_exp2, sb_log2, sb_log10, sb_tan, sb_asin, sb_acos, sb_atan;
SB_API sb_unary sb_sinh, sb_cosh, sb_asinh, sb_acosh, sb_atanh, sb_lgamma;
SB_API sb_binary sb_pow, sb_atan2;

/* The derivative of lgamma, the inverse of erf, and that of sigmoid. */
SB_API sb_unary sb_digamma, sb_erfinv, sb_logit;

/* log(exp(a) + exp(b)); and a * log(b), which is 0 where a is, unless b is NaN. */
SB_API sb_binary sb_logaddexp, sb_xlogy;

/* 1 / (1 + exp(-x)), x * sigmoid(x) and log(1 + exp(x)). */
SB_API sb_unary sb_sigmoid, sb_silu, sb_softplus;

/* log(sigmoid(x)), x * tanh(softplus(x)), clamp(x + 3, 0, 6) / 6, and x times that. */
SB_API sb_unary sb_log_sigmoid, sb_mish, sb_hardsigmoid, sb_hardswish;

/* x * erfc(-x / sqrt(2)) / 2, and its approximation through tanh, which GPT-2 uses. */
SB_API sb_unary sb_gelu, sb_gelu_tanh;

/* x where it is positive; elsewhere x * slope, or alpha * expm1(x). sb_scalar makes a constant
 * operand, and one that requires a gradient is learned, as in PReLU. */
SB_API sb_status sb_leaky_relu(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               const sb_tensor *slope);
SB_API sb_status sb_elu(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *alpha);

#endif
