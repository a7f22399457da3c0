/* 1 / (1 + e^-x), lane by lane. Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_SIGMOID_H
#define SBI_MATH_SIGMOID_H

#include "math/exp.h"

/* Worst error over all 2^32 inputs: 2.40 ulp, at x = -0x1.0a111ap+2. */
INLINE vf vf_sigmoid(vf x) {
    const vf e = vf_exp_nonpositive(-vf_abs(x));
    return vf_select(vf_greater(vf_splat(0), x), e, vf_splat(1)) / (e + vf_splat(1));
}

INLINE vf vf_sigmoid_grad(vf g, vf y) {
    return g * vf_fma(-y, y, y);
}

#endif
