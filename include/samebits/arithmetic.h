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

SB_API sb_unary sb_negative, sb_abs, sb_relu;
SB_API sb_binary sb_add, sb_subtract, sb_multiply;
/* NaN if either is NaN, and -0 is below +0. */
SB_API sb_binary sb_maximum, sb_minimum;
/* Always float32. */
SB_API sb_unary sb_sqrt;
SB_API sb_binary sb_divide;
/* Integers only, with Python's signs. Division by zero gives 0. */
SB_API sb_binary sb_floor_divide, sb_remainder;

/* These give bool. */
SB_API sb_binary sb_equal, sb_not_equal, sb_less, sb_less_equal, sb_greater, sb_greater_equal;
SB_API sb_binary sb_logical_and, sb_logical_or, sb_logical_xor;
SB_API sb_unary sb_logical_not;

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
