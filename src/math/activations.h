/* SiLU, softplus, ELU and leaky ReLU, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 */
#ifndef SBI_MATH_ACTIVATIONS_H
#define SBI_MATH_ACTIVATIONS_H

#include "math/expm1.h"
#include "math/log1p.h"
#include "math/sigmoid.h"

/* The very bits of the two operations, so a graph that spells it out may be fused. */
INLINE vf vf_silu(vf x) {
    return x * vf_sigmoid(x);
}

INLINE vf vf_silu_grad(vf g, vf x) {
    const vf one = vf_splat(1), s = vf_sigmoid(x);
    return g * (s * vf_fma(x, one - s, one));
}

/* Worst error over all 2^32 inputs: 1.93 ulp, at x = -0x1.18bb06p+0. */
INLINE vf vf_softplus(vf x) {
    return vf_larger(vf_splat(0), x) + vf_log1p(vf_exp_nonpositive(-vf_abs(x)));
}

INLINE vf vf_softplus_grad(vf g, vf x) {
    return g * vf_sigmoid(x);
}

INLINE vf vf_by_sign(vf x, vf positive, vf otherwise) {
    return vf_select(vf_greater(x, vf_splat(0)), positive, otherwise);
}

INLINE vf vf_elu(vf x, vf alpha) {
    return vf_by_sign(x, x, alpha * vf_expm1(x));
}

INLINE vf vf_elu_grad(vf g, vf x, vf alpha) {
    return vf_by_sign(x, g, g * (alpha * vf_exp(x)));
}

INLINE vf vf_elu_alpha_grad(vf g, vf x) {
    return vf_by_sign(x, vf_splat(0), g * vf_expm1(x));
}

INLINE vf vf_leaky_relu(vf x, vf slope) {
    return vf_by_sign(x, x, x * slope);
}

INLINE vf vf_leaky_relu_grad(vf g, vf x, vf slope) {
    return vf_by_sign(x, g, g * slope);
}

INLINE vf vf_leaky_relu_slope_grad(vf g, vf x) {
    return vf_by_sign(x, vf_splat(0), g * x);
}

#endif
