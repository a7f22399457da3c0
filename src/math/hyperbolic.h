/* The hyperbolic functions but tanh, and their inverses, lane by lane.
 * Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_HYPERBOLIC_H
#define SBI_MATH_HYPERBOLIC_H

#include "math/expm1.h"
#include "math/log1p.h"

/* e^|x| / 2, which is finite a little further than e^|x|. */
INLINE vf vf_half_exp(vf x) {
    return vf_exp_finish(vf_exp_reduce(vf_smaller(vf_splat(90), vf_abs(x)), 2 * 127 - 1));
}

INLINE vf vf_cosh(vf x) {
    const vf h = vf_half_exp(x);
    return h + vf_splat(0.25f) / h;
}

INLINE vf vf_sinh(vf x) {
    const vf one = vf_splat(1), a = vf_abs(x), h = vf_half_exp(x), t = vf_expm1(a);
    const vf small = vf_fma(vf_splat(-0.5f) * t, t / (t + one), t);
    return vf_with_sign(vf_select(vf_greater(one, a), small, h - vf_splat(0.25f) / h), x);
}

/* log1p(excess), or log(2 a) where a is so large that the two agree and `excess` may overflow. */
INLINE vf vf_area(vf a, vf excess) {
    const vf far = vf_log(a) + vf_splat(0x1.62e43p-1f);
    return vf_select(vf_greater(a, vf_splat(0x1p32f)), far, vf_log1p(excess));
}

INLINE vf vf_asinh(vf x) {
    const vf one = vf_splat(1), a = vf_abs(x);
    return vf_with_sign(vf_area(a, vf_fma(a, a / (one + vf_sqrt(vf_fma(a, a, one))), a)), x);
}

INLINE vf vf_acosh(vf x) {
    const vf one = vf_splat(1), y = vf_area(x, (x - one) + vf_sqrt(vf_fma(x, x, -one)));
    return vf_select(vf_greater(one, x), vf_splat(__builtin_nanf("")), y);
}

INLINE vf vf_atanh(vf x) {
    const vf a = vf_abs(x);
    return vf_with_sign(vf_splat(0.5f) * vf_log1p(vf_splat(2) * (a / (vf_splat(1) - a))), x);
}

INLINE vf vf_sinh_grad(vf g, vf x) {
    return g * vf_cosh(x);
}

INLINE vf vf_cosh_grad(vf g, vf x) {
    return g * vf_sinh(x);
}

INLINE vf vf_asinh_grad(vf g, vf x) {
    return g / vf_sqrt(vf_fma(x, x, vf_splat(1)));
}

INLINE vf vf_acosh_grad(vf g, vf x) {
    return g / vf_sqrt(vf_fma(x, x, vf_splat(-1)));
}

INLINE vf vf_atanh_grad(vf g, vf x) {
    return g / vf_fma(-x, x, vf_splat(1));
}

#endif
