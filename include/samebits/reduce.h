/* Reductions along axes. Several axes count as one, flattened in C order. */
#ifndef SAMEBITS_REDUCE_H
#define SAMEBITS_REDUCE_H

#include "tensor.h"

typedef struct sb_reduce_options {
    size_t size;
    const int *axes; /* NULL for all of them */
    int axis_count;
    bool keepdims;
} sb_reduce_options;

/* What a loss does with its terms. The numbers never change. */
typedef enum sb_reduction {
    SB_REDUCTION_MEAN,
    SB_REDUCTION_SUM,
    SB_REDUCTION_NONE
} sb_reduction;

/* float32 for floats. Integers and bools give int64, which wraps. */
SB_API sb_status sb_sum(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_reduce_options *options);

/* Always float32. */
SB_API sb_status sb_mean(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         const sb_reduce_options *options);

#endif
