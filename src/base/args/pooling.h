/* The pooling primitive, forward and backward. */
#ifndef SBI_BASE_ARGS_POOLING_H
#define SBI_BASE_ARGS_POOLING_H

#include "base/backend.h"

/* Along an axis of `size` inputs and `count` results, window i has the taps
 * i * stride - before + t * dilation, for t < kernel. Those outside the input are left out.
 * If kernel is 0 it has those from floor(i * size / count) up to ceil((i + 1) * size / count). */
typedef struct sbi_pooling_axis {
    int64_t kernel, stride, dilation, before, after;
} sbi_pooling_axis;

/* Forward, y is the contract's max of a window's taps, or -inf if there are none. Or it is their
 * sum, one by one in C order from +0, over the divisor: their number, rounded to float32.
 *
 * Backward, y is the result's gradient. Each element of x_grad is a sum from +0 over the windows
 * that have it as a tap, in C order: of y / divisor, or of y where it is the window's argmax.
 *
 * The views are float32 [N, C, H, W], and x is not empty. 1-D pooling has W = 1. */
struct sbi_pooling_args {
    bool is_max, backward;
    bool count_padding; /* the divisor counts the taps in `before` and `after` too */
    sbi_pooling_axis axes[2];
    sbi_view x; /* an average's backward pass reads only its shape */
    sbi_view y, x_grad;
};

#endif
