/* The exact GELU, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * With a = |x| it is max(x, 0) - a erfc(a / sqrt 2) / 2, which keeps the negative tail. This erfc
 * is fitted in a itself, since rounding a / sqrt 2 would cost up to 200 ulp there. Coefficients:
 * tools/coefficients.py. */
#ifndef SBI_MATH_GELU_H
#define SBI_MATH_GELU_H

#include "math/exp2.h"

/* erfc(a / sqrt 2) / 2 = bell * ratio, where bell is 2^32 e^(-a^2 / 2), so always normal. */
typedef struct vf_tail {
    vf a, bell, ratio;
} vf_tail;

INLINE vf_tail vf_normal_tail(vf x) {
    static const float above[] = {0x1.6fc4bap-27f, 0x1.475162p-27f, 0x1.14996cp-28f,
                                  0x1.f0b0a6p-31f, 0x1.9883fap-34f};
    static const float below[] = {0x1.6fc4bap6f, 0x1.36609ep7f, 0x1.c1b448p6f,
                                  0x1.629908p5f, 0x1.3742ccp3f, 0x1p0f};
    const vf a = vf_smaller(vf_splat(14.625f), vf_abs(x)), s = a * a, k = vf_splat(-0x1.715476p-1f);
    const vf shifted = vf_fma(s, k, VF_ROUNDER(32));
    const vf r = vf_fma(vf_fma(a, a, -s), k, vf_fma(s, k, VF_ROUNDER(32) - shifted));
    const vu bell = vf_to_bits(vf_exp2_fraction(r)) + (vf_to_bits(shifted) << 23);
    return (vf_tail){a, vf_from_bits(bell), VF_POLYNOMIAL(a, above) / VF_POLYNOMIAL(a, below)};
}

/* Worst error over all 2^32 inputs: 7.37 ulp, at x = -0x1.c2baf2p+2. */
INLINE vf vf_gelu(vf x) {
    const vf_tail t = vf_normal_tail(x);
    return vf_fma(-t.ratio, t.a * t.bell, vf_larger(vf_splat(0), x));
}

INLINE vf vf_gelu_grad(vf g, vf x) {
    const vf_tail t = vf_normal_tail(x);
    const vf left = vf_fma(t.a, vf_splat(-0x1.988454p-34f), t.ratio) * t.bell;
    return g * vf_select(vf_greater(vf_splat(0), x), left, vf_splat(1) - left);
}

#endif
