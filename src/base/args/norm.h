/* The norm primitive: layer, RMS and batch normalisation, forward and backward. docs/numerics.md
 * gives the formulas, and names r, the reciprocal of a group's deviation. */
#ifndef SBI_BASE_ARGS_NORM_H
#define SBI_BASE_ARGS_NORM_H

#include "base/backend.h"

typedef enum sbi_norm_kind {
    SBI_LAYER_NORM,
    SBI_RMS_NORM,
    SBI_BATCH_NORM,      /* with the batch's statistics */
    SBI_BATCH_NORM_FIXED /* with the running ones */
} sbi_norm_kind;

/* All views are float32, and `memory` is NULL where one is absent.
 *
 * x, grad and out are [outer, features, inner], and not empty. Their last axis that is longer than
 * 1 has stride 1, unless that is the first. For the layer and RMS norms, inner is 1 and each
 * x[i, :, 0] is a group; for batch norm each x[:, c, :] is, in C order. The other views are
 * contiguous, with an element for each feature unless they say otherwise. */
struct sbi_norm_args {
    sbi_norm_kind kind;
    bool backward;
    double eps, momentum;
    sbi_view x;            /* absent in a fixed backward pass that wants no weight_grad */
    sbi_view out;          /* the result; backward, x's gradient if that is wanted */
    sbi_view weight, bias; /* optional */
    /* [2, groups]: the means, which RMS norm leaves alone, and r. The forward pass writes them if
     * the view is there, as it always is for batch norm; the backward pass reads them. */
    sbi_view statistics;

    /* Batch norm's forward pass. With the batch's statistics, all three or none. */
    sbi_view running_mean, running_var;
    sbi_view updated; /* [2, features]: gets their next values */

    /* The backward pass. At least one gradient is wanted. */
    sbi_view grad, weight_grad, bias_grad;
};

#endif
