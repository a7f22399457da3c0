/* The faults that only a back end can find, since they lie in elements' values, worded once for
 * all. */
#ifndef SBI_BASE_REFUSALS_H
#define SBI_BASE_REFUSALS_H

#include "base/args/fixed_matmul.h"
#include "base/args/gather.h"
#include "base/args/softmax.h"

/* An index that is out of range. It was cast to int64 from `dtype`. */
sb_status sbi_refuse_index(const sbi_index_range *range, int64_t index, sb_dtype dtype);

/* A cross-entropy target that is neither a class nor ignored. */
sb_status sbi_refuse_target(const sbi_softmax_args *args, int64_t target, int64_t row);

/* A Q16.16 sum that does not fit int64. */
sb_status sbi_refuse_overflow(const sbi_fixed_matmul_args *args);

#endif
