/* Reductions along axes. */
#ifndef SAMEBITS_REDUCE_H
#define SAMEBITS_REDUCE_H

#include "tensor.h"

typedef struct sb_reduce_options {
    size_t size;
    const int *axes; /* NULL for all of them */
    int axis_count;
    bool keepdims;
} sb_reduce_options;

SB_API sb_status sb_sum(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_reduce_options *options);

#endif
