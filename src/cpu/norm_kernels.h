/* The kernels behind the norm primitive. */
#ifndef SBI_CPU_NORM_KERNELS_H
#define SBI_CPU_NORM_KERNELS_H

#include "base/args/norm.h"
#include "cpu/slab.h"
#include "math/bits.h"

/* A slab's values. Below, h = (x - MEAN) * SCALE and u = g * WEIGHT. */
enum {
    SBI_NORM_MEAN,
    SBI_NORM_SCALE,
    SBI_NORM_WEIGHT,
    SBI_NORM_SHIFT,
    SBI_NORM_SLOPE
};

/* For rows, which read WEIGHT and the bias by column. The RMS norm's have no MEAN. */
typedef struct sbi_row_norm_kernels {
    sbi_slab_kernel *squares;         /* the sums of (x - MEAN)^2 */
    sbi_slab_kernel *normalize[2][2]; /* [weighted][biased]: fma(h, WEIGHT, SHIFT) */
    /* [weighted][tallying]: the sums of u * h, and with a MEAN, of u; `parameters` are tallied. */
    sbi_slab_kernel *moments[2][2];
    sbi_slab_kernel *gradient[2]; /* [weighted]: fma(-h, SLOPE, u - SHIFT) * SCALE */
    sbi_slab_kernel *parameters;  /* the sums down columns of g * h, and with a MEAN, of g */
} sbi_row_norm_kernels;

struct sbi_norm_kernels {
    sbi_slab_kernels sum; /* of x */
    sbi_row_norm_kernels layer, rms;

    /* For channels, which have all their values by line or all by column. */
    sbi_slab_kernels squares, normalize;
    sbi_slab_kernels moments;  /* the sums of g * h and of g */
    sbi_slab_kernels gradient; /* fma(-h, SLOPE, g - SHIFT) * WEIGHT */
    sbi_slab_kernels scale;    /* x * WEIGHT */
};

/* r, in the contract's floating-point mode. */
static inline float sbi_norm_scale(float variance, float eps) {
    return 1 / __builtin_sqrtf(variance + eps);
}

/* Copies sums to a gradient if it is wanted. */
static inline void sbi_norm_deliver(const sbi_view *gradient, const float *sums, int64_t first,
                                    int64_t count) {
    float *to = sbi_floats_of(gradient);
    for (int64_t i = first; to && i < first + count; i++) {
        to[i] = sbi_canonical(sums[i]);
    }
}

#endif
