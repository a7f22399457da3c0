/* The parameters of pooling.cl. */
#ifndef SBI_GPU_KERNELS_POOLING_PARAMS_H
#define SBI_GPU_KERNELS_POOLING_PARAMS_H

#include <stdint.h>

#define POOLING_THREADS 256

/* As sbi_pooling_axis, whose `kernel` is a reserved word, with the numbers of inputs and of
 * results. */
typedef struct pooling_axis {
    int64_t taps, stride, dilation, before, after, size, count;
} pooling_axis;

/* The offset and strides of [N, C, H, W]. */
typedef struct pooling_view {
    int64_t offset, sample, channel, row, column;
} pooling_view;

/* Threads, and the windows' notes, are in the order (sample, outer, row, column, inner). One of
 * `outer` and `inner` is the number of channels, and the other is 1. */
typedef struct pooling_params {
    int64_t samples, outer, inner;
    pooling_axis down, across;
    pooling_view x, y, x_grad;
    int32_t is_max, count_padding;
} pooling_params;

#endif
