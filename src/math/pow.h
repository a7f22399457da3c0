/* a^b, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_POW_H
#define SBI_MATH_POW_H

#include "math/exp.h"
#include "math/log.h"

/* log a as the result + *low, to about 2^-32: b multiplies its error by up to 104.
 * log(1 + f) = 2 atanh z, for z = f / (2 + f). NAME_low is what rounding took from NAME. */
INLINE vf vf_log_in_two(vf a, vf *low) {
    static const float c[] = {-0x1.dd6572p-26f, 0x1.999bdcp-3f, 0x1.23e982p-3f, 0x1.ed917ep-4f};
    const vf two = vf_splat(2), half = vf_splat(0.5f), third = vf_splat(0x1.555556p-2f);
    vf e;
    const vf f = vf_log_split(a, &e), d = f + two, z = f / d;
    const vf z_low = vf_fma(-z, f - (d - two), vf_fma(-z, d, f)) * vf_fma(-z, half, half);
    const vf s = z * z, cube = s * z;
    const vf cube_low = vf_fma(vf_fma(z, z, -s), z, vf_fma(s, z, -cube));
    const vf h = vf_fma(cube, third, z);
    vf l = vf_fma(cube, third, z - h) + vf_fma(z_low, s, z_low);
    l = vf_fma(cube, VF_POLYNOMIAL(s, c), vf_fma(cube_low, third, l));

    const vf whole = e * vf_splat(0x1.62e4p-1f), sum = vf_fma(h, two, whole);
    l = vf_fma(e, vf_splat(0x1.7f7d1cp-20f), vf_fma(l, two, vf_fma(h, two, whole - sum)));
    const vf high = sum + l;
    *low = l - (high - sum);
    return high;
}

/* For a >= +0 and b other than 0. */
INLINE vf vf_pow_magnitude(vf a, vf b) {
    const vf one = vf_splat(1);
    vf low;
    const vf high = vf_log_special(vf_log_in_two(a, &low), a), t = b * high;
    low = vf_fma(b, low, vf_fma(b, high, -t));
    vf y = vf_exp_of_sum(t, vf_select(vf_greater(vf_splat(128), vf_abs(t)), low, vf_splat(0)));
    y = vf_select(vf_equal(b, vf_splat(0.5f)), vf_sqrt(a), y);
    y = vf_select(vf_equal(b, -one), one / a, y);
    return vf_select(vm_and(vf_equal(a, one), vf_equal(b, b)), one, y);
}

static __attribute__((noinline, unused)) vf vf_pow_general(vf a, vf b) {
    const vf size = vf_smaller(vf_abs(b), vf_splat(0x1p24f)); /* all floats from there are even */
    const vi whole = vf_to_integers(size);
    const vm fractional = vf_differs(vf_from_integers(whole), size);
    const vm odd = vm_but(vu_test((vu)whole, vu_splat(1)), fractional);
    const vm negative =
        vm_and(vf_greater(vf_splat(0), a), vf_greater(a, vf_splat(-__builtin_inff())));
    vf y = vf_pow_magnitude(vf_abs(a), b);
    y = vf_select(odd, vf_with_sign(y, a), y);
    y = vf_select(vm_and(negative, fractional), vf_splat(__builtin_nanf("")), y);
    return vf_select(vf_equal(a, vf_splat(1)), a, y);
}

/* b = 0, 1, 2 and 3 multiply, b = 1/2 takes a root and b = -1 divides.
 *
 * Worst error of 250 million samples: 1.29 ulp, at a = 0x1.94ffp+0, b = 3. */
INLINE vf vf_pow(vf a, vf b) {
    const vm first = vf_equal(b, vf_splat(1)), second = vf_equal(b, vf_splat(2)),
             third = vf_equal(b, vf_splat(3));
    const vm easy = vm_or(vm_or(vf_equal(b, vf_splat(0)), first), vm_or(second, third));
    const vf y =
        vf_select(first, a, vf_select(second, a * a, vf_select(third, a * a * a, vf_splat(1))));
    return vm_bits(easy) == (1u << LANES) - 1 ? y : vf_select(easy, y, vf_pow_general(a, b));
}

INLINE vf vf_pow_base_grad(vf g, vf a, vf b) {
    return vf_select(vf_equal(b, vf_splat(0)), vf_splat(0), g * (b * vf_pow(a, b - vf_splat(1))));
}

INLINE vf vf_pow_exponent_grad(vf g, vf a, vf b, vf y) {
    const vm flat = vm_and(vf_equal(a, vf_splat(0)), vf_at_least(b, vf_splat(0)));
    return vf_select(flat, vf_splat(0), g * (y * vf_log(a)));
}

#endif
