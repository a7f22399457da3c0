/* The kernels behind the softmax primitive. */
#ifndef SBI_CPU_SOFTMAX_KERNELS_H
#define SBI_CPU_SOFTMAX_KERNELS_H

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

#endif
