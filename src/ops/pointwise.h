/* The elementwise operations that are not public. They broadcast as the others do. */
#ifndef SBI_OPS_POINTWISE_H
#define SBI_OPS_POINTWISE_H

#include "base/args/map_ops.h"
#include "samebits/arithmetic.h"

/* fma(alpha, b, a); for integers, a + alpha * b. */
sb_status sbi_add_scaled(sb_context *context, sb_tensor **out, const sb_tensor *a,
                         const sb_tensor *b, const sb_tensor *alpha);

/* fma(value * a, b, x), and x + (value * a) / b, in float32. */
sb_status sbi_addcmul(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *a,
                      const sb_tensor *b, const sb_tensor *value);
sb_status sbi_addcdiv(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *a,
                      const sb_tensor *b, const sb_tensor *value);

/* For integers. A negative exponent gives the quotient, truncated, and 0 for a base of 0. */
sb_binary sbi_integer_pow;

/* The derivative of digamma. It is not recorded. */
sb_unary sbi_trigamma;

/* Any float32 function of base/args/map_ops.h, on as many inputs as it lists there. That includes
 * each gradient, whose inputs src/math names. It is not recorded. */
sb_status sbi_map(sb_context *context, sb_tensor **out, sbi_map_op op,
                  const sb_tensor *const *inputs);

#endif
