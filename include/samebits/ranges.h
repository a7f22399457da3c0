/* Evenly spaced numbers, along one axis. */
#ifndef SAMEBITS_RANGES_H
#define SAMEBITS_RANGES_H

#include "tensor.h"

/* start, start + step, ... up to but without stop. dtype is SB_FLOAT32, or SB_INT64, for which the
 * three must be whole numbers of at most 2^53 in size. */
SB_API sb_status sb_arange(sb_context *context, sb_tensor **out, sb_dtype dtype, double start,
                           double stop, double step);

/* `count` float32 numbers from start to stop, with both ends. */
SB_API sb_status sb_linspace(sb_context *context, sb_tensor **out, float start, float stop,
                             int64_t count);

#endif
