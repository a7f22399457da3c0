/* Convolution and pooling in one and two dimensions, with PyTorch's shapes. docs/numerics.md gives
 * the bits.
 *
 * x is (batch, channels, height, width), or (batch, channels, length) in 1-D; the batch axis may be
 * left out. Inputs have any element type and any strides, and results are float32. Options hold a
 * number for each spatial axis, height first; 1-D calls read only the first. */
#ifndef SAMEBITS_CONV_H
#define SAMEBITS_CONV_H

#include "tensor.h"

/* Start from SB_CONV_DEFAULTS. */
typedef struct sb_conv_options {
    size_t size;
    int64_t stride[2], dilation[2];
    int64_t padding_before[2], padding_after[2]; /* of +0 */
    int64_t groups;
} sb_conv_options;

#define SB_CONV_DEFAULTS                                                                           \
    { sizeof(sb_conv_options), {1, 1}, {1, 1}, {0, 0}, {0, 0}, 1 }

/* weight is (out channels, channels / groups, kernel height, kernel width), with one kernel axis in
 * 1-D. bias is NULL or (out channels). The kernel is not flipped. */
SB_API sb_status sb_conv1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *weight, const sb_tensor *bias,
                           const sb_conv_options *options);
SB_API sb_status sb_conv2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *weight, const sb_tensor *bias,
                           const sb_conv_options *options);

/* Start from SB_POOL_DEFAULTS, which is a kernel of 2 with no overlap. */
typedef struct sb_pool_options {
    size_t size;
    int64_t kernel[2];
    int64_t stride[2]; /* 0 for the kernel's size */
    int64_t dilation[2];
    int64_t padding_before[2], padding_after[2]; /* each less than the dilated kernel's size */
    bool ceil_mode;         /* keeps a last window that runs past the padding */
    bool count_include_pad; /* an average's divisor counts the padding */
} sb_pool_options;

#define SB_POOL_DEFAULTS                                                                           \
    { sizeof(sb_pool_options), {2, 2}, {0, 0}, {1, 1}, {0, 0}, {0, 0}, false, true }

/* NaN if the window holds one. The gradient goes to the window's first maximum. */
SB_API sb_status sb_max_pool1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               const sb_pool_options *options);
SB_API sb_status sb_max_pool2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               const sb_pool_options *options);

SB_API sb_status sb_avg_pool1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               const sb_pool_options *options);
SB_API sb_status sb_avg_pool2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               const sb_pool_options *options);

/* Averages over windows that cover x and give a result of this size. */
SB_API sb_status sb_adaptive_avg_pool1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                        int64_t length);
SB_API sb_status sb_adaptive_avg_pool2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                        int64_t height, int64_t width);

#endif
