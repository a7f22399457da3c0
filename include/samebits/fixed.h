/* Q16.16 matrix products, by the Deterministic Inference Standard (DIS) v1.0 of detmatmul. */
#ifndef SAMEBITS_FIXED_H
#define SAMEBITS_FIXED_H

#include "tensor.h"

#define SB_FIXED_SPEC_VERSION "1.0"
#define SB_FIXED_SCALE 65536

typedef struct sb_fixed_options {
    size_t size;  /* sizeof(sb_fixed_options) */
    bool relu;    /* negative results become 0 */
    bool wrap;    /* sums wrap modulo 2^64 instead of giving SB_ERROR_OVERFLOW */
    bool encoded; /* the inputs are integers that already hold x * 65536 */
} sb_fixed_options;

/* The int64 Q16.16 product of [M, K] and [K, N] inputs of any type; its sb_digest is the DIS hash.
 * NaN or infinity in an input is SB_ERROR_VALUE. That error and overflow leave `out` as it was. */
SB_API sb_status sb_fixed_matmul(sb_context *context, sb_tensor **out, const sb_tensor *a,
                                 const sb_tensor *b, const sb_fixed_options *options);

/* float32(x) / 65536 of an int64 tensor. */
SB_API sb_status sb_fixed_decode(sb_context *context, sb_tensor **out, const sb_tensor *x);

/* The magnitude up to which inputs can't overflow a product of depth k >= 1:
 * sqrt(INT64_MAX / (2 k 65536^2)). */
SB_API sb_status sb_fixed_safe_range(int64_t k, double *range);

typedef struct sb_fixed_bound {
    size_t size;         /* set to sizeof(sb_fixed_bound) before the call */
    double max_a, max_b; /* the largest magnitudes; NaN where an input holds one */
    double bound;        /* K * max_a * max_b * 65536^2 */
    bool safe;           /* bound <= INT64_MAX / 2 */
} sb_fixed_bound;

/* A worst-case bound on the sums of sb_fixed_matmul, without multiplying. */
SB_API sb_status sb_fixed_check(sb_context *context, sb_fixed_bound *out, const sb_tensor *a,
                                const sb_tensor *b);

#endif
