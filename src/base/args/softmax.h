/* The softmax primitive: softmax, log-softmax, logsumexp and cross-entropy, forward and backward.
 * docs/numerics.md gives the formulas, and names m and s, a row's maximum and its sum of exps. */
#ifndef SBI_BASE_ARGS_SOFTMAX_H
#define SBI_BASE_ARGS_SOFTMAX_H

#include "base/backend.h"

typedef enum sbi_softmax_kind {
    SBI_SOFTMAX,
    SBI_LOG_SOFTMAX,
    SBI_LOGSUMEXP,
    SBI_CROSS_ENTROPY
} sbi_softmax_kind;

/* A "full" view is [outer, n, inner], and holds outer * inner rows of n. Its last axis that is
 * longer than 1 has stride 1, unless that is the first. A "flat" one is contiguous, with an element
 * for each row, in C order. All are float32 but `targets`, and `memory` is NULL where one is
 * absent.
 *
 *                          x         grad  out   statistics
 *   (log-)softmax          input     -     full  -
 *     backward             result    full  full  -
 *   logsumexp, entropy     input     -     flat  written
 *     backward             input     flat  full  read
 *
 * n may be 0 only where `out` is flat. For cross-entropy, inner is 1. */
struct sbi_softmax_args {
    sbi_softmax_kind kind;
    bool backward;
    sbi_view x, grad, out;
    sbi_view statistics; /* [2, rows] in C order: m and s */

    /* Cross-entropy. A target that is neither a class nor ignore_index is SB_ERROR_VALUE, which
     * names the first such, before anything is written. */
    sbi_view targets; /* flat, int64 */
    sbi_view weight;  /* optional: n contiguous elements */
    sbi_view shares;  /* optional, flat; gets the weight of each row's target, or +0 if ignored */
    int64_t ignore_index;
    double smoothing;
};

#endif
