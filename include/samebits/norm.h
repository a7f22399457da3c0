/* Layer, RMS and batch normalisation. Inputs have any type and strides, and results are float32, in
 * x's shape. `weight` and `bias` may be NULL. docs/numerics.md gives the bits. */
#ifndef SAMEBITS_NORM_H
#define SAMEBITS_NORM_H

#include "tensor.h"

/* Start from SB_LAYER_NORM_DEFAULTS or SB_RMS_NORM_DEFAULTS. */
typedef struct sb_norm_options {
    size_t size;
    double eps; /* 0 or more */
    /* How many of x's last axes are normalised together; weight and bias have their shape. 0: as
     * many as weight has, or else bias, or else one. */
    int64_t axis_count;
} sb_norm_options;

#define SB_LAYER_NORM_DEFAULTS                                                                     \
    { sizeof(sb_norm_options), 1e-5, 0 }
#define SB_RMS_NORM_DEFAULTS                                                                       \
    { sizeof(sb_norm_options), 1e-6, 0 }

/* (x - mean) / sqrt(variance + eps) * weight + bias. */
SB_API sb_status sb_layer_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               const sb_tensor *weight, const sb_tensor *bias,
                               const sb_norm_options *options);

/* x / sqrt(mean(x * x) + eps) * weight. */
SB_API sb_status sb_rms_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                             const sb_tensor *weight, const sb_norm_options *options);

/* Start from SB_BATCH_NORM_DEFAULTS. */
typedef struct sb_batch_norm_options {
    size_t size;
    double eps;      /* 0 or more */
    double momentum; /* 0 to 1: the share of this batch in the running statistics */
    bool training;
} sb_batch_norm_options;

#define SB_BATCH_NORM_DEFAULTS                                                                     \
    { sizeof(sb_batch_norm_options), 1e-5, 0.1, false }

/* Normalises each channel of x[N, C, ...]; the other tensors are [C]. Evaluation uses running_mean
 * and running_var. Training uses the batch's statistics, and needs more than one value a channel.
 * It then moves running_mean and running_var, which are both float32 or both NULL, toward the
 * batch's mean and unbiased variance, in place, and only if the call succeeds. */
SB_API sb_status sb_batch_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               sb_tensor *running_mean, sb_tensor *running_var,
                               const sb_tensor *weight, const sb_tensor *bias,
                               const sb_batch_norm_options *options);

#endif
