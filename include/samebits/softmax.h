/* Softmax and its relatives. Inputs have any type and strides, and results are float32. Negative
 * axes count from the end. A row whose greatest value is NaN or infinite has no softmax: it gives
 * NaN. docs/numerics.md gives the bits. */
#ifndef SAMEBITS_SOFTMAX_H
#define SAMEBITS_SOFTMAX_H

#include "reduce.h"

SB_API sb_status sb_softmax(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis);
SB_API sb_status sb_log_softmax(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis);

/* log(sum(exp(x))) without overflow; -infinity for no elements. */
SB_API sb_status sb_logsumexp(sb_context *context, sb_tensor **out, const sb_tensor *x,
                              const sb_reduce_options *options);

/* Start from SB_CROSS_ENTROPY_DEFAULTS. */
typedef struct sb_cross_entropy_options {
    size_t size;
    /* The mean divides by the total weight of the targets that are not ignored. */
    sb_reduction reduction;
    int64_t ignore_index;    /* a row with this target has a loss and a gradient of +0 */
    double label_smoothing;  /* 0 to 1: the share of each target that is spread over all classes */
    const sb_tensor *weight; /* NULL, or [classes]; it can't require gradients */
} sb_cross_entropy_options;

#define SB_CROSS_ENTROPY_DEFAULTS                                                                  \
    { sizeof(sb_cross_entropy_options), SB_REDUCTION_MEAN, -100, 0, NULL }

/* logits is [..., classes] and targets [...], integers from 0 to classes - 1 or ignore_index. */
SB_API sb_status sb_cross_entropy(sb_context *context, sb_tensor **out, const sb_tensor *logits,
                                  const sb_tensor *targets,
                                  const sb_cross_entropy_options *options);

#endif
