/* Evenly spaced numbers, for a caller that knows how many. */
#ifndef SBI_OPS_RANGES_H
#define SBI_OPS_RANGES_H

#include "samebits/ranges.h"

/* start + i * step for i < count, in int64, which wraps. */
sb_status sbi_integer_range(sb_context *context, sb_tensor **out, int64_t count, int64_t start,
                            int64_t step);

/* fma(i, step, start) for i < count, in float32. */
sb_status sbi_float_range(sb_context *context, sb_tensor **out, int64_t count, float start,
                          float step);

/* An int64 tensor without axes. */
sb_status sbi_integer(sb_context *context, sb_tensor **out, int64_t value);

#endif
