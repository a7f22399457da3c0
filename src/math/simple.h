/* The functions that take only a few steps, lane by lane: with these includes, all that
 * SBI_ARITHMETIC and SBI_SELECTIONS list. Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_SIMPLE_H
#define SBI_MATH_SIMPLE_H

#include "math/arithmetic.h"
#include "math/rounding.h"

INLINE vf vf_reciprocal(vf x) {
    return vf_splat(1) / x;
}

INLINE vf vf_reciprocal_grad(vf g, vf y) {
    return -(g * (y * y));
}

INLINE vf vf_rsqrt(vf x) {
    return vf_splat(1) / vf_sqrt(x);
}

INLINE vf vf_rsqrt_grad(vf g, vf y) {
    return g * vf_splat(-0.5f) * (y * y * y);
}

INLINE vf vf_hardsigmoid(vf x) {
    return vf_smaller(vf_splat(6), vf_larger(vf_splat(0), x + vf_splat(3))) / vf_splat(6);
}

INLINE vf vf_hardsigmoid_grad(vf g, vf x) {
    return vf_keep(vf_greater(vf_splat(3), vf_abs(x)), g / vf_splat(6));
}

INLINE vf vf_hardswish(vf x) {
    return x * vf_hardsigmoid(x);
}

INLINE vf vf_hardswish_grad(vf g, vf x) {
    const vf between = g * (x / vf_splat(3) + vf_splat(0.5f));
    return vf_drop(vf_at_least(vf_splat(-3), x),
                   vf_select(vf_at_least(x, vf_splat(3)), g, between));
}

INLINE vf vf_add_scaled(vf a, vf b, vf alpha) {
    return vf_fma(alpha, b, a);
}

INLINE vf vf_addcmul(vf x, vf a, vf b, vf value) {
    return vf_fma(value * a, b, x);
}

INLINE vf vf_addcdiv(vf x, vf a, vf b, vf value) {
    return x + value * a / b;
}

/* For the divisor. */
INLINE vf vf_addcdiv_grad(vf g, vf a, vf b, vf value) {
    return -(g * (value / b) * (a / b));
}

/* From the nearer end, so that both ends are met exactly. */
INLINE vf vf_lerp(vf a, vf b, vf weight) {
    const vm first = vf_greater(vf_splat(0.5f), vf_abs(weight));
    return vf_fma(vf_select(first, weight, weight - vf_splat(1)), b - a, vf_select(first, a, b));
}

INLINE vf vf_times_product(vf g, vf a, vf b) {
    return g * (a * b);
}

INLINE vf vf_times_quotient(vf g, vf a, vf b) {
    return g * (a / b);
}

INLINE vf vf_times_difference(vf g, vf a, vf b) {
    return g * (a - b);
}

INLINE vf vf_times_complement(vf g, vf a) {
    return g * (vf_splat(1) - a);
}

#endif
