/* The error function, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_ERF_H
#define SBI_MATH_ERF_H

#include "math/exp2.h"

/* Worst error over all 2^32 inputs: 0.99 ulp, at x = -0x1.053634p+0. */
INLINE vf vf_erf(vf x) {
    static const float near[] = {0x1.06eba8p-3f, -0x1.81273ep-2f,  0x1.ce2ce6p-4f, -0x1.b7f71ap-6f,
                                 0x1.53f224p-8f, -0x1.a3515cp-11f, 0x1.4771ecp-14f};
    static const float far[] = {-0x1.558eaep1f, -0x1.e75308p1f,  -0x1.37661ap0f, -0x1.e90d5ap-5f,
                                0x1.c8fb34p-7f, -0x1.3782a8p-9f, 0x1.99e39ep-13f};
    const vf one = vf_splat(1), a = vf_smaller(vf_splat(4), vf_abs(x));
    const vf z = VF_POLYNOMIAL(a - one, far), shifted = z + VF_ROUNDER(127);
    const vf p = vf_exp2_fraction(z - (shifted - VF_ROUNDER(127)));
    const vf small = vf_fma(VF_POLYNOMIAL(a * a, near), a, a);
    return vf_with_sign(
        vf_select(vf_greater(one, a), small, vf_fma(-p, vf_exp2_whole(shifted), one)), x);
}

INLINE vf vf_erf_grad(vf g, vf x) {
    return g * (vf_splat(0x1.20dd76p0f) * vf_exp_nonpositive(-(x * x)));
}

#endif
