/* The error that every back end gives for a bad index. */
#ifndef SBI_BASE_INDEX_RANGE_H
#define SBI_BASE_INDEX_RANGE_H

#include "base/args/gather.h"

/* `index` was cast to int64 from `dtype`. */
sb_status sbi_refuse_index(const sbi_index_range *range, int64_t index, sb_dtype dtype);

#endif
