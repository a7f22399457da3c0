/* What every back end says of a cross-entropy target that is neither a class nor ignored. */
#ifndef SBI_BASE_TARGETS_H
#define SBI_BASE_TARGETS_H

#include <inttypes.h>

#include "base/args/softmax.h"
#include "base/error.h"

static inline sb_status sbi_refuse_target(const sbi_softmax_args *args, int64_t target,
                                          int64_t row) {
    return SBI_FAIL(SB_ERROR_VALUE,
                    "cross_entropy: targets has %" PRId64 " at position %" PRId64
                    ", but each must be at least 0 and less than the %" PRId64
                    " classes, or ignore_index, which is %" PRId64,
                    target, row, args->x.shape[1], args->ignore_index);
}

#endif
