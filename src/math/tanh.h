/* The hyperbolic tangent, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_TANH_H
#define SBI_MATH_TANH_H

#include "math/exp2.h"

/* With |x| = n ln(2) / 2 + r, u = 2^-n, b = 1 - u and t = tanh r, the addition rule gives
 * b + u ((3 - u) t - b) / (1 + u + b t). That is t itself for n = 0, and elsewhere u damps the
 * quotient's errors. n is rounded a little low, so that it is 0 for all results below 1/4.
 *
 * Worst error over all 2^32 inputs: 1.45 ulp, at x = -0x1.0dcc36p-2. */
INLINE vf vf_tanh(vf x) {
    static const float c[] = {-0x1.555506p-2f, 0x1.10d942p-3f, -0x1.a3a3p-5f};
    const vf a = vf_smaller(vf_splat(10), vf_abs(x));
    const vf shifted = vf_fma(a - vf_splat(0x1.6p-4f), vf_splat(-0x1.715476p1f), VF_ROUNDER(127));
    const vf r = vf_fma(shifted - VF_ROUNDER(127), vf_splat(0x1.62e43p-2f), a), s = r * r;
    const vf t = vf_fma(VF_POLYNOMIAL(s, c), s * r, r);
    const vf u = vf_exp2_whole(shifted), b = vf_splat(1) - u;
    const vf y = vf_fma(u, vf_fma(vf_splat(3) - u, t, -b) / vf_fma(b, t, vf_splat(1) + u), b);
    return vf_from_bits(vf_to_bits(y) | (vf_to_bits(x) & 0x80000000));
}

INLINE vf vf_tanh_grad(vf g, vf y) {
    return g * vf_fma(-y, y, vf_splat(1));
}

#endif
