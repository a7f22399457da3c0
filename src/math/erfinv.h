/* The inverse of erf, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_ERFINV_H
#define SBI_MATH_ERFINV_H

#include "math/exp.h"
#include "math/log.h"

/* The result over x is smooth in w = -log(1 - x^2), and in the tails nearly its root. */
INLINE vf vf_erfinv(vf x) {
    static const float near[] = {0x1.60912ep0f,    0x1.ff8668p-3f,  -0x1.020476p-9f,
                                 -0x1.bb9e36p-10f, 0x1.c5b3dp-13f,  0x1.04a084p-17f,
                                 -0x1.509c6ep-18f, 0x1.f05b84p-23f, 0x1.66b98ep-24f};
    static const float far[] = {0x1.6a9efcp1f,    0x1.006dc8p0f,   0x1.35883cp-7f, -0x1.f4a56ep-8f,
                                0x1.73f36cp-8f,   -0x1.d661f8p-9f, 0x1.8f65ap-10f, -0x1.39db04p-14f,
                                -0x1.7380f2p-12f, 0x1.10c898p-13f, 0x1.cad3e4p-17f};
    const vf w = -vf_log(vf_fma(-x, x, vf_splat(1)));
    const vf ratio = vf_select(vf_greater(vf_splat(4), w), VF_POLYNOMIAL(w - vf_splat(2), near),
                               VF_POLYNOMIAL(vf_sqrt(w) - vf_splat(3), far));
    return x * vf_select(vf_equal(vf_abs(x), vf_splat(1)), w, ratio);
}

INLINE vf vf_erfinv_grad(vf g, vf y) {
    return g * (vf_splat(0x1.c5bf8ap-1f) * vf_exp(y * y));
}

#endif
