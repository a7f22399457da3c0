/* The natural logarithm, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_LOG_H
#define SBI_MATH_LOG_H

#include "math/polynomial.h"

/* The e, in a float's exponent field, for which a positive normal x / 2^e lies in [2/3, 4/3). */
INLINE vu vf_log_exponent(vf x) {
    return (vf_to_bits(x) - 0x3f2aaaab) & 0xff800000;
}

/* e ln 2 + log(1 + f), for |f| <= 1/3. */
INLINE vf vf_log_reduced(vf e, vf f) {
    static const float c[] = {-0x1p-1f,        0x1.555506p-2f, -0x1.fffefap-3f,
                              0x1.99d048p-3f,  -0x1.559c9p-3f, 0x1.1ed608p-3f,
                              -0x1.f32baep-4f, 0x1.1e697cp-3f, -0x1.07d70ep-3f};
    return vf_fma(e, vf_splat(0x1.62e43p-1f), vf_fma(VF_POLYNOMIAL(f, c) * f, f, f));
}

/* Splits a positive finite x, subnormal or not, into 2^e (1 + f), and returns f. */
INLINE vf vf_log_split(vf x, vf *e) {
    const vm tiny = vf_greater(vf_splat(0x1p-126f), x);
    x *= vf_select(tiny, vf_splat(0x1p23f), vf_splat(1));
    const vu exponent = vf_log_exponent(x);
    *e = vf_from_integers((vi)exponent >> 23) - vf_select(tiny, vf_splat(23), vf_splat(0));
    return vf_from_bits(vf_to_bits(x) - exponent) - vf_splat(1);
}

/* y where x is positive and finite, and log x elsewhere. */
INLINE vf vf_log_special(vf y, vf x) {
    y = vf_select(vf_greater(vf_splat(__builtin_inff()), x), y, x);
    y = vf_select(vf_greater(vf_splat(0), x), vf_splat(__builtin_nanf("")), y);
    return vf_select(vf_equal(x, vf_splat(0)), vf_splat(-__builtin_inff()), y);
}

/* Worst error over all 2^32 inputs: 0.92 ulp, at x = 0x1.556dd2p+1. */
INLINE vf vf_log(vf x) {
    vf e;
    const vf f = vf_log_split(x, &e);
    return vf_log_special(vf_log_reduced(e, f), x);
}

#endif
