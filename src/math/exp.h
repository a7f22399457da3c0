/* e^x, lane by lane. Include a vector layer first (cpu/simd/simd.h). A lane may be a GPU
 * thread. Here and in the other functions a NaN comes back as some NaN, which the caller makes
 * canonical, and NAME_grad takes g, the gradient of the result y. Coefficients:
 * tools/coefficients.py. */
#ifndef SBI_MATH_EXP_H
#define SBI_MATH_EXP_H

#include "math/polynomial.h"

/* Adding 1.5 * 2^23 + k rounds to an integer n, and leaves n + k in the low bits. */
#define VF_ROUNDER(k) vf_splat(0x1.8p23f + (k))

/* n ln 2 + r, where the low bits of `exponents` hold n + 254. */
typedef struct vf_power {
    vu exponents;
    vf r;
} vf_power;

INLINE vf_power vf_exp_reduce(vf x) {
    const vf shifted = vf_fma(x, vf_splat(0x1.715476p0f), VF_ROUNDER(254));
    const vf n = shifted - VF_ROUNDER(254);
    const vf r = vf_fma(n, vf_splat(0x1.05c61p-29f), vf_fma(n, vf_splat(-0x1.62e43p-1f), x));
    return (vf_power){vf_to_bits(shifted), r};
}

/* (e^r - 1 - r) / r^2. */
INLINE vf vf_exp_curve(vf r) {
    static const float c[] = {0x1p-1f,        0x1.555554p-3f,  0x1.5554e8p-5f,
                              0x1.11130ep-7f, 0x1.6d4cbcp-10f, 0x1.9dfba4p-13f};
    return VF_POLYNOMIAL(r, c);
}

/* 2^n comes as two factors, so that only the last product of a result above +0 rounds. */
INLINE vf vf_exp_finish(vf_power x) {
    const vf p = vf_fma(vf_fma(vf_exp_curve(x.r), x.r, vf_splat(1)), x.r, vf_splat(1));
    const vu half = x.exponents >> 1 << 23;
    return p * vf_from_bits(half) * vf_from_bits((x.exponents << 23) - half);
}

/* The result is infinity from 89 up and +0 from -104 down. At -176 both factors are +0, which
 * spares masked scores an underflow, slow on some processors. */
INLINE vf vf_exp_clamp(vf x) {
    return vf_larger(vf_splat(-176), vf_smaller(vf_splat(89), x));
}

/* Worst error over all 2^32 inputs: 0.87 ulp, at x = 0x1.da21b2p+5. */
INLINE vf vf_exp(vf x) {
    return vf_exp_finish(vf_exp_reduce(vf_exp_clamp(x)));
}

/* e^(high + low), for a tiny `low`. */
INLINE vf vf_exp_of_sum(vf high, vf low) {
    vf_power x = vf_exp_reduce(vf_exp_clamp(high));
    x.r += low;
    return vf_exp_finish(x);
}

#endif
