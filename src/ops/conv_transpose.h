/* Transposed convolution: the input gradient of a convolution, as an operation. */
#ifndef SBI_OPS_CONV_TRANSPOSE_H
#define SBI_OPS_CONV_TRANSPOSE_H

#include "samebits/conv.h"

/* x is (batch, channels, ...) with one or two spatial axes, weight is (channels, out channels /
 * groups, ...), and bias is NULL or (out channels). Along an axis the result has
 *
 *     (size - 1) * stride + (kernel - 1) * dilation + 1 - padding_before - padding_after
 *
 * elements. Padding may be negative: take an output padding off padding_after. */
sb_status sbi_conv_transpose(sb_context *context, sb_tensor **out, const sb_tensor *x,
                             const sb_tensor *weight, const sb_tensor *bias,
                             const sb_conv_options *options);

#endif
