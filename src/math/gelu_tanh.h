/* GELU's tanh form, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * x (1 + tanh u) / 2 is computed as x / (1 + e^-2u), which does not cancel.
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_GELU_TANH_H
#define SBI_MATH_GELU_TANH_H

#include "math/exp2.h"

/* e^-2u = fraction * whole. */
typedef struct vf_odds {
    vf x, fraction, whole;
} vf_odds;

/* At the lower limit `whole` is infinity. */
INLINE vf_odds vf_gelu_odds(vf x) {
    static const float c[] = {-0x1.26aec2p1f, -0x1.a5a7dp-4f};
    x = vf_larger(vf_splat(-10.0625f), vf_smaller(vf_splat(8), x));
    const vf w = VF_POLYNOMIAL(x * x, c), shifted = vf_fma(x, w, VF_ROUNDER(127));
    const vf r = vf_fma(x, w, VF_ROUNDER(127) - shifted);
    return (vf_odds){x, vf_exp2_fraction(r), vf_exp2_whole(shifted)};
}

INLINE vf vf_gelu_tanh(vf x) {
    const vf_odds t = vf_gelu_odds(x);
    return vf_larger(t.x, x) / vf_fma(t.fraction, t.whole, vf_splat(1));
}

INLINE vf vf_gelu_tanh_grad(vf g, vf x) {
    static const float c[] = {0x1.988454p0f, 0x1.b6676cp-3f};
    const vf_odds t = vf_gelu_odds(x);
    const vf one = vf_splat(1), e = t.fraction * t.whole, s = one / (e + one);
    const vf rest = vf_smaller(e * s, one); /* 1 - s, and 1 for infinity * 0 */
    return g * (s * vf_fma(t.x * VF_POLYNOMIAL(t.x * t.x, c), rest, one));
}

#endif
