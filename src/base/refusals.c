#include "base/refusals.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"

sb_status sbi_refuse_index(const sbi_index_range *range, int64_t index, sb_dtype dtype) {
    const bool negative = index < 0 && sbi_dtype_is_signed(dtype);
    const uint64_t magnitude = negative ? 0 - (uint64_t)index : (uint64_t)index;
    return SBI_FAIL(SB_ERROR_VALUE,
                    "%s: %s holds %s%" PRIu64 ", but each must be at least %" PRId64
                    " and less than %" PRId64,
                    range->op, range->name, negative ? "-" : "", magnitude,
                    range->wraps ? -range->limit : 0, range->limit);
}

sb_status sbi_refuse_target(const sbi_softmax_args *args, int64_t target, int64_t row) {
    return SBI_FAIL(SB_ERROR_VALUE,
                    "cross_entropy: targets has %" PRId64 " at position %" PRId64
                    ", but each must be at least 0 and less than the %" PRId64
                    " classes, or ignore_index, which is %" PRId64,
                    target, row, args->x.shape[1], args->ignore_index);
}

sb_status sbi_refuse_overflow(const sbi_fixed_matmul_args *args) {
    return SBI_FAIL(SB_ERROR_OVERFLOW,
                    "Q16.16 matmul: a sum overflows int64; at K = %" PRId64
                    ", inputs up to %.6g in magnitude are safe",
                    args->a.shape[1], sqrt(0x1p30 / (double)args->a.shape[1]));
}
