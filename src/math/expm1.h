/* e^x - 1, lane by lane. Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_EXPM1_H
#define SBI_MATH_EXPM1_H

#include "math/exp.h"

/* Worst error over all 2^32 inputs: 1.45 ulp, at x = 0x1.102486p+4. */
INLINE vf vf_expm1(vf x) {
    const vf_power t = vf_exp_reduce(vf_larger(vf_splat(-18), vf_smaller(vf_splat(89), x)), 126);
    const vf p = vf_fma(vf_exp_curve(t.r, 1) * t.r, t.r, t.r);
    /* In halves, since 2^n itself may overflow. */
    const vf scale = vf_from_bits(t.exponents << 23);
    const vf half = vf_fma(p, scale, scale - vf_splat(0.5f));
    return vf_select(vf_greater(vf_splat(0x1p-25f), vf_abs(x)), x, half + half);
}

INLINE vf vf_expm1_grad(vf g, vf x) {
    return g * vf_exp(x);
}

#endif
