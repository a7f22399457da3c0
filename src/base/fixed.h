/* What the back ends' Q16.16 products share: when sums need checking, and how an overflow is told.
 */
#ifndef SBI_BASE_FIXED_H
#define SBI_BASE_FIXED_H

#include <inttypes.h>
#include <math.h>

#include "base/backend.h"
#include "base/error.h"

/* No product of two elements is larger; the factor covers the roundings in finding it. */
static inline double sbi_fixed_largest(const sbi_fixed_args *args) {
    return args->max_a * args->max_b * (1 + 0x1p-40);
}

static inline bool sbi_fixed_needs_check(const sbi_fixed_args *args) {
    return !args->wrap && (double)args->a.shape[1] * sbi_fixed_largest(args) >= 0x1p63;
}

static inline sb_status sbi_fixed_overflow(const sbi_fixed_args *args) {
    return SBI_FAIL(SB_ERROR_OVERFLOW,
                    "Q16.16 matmul: a sum overflows int64; at K = %" PRId64
                    ", inputs up to %.6g in magnitude are safe",
                    args->a.shape[1], sqrt(0x1p30 / (double)args->a.shape[1]));
}

#endif
