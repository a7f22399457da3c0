/* The parameters of softmax.cl. */
#ifndef SBI_GPU_KERNELS_SOFTMAX_PARAMS_H
#define SBI_GPU_KERNELS_SOFTMAX_PARAMS_H

#include "gpu/kernels/rows_params.h"

enum {
    SOFTMAX_X,
    SOFTMAX_GRAD,
    SOFTMAX_OUT,
    SOFTMAX_VIEWS
};

typedef struct softmax_params {
    gpu_rows rows;
    gpu_walk views[SOFTMAX_VIEWS];                          /* the full ones, each a single run */
    int64_t grad, out, statistics, targets, weight, shares; /* the offsets of the others */
    int64_t ignore_index;
    int32_t logs; /* it is log-softmax */
    int32_t smoothed;
    float kept, spread; /* the shares of a row's target, and of every class */
} softmax_params;

/* `count` targets, from `offset`. */
typedef struct targets_params {
    int64_t offset, count, classes, ignore_index;
} targets_params;

#endif
