/* The kernels behind the softmax primitive, and what its driver shares with cross-entropy's. */
#ifndef SBI_CPU_SOFTMAX_H
#define SBI_CPU_SOFTMAX_H

#include "base/args/softmax.h"
#include "cpu/slab.h"

/* A slab's values. Below, e = exp(x - MAX), where x - MAX is at most 0, or NaN. */
enum {
    SBI_SOFTMAX_MAX,
    SBI_SOFTMAX_FACTOR,
    SBI_SOFTMAX_WEIGHT /* of the classes, by column */
};

struct sbi_softmax_kernels {
    /* Into sums[0], for any length or number of lines. A finite one may have skipped a NaN. */
    sbi_slab_kernels max;

    /* Sums. */
    sbi_slab_kernels exps;               /* of e */
    sbi_slab_kernels kept_exps;          /* the same, with out = e */
    sbi_slab_kernel *kept_exps_dividing; /* the same along lines, with g /= FACTOR, not NaN */
    sbi_slab_kernels products;           /* of g * x */
    sbi_slab_kernel *surprises[2]; /* [weighted]: of (FACTOR - (x - MAX)) * WEIGHT, along lines */

    /* Maps. */
    sbi_slab_kernels divide;       /* x / FACTOR */
    sbi_slab_kernels subtract;     /* (x - MAX) - FACTOR */
    sbi_slab_kernels gradient;     /* x * (g - FACTOR) */
    sbi_slab_kernels log_gradient; /* fma(-exp(x), FACTOR, g), where x is at most 0, or NaN */
    sbi_slab_kernels scaled_exps;  /* e * FACTOR */
    sbi_slab_kernel *smooth[2];    /* [weighted]: x - FACTOR * WEIGHT, along lines */

    /* Between `count` rows of n and a tile whose n lines have room for whole vectors. */
    void (*to_tile)(sbi_strip tile, sbi_strip rows, int64_t count, int64_t n);
    void (*from_tile)(sbi_strip rows, sbi_strip tile, int64_t count, int64_t n);
};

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
