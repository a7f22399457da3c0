/* What cross-entropy adds to logsumexp: the terms of each row's target, and of label smoothing. */
#ifndef SBI_CPU_CROSS_ENTROPY_H
#define SBI_CPU_CROSS_ENTROPY_H

#include "cpu/softmax_kernels.h"

/* The most rows in a block. */
#define SBI_SOFTMAX_BLOCK 256

/* What is the same for all rows of a cross-entropy. */
typedef struct sbi_entropy {
    const sbi_exec *exec;
    const sbi_softmax_args *args;
    const int64_t *targets;
    const float *weight;
    bool smoothed;
    float kept, spread; /* the shares of a row's target, and of every class */
    float total_weight;
} sbi_entropy;

/* Checks the targets. */
sb_status sbi_entropy_start(sbi_entropy *e, const sbi_exec *exec, const sbi_softmax_args *args);

/* These take a block of rows that starts at row `first`. */

/* The losses and shares, from a slab with m as its MAX and log(s) as its FACTOR. */
sb_status sbi_entropy_losses(const sbi_entropy *e, sbi_slab rows, int64_t first);
/* What the gradient multiplies each row's exps by, and then its other terms. */
void sbi_entropy_factors(const sbi_entropy *e, float *factors, int64_t first, int64_t count);
void sbi_entropy_finish(const sbi_entropy *e, sbi_slab rows, int64_t first);

#endif
