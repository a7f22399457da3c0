/* Other bases, and functions made of exp and log, lane by lane.
 * Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_LOGARITHMS_H
#define SBI_MATH_LOGARITHMS_H

#include "math/activations.h"
#include "math/arithmetic.h"
#include "math/pow.h"
#include "math/tanh.h"

#define VF_LN2 vf_splat(0x1.62e43p-1f)

INLINE vf vf_exp2(vf x) {
    x = vf_larger(vf_splat(-160), vf_smaller(vf_splat(129), x));
    const vf shifted = x + VF_ROUNDER(2 * 127), r = (x - (shifted - VF_ROUNDER(2 * 127))) * VF_LN2;
    return vf_exp_finish((vf_power){vf_to_bits(shifted), r});
}

/* log x * (factor + rest), in so many bits that a power of the base gives a whole number. */
INLINE vf vf_log_times(vf x, float factor, float rest) {
    vf low;
    const vf high = vf_log_in_two(x, &low), k = vf_splat(factor);
    return vf_log_special(vf_fma(high, k, vf_fma(low, k, high * vf_splat(rest))), x);
}

INLINE vf vf_log2(vf x) {
    return vf_log_times(x, 0x1.715476p0f, 0x1.4ae0cp-26f);
}

INLINE vf vf_log10(vf x) {
    return vf_log_times(x, 0x1.bcb7b2p-2f, -0x1.5b235ep-27f);
}

INLINE vf vf_logit(vf x) {
    const vf rest = vf_splat(1) - x, middle = vf_log1p(((x + x) - vf_splat(1)) / rest);
    return vf_select(vf_greater(vf_splat(0.3125f), x), vf_log(x / rest), middle);
}

/* Equal infinities have no difference. */
INLINE vf vf_logaddexp(vf a, vf b) {
    const vf gap = vf_drop(vf_equal(a, b), vf_abs(a - b));
    return vf_larger(a, b) + vf_log1p(vf_exp_nonpositive(-gap));
}

INLINE vf vf_xlogy(vf a, vf b) {
    return vf_drop(vm_but(vf_equal(a, vf_splat(0)), vf_is_nan(b)), a * vf_log(b));
}

INLINE vf vf_log_sigmoid(vf x) {
    return -vf_softplus(-x);
}

INLINE vf vf_mish(vf x) {
    return x * vf_tanh(vf_softplus(x));
}

INLINE vf vf_exp2_grad(vf g, vf y) {
    return g * (y * VF_LN2);
}

INLINE vf vf_log2_grad(vf g, vf x) {
    return g / (x * VF_LN2);
}

INLINE vf vf_log10_grad(vf g, vf x) {
    return g / (x * vf_splat(0x1.26bb1cp1f));
}

INLINE vf vf_logit_grad(vf g, vf x) {
    return g / vf_fma(-x, x, x);
}

/* These two are for a. */
INLINE vf vf_logaddexp_grad(vf g, vf a, vf b) {
    return g * vf_sigmoid(a - b);
}

INLINE vf vf_xlogy_grad(vf g, vf a, vf b) {
    return vf_drop(vm_and(vf_equal(a, vf_splat(0)), vf_at_least(vf_splat(0), b)), g * vf_log(b));
}

INLINE vf vf_log_sigmoid_grad(vf g, vf x) {
    return g * vf_sigmoid(-x);
}

INLINE vf vf_mish_grad(vf g, vf x) {
    const vf t = vf_tanh(vf_softplus(x));
    return g * vf_fma(vf_silu(x), vf_fma(-t, t, vf_splat(1)), t);
}

#endif
