/* Arithmetic, comparisons and casts, element by element. Shapes broadcast by NumPy's rules.
 *
 * If every input is an integer or bool, arithmetic is exact and wraps in NumPy's common type,
 * which a tensor without axes does not widen. Otherwise the inputs are rounded to float32. */
#ifndef SAMEBITS_ARITHMETIC_H
#define SAMEBITS_ARITHMETIC_H

#include "tensor.h"

typedef sb_status sb_unary(sb_context *context, sb_tensor **out, const sb_tensor *x);
typedef sb_status sb_binary(sb_context *context, sb_tensor **out, const sb_tensor *a,
                            const sb_tensor *b);

/* A float32 tensor without axes, for use as an operand. */
SB_API sb_status sb_scalar(sb_context *context, sb_tensor **out, float value);

SB_API sb_unary sb_negative, sb_abs, sb_relu, sb_square;
SB_API sb_binary sb_add, sb_subtract, sb_multiply;
/* NaN if either is NaN, and -0 is below +0. */
SB_API sb_binary sb_maximum, sb_minimum;
/* Always float32. */
SB_API sb_unary sb_sqrt, sb_rsqrt, sb_reciprocal;
SB_API sb_binary sb_divide;
/* Division that rounds down, and what it leaves, which has b's sign, as in Python. Then the same
 * toward zero, which leaves a's sign, as in C. Integers divided by zero give 0. */
SB_API sb_binary sb_floor_divide, sb_remainder;
SB_API sb_binary sb_trunc_divide, sb_fmod;
/* To a whole number; sb_round takes a tie to the even one. Integers are unchanged. */
SB_API sb_unary sb_floor, sb_ceil, sb_round, sb_trunc;
/* -1, 0 or 1, and NaN for NaN. */
SB_API sb_unary sb_sign;

/* Integers and bools only. A shift by less than 0 or more than 63 moves all the bits out. */
SB_API sb_binary sb_bitwise_and, sb_bitwise_or, sb_bitwise_xor, sb_left_shift, sb_right_shift;
SB_API sb_unary sb_bitwise_not;

/* These give bool. */
SB_API sb_binary sb_equal, sb_not_equal, sb_less, sb_less_equal, sb_greater, sb_greater_equal;
SB_API sb_binary sb_logical_and, sb_logical_or, sb_logical_xor;
SB_API sb_unary sb_logical_not, sb_isnan, sb_isinf, sb_isfinite;

/* a + weight * (b - a), in float32. */
SB_API sb_status sb_lerp(sb_context *context, sb_tensor **out, const sb_tensor *a,
                         const sb_tensor *b, const sb_tensor *weight);

/* x in float32, with these three in place of NaN, +inf and -inf. */
SB_API sb_status sb_nan_to_num(sb_context *context, sb_tensor **out, const sb_tensor *x, float nan,
                               float posinf, float neginf);

/* a where the condition is not zero, and b elsewhere. */
SB_API sb_status sb_where(sb_context *context, sb_tensor **out, const sb_tensor *condition,
                          const sb_tensor *a, const sb_tensor *b);

/* minimum(maximum(x, low), high). One of the bounds may be NULL. */
SB_API sb_status sb_clamp(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sb_tensor *low, const sb_tensor *high);

/* A copy in any type. Floats round to nearest; to an integer they truncate and saturate, and NaN
 * gives 0. Integers wrap. */
SB_API sb_status sb_cast(sb_context *context, sb_tensor **out, const sb_tensor *x, sb_dtype dtype);

#endif
