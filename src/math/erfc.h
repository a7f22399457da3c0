/* 1 - erf x, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_ERFC_H
#define SBI_MATH_ERFC_H

#include "math/erf.h"

/* e^(-a^2) / erfc a is nearly a line, so the ratio is a small correction whose errors hardly count.
 *
 * Worst error over all 2^32 inputs: 3.23 ulp, at x = 0x1.a4cbdep-1. */
INLINE vf vf_erfc(vf x) {
    static const float above[] = {0x1.1699bap4f, 0x1.dd1cccp3f, 0x1.77b73cp2f, 0x1.ffec58p-1f};
    static const float below[] = {0x1.b08f2cp4f, 0x1.14f1c6p5f, 0x1.4f4fc2p4f, 0x1.b0214ep2f,
                                  0x1p0f};
    const vf a = vf_smaller(vf_splat(10.125f), vf_abs(x)), s = a * a;
    const vf slope = vf_splat(0x1.c5bf8ap0f) - VF_POLYNOMIAL(a, above) / VF_POLYNOMIAL(a, below);
    const vf y = vf_exp_of_sum(-s, vf_fma(-a, a, s)) / vf_fma(a, slope, vf_splat(1));
    return vf_select(vf_greater(vf_splat(0), x), vf_splat(2) - y, y);
}

INLINE vf vf_erfc_grad(vf g, vf x) {
    return -vf_erf_grad(g, x);
}

#endif
