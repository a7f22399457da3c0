/* The reduce primitive: one value from each row of n terms. */
#ifndef SBI_BASE_ARGS_REDUCE_H
#define SBI_BASE_ARGS_REDUCE_H

#include "base/backend.h"

typedef enum sbi_reduce_op {
    /* The contract's sum if out is float32. If it is int64, x holds integers and the sum wraps. */
    SBI_REDUCE_SUM,
    SBI_REDUCE_MEAN,      /* sum / max(n - correction, +0), with n rounded to float32 first */
    SBI_REDUCE_ROOT_MEAN, /* the square root of that */
    /* For the rest n > 0, integers are compared exactly, and there is no centre. */
    SBI_REDUCE_MAX, /* out is float32, or of x's integer type */
    SBI_REDUCE_MIN,
    SBI_REDUCE_ARGMAX, /* out is int64: the first NaN, or else the first that equals the extreme */
    SBI_REDUCE_ARGMIN
} sbi_reduce_op;

/* x has out's axes and then those of a row, which is taken in C order and may be empty. A term is
 * x; or, given a centre of x's shape, d * d with d = x - center. Both have any type, and floats and
 * the terms of a float32 result are rounded to float32 as they are read. NaNs come out canonical.
 */
struct sbi_reduce_args {
    sbi_reduce_op op;
    float correction;
    bool centered;
    sbi_view x, center, out;
};

#endif
