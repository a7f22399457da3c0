/* The convolution primitive: the forward pass, or one of its two gradients. */
#ifndef SBI_BASE_ARGS_CONV_H
#define SBI_BASE_ARGS_CONV_H

#include "base/backend.h"

/* Each pass writes one of the three views and reads the other two. All are the contract's dot
 * product. With h = i * stride[0] + r * dilation[0] - padding[0], w likewise from j and s, and o
 * and c in the same group:
 *
 *   RESULT           y[n, o, i, j], over (r, s, c), of x[n, c, h, w] and weight[o, c, r, s]; + bias
 *   INPUT_GRADIENT   x[n, c, h, w], over (r, s, o), of y[n, o, i, j] and weight[o, c, r, s]. Only
 *                    the r and s for which i and j are whole numbers have a place.
 *   WEIGHT_GRADIENT  weight[o, c, r, s], over (n, i, j), of x[n, c, h, w] and y[n, o, i, j]
 *
 * A position outside x or y is +0, keeps its place and is multiplied. */
typedef enum sbi_conv_pass {
    SBI_CONV_RESULT,
    SBI_CONV_INPUT_GRADIENT,
    SBI_CONV_WEIGHT_GRADIENT
} sbi_conv_pass;

/* The views are float32 with four axes; those that are read may be empty. A 1-D convolution has a
 * last axis of size 1. */
struct sbi_conv_args {
    sbi_conv_pass pass;
    sbi_view x, weight, y;
    const sbi_view *bias; /* NULL, or [O] for SBI_CONV_RESULT */
    int64_t groups;
    int64_t stride[2], dilation[2];
    int64_t padding[2]; /* before; y's shape implies what comes after */
};

#endif
