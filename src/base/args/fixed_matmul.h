/* The fixed_matmul primitive, and when its sums need checking. */
#ifndef SBI_BASE_ARGS_FIXED_MATMUL_H
#define SBI_BASE_ARGS_FIXED_MATMUL_H

#include "base/backend.h"

/* The Q16.16 product c[M, N], int64, of a[M, K] and b[K, N], whose encodings fit int64. It
 * checks the sums for overflow before it writes anything. */
struct sbi_fixed_matmul_args {
    sbi_view a, b, c;
    double max_a, max_b; /* the largest magnitudes, after encoding */
    bool relu, wrap, encoded;
};

/* No product of two elements is larger; the factor covers the roundings in finding it. */
static inline double sbi_fixed_largest(const sbi_fixed_matmul_args *args) {
    return args->max_a * args->max_b * (1 + 0x1p-40);
}

static inline bool sbi_fixed_needs_check(const sbi_fixed_matmul_args *args) {
    return !args->wrap && (double)args->a.shape[1] * sbi_fixed_largest(args) >= 0x1p63;
}

#endif
