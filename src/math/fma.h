/* a * b + c with one rounding, on any processor. The C library's fmaf is not used: some are wrong
 * on near-ties. */
#ifndef SBI_MATH_FMA_H
#define SBI_MATH_FMA_H

#include "math/bits.h"

/* The product is exact in float64. Rounding the sum to float64 and then to float32 can go wrong
 * only if the first lands on a float32 tie, so there (and among float32's subnormals, whose ties
 * lie elsewhere) an inexact sum is rounded to odd instead. */
static inline float sbi_fma_soft(float a, float b, float c) {
    const double product = (double)a * b;
    double sum = product + c;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if (__builtin_expect((bits & 0x1fffffff) == 0x10000000 || (bits >> 52 & 0x7ff) < 1023 - 126,
                         0)) {
        const double part = sum - product;
        const double error = (product - (sum - part)) + (c - part);
        if ((error < 0 || error > 0) && (bits & 1) == 0) {
            bits = (error > 0) == (sum > 0) ? bits + 1 : bits - 1;
            memcpy(&sum, &bits, sizeof sum);
        }
    }
    return (float)sum;
}

/* Only where the builtin becomes one instruction, never a call to the C library. */
#if defined(__OPTIMIZE__) && (defined(__FP_FAST_FMAF) || defined(__FMA__) || defined(__aarch64__))
#define SBI_HARDWARE_FMA 1
#else
#define SBI_HARDWARE_FMA 0
#endif

static inline float sbi_fma(float a, float b, float c) {
#if SBI_HARDWARE_FMA
    return __builtin_fmaf(a, b, c);
#else
    return sbi_fma_soft(a, b, c);
#endif
}

#endif
