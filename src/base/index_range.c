#include "base/index_range.h"

#include <inttypes.h>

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
