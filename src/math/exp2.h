/* 2^r for |r| <= 1/2, to 10^-7, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_EXP2_H
#define SBI_MATH_EXP2_H

#include "math/exp.h"
#include "math/polynomial.h"

/* For formulas in which this error is damped, or is one among several. */
INLINE vf vf_exp2_fraction(vf r) {
    static const float c[] = {
        1, 0x1.62e42ap-1f, 0x1.ebf9c2p-3f, 0x1.c6b6dap-5f, 0x1.3ce8b2p-7f, 0x1.5bd96ep-10f};
    return VF_POLYNOMIAL(r, c);
}

/* 2^n, from a sum with VF_ROUNDER(127). It is infinity for n = 128. */
INLINE vf vf_exp2_whole(vf shifted) {
    return vf_from_bits(vf_to_bits(shifted) << 23);
}

#endif
