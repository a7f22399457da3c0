/* log(1 + x), lane by lane. Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_LOG1P_H
#define SBI_MATH_LOG1P_H

#include "math/log.h"

/* Worst error over all 2^32 inputs: 1.56 ulp, at x = 0x1.561aaep-2. */
INLINE vf vf_log1p(vf x) {
    const vf one = vf_splat(1), u = x + one, lost = x - (u - one);
    const vu exponent = vf_log_exponent(u);
    /* 2^-e, or +0 where that is not normal: nothing is lost there. */
    const vf scale = vf_from_bits((vu)vi_larger((vi)(0x3f800000 - exponent), vi_splat(0)));
    const vf f = vf_fma(lost, scale, vf_from_bits(vf_to_bits(u) - exponent) - one);
    const vf y = vf_log_reduced(vf_from_integers((vi)exponent >> 23), f);
    return vf_log_special(vf_with_sign(y, x), u);
}

INLINE vf vf_log1p_grad(vf g, vf x) {
    return g / (x + vf_splat(1));
}

#endif
