/* log |Gamma| and its first two derivatives, lane by lane. Each steps a small argument to where a
 * polynomial or a series holds, and reflects a negative one.
 * Include a vector layer first (cpu/simd/simd.h). Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_GAMMA_H
#define SBI_MATH_GAMMA_H

#include "math/angles.h"
#include "math/log.h"
#include "math/rounding.h"

#define VF_PI vf_splat(0x1.921fb6p1f)

/* pi x, less whole half turns. */
INLINE vf vf_half_turns(vf x) {
    return VF_PI * (x - vf_round(x));
}

/* For x > -1/2. */
INLINE vf vf_lgamma_right(vf x) {
    static const float first[] = {-0x1.2788dp-1f,  0x1.a51a66p-1f, -0x1.9a4d34p-2f, 0x1.1514a2p-2f,
                                  -0x1.a8c026p-3f, 0x1.5ab40ep-3f, -0x1.268596p-3f, 0x1.09d438p-3f,
                                  -0x1.d5dbe4p-4f, 0x1.1f74a6p-4f, -0x1.1035ep-4f,  0x1.6248bep-3f,
                                  -0x1.3d7a4ep-3f};
    static const float second[] = {0x1.b0ee6p-2f,    0x1.4a34ccp-2f,  -0x1.13df24p-4f,
                                   0x1.513482p-6f,   -0x1.e51514p-8f, 0x1.79842ap-9f,
                                   -0x1.1d877ap-10f, 0x1.2a2d24p-11f, -0x1.ce9546p-12f};
    static const float series[] = {0x1.555556p-4f, -0x1.6c16c2p-9f, 0x1.a01a02p-11f};
    const vf one = vf_splat(1), half = vf_splat(0.5f);
    const vm tiny = vf_greater(half, x), low = vf_greater(vf_splat(1.5f), x);
    vf z = x, product = one;
    for (int i = 0; i < 6; i++) {
        const vm above = vf_at_least(z, vf_splat(2.5f));
        z -= vf_truth(above);
        product *= vf_select(above, z, one);
    }
    const vm large = vf_at_least(x, vf_splat(8));
    const vf l = vf_log(vf_select(vm_or(tiny, large), vf_abs(x), product));
    const vf t = z - vf_select(low, vf_drop(tiny, one), vf_splat(2)), r = one / x;
    const vf p = vf_select(low, VF_POLYNOMIAL(t, first), VF_POLYNOMIAL(t, second));
    const vf rest = vf_fma(r, VF_POLYNOMIAL(r * r, series), vf_splat(0x1.acfe3ap-2f));
    return vf_select(large, vf_fma(x - half, l - one, rest), vf_fma(t, p, vf_select(tiny, -l, l)));
}

INLINE vf vf_lgamma(vf x) {
    const vm left = vf_at_least(vf_splat(-0.5f), x);
    const vf y = vf_lgamma_right(vf_select(left, -x, x));
    if (!vm_bits(left)) {
        return y;
    }
    const vf mirrored = vf_log(VF_PI / vf_abs(x * vf_sin(vf_half_turns(x)))) - y;
    const vm pole = vf_equal(x, vf_round(x));
    return vf_select(left, vf_select(pole, vf_splat(__builtin_inff()), mirrored), y);
}

/* For an x that is not below 0. The distance from the root is a factor, so nothing cancels. */
INLINE vf vf_digamma_right(vf x) {
    static const float c[] = {0x1.e6f0ccp-1f, -0x1.b1cb64p-2f, 0x1.eca0dcp-3f, -0x1.2fedcap-3f,
                              0x1.85344ep-4f, -0x1.fbddc4p-5f, 0x1.4bcbb8p-5f, -0x1.ac0022p-6f,
                              0x1.2f883p-6f,  -0x1.023c86p-6f, 0x1.223cd4p-7f};
    static const float series[] = {0x1.555556p-4f, -0x1.111112p-7f, 0x1.041042p-8f};
    const vf one = vf_splat(1), r = one / x;
    const vm low = vf_greater(one, x);
    vf z = x, sum = vf_keep(low, -r);
    for (int i = 0; i < 6; i++) {
        const vm above = vf_at_least(z, vf_splat(2));
        z -= vf_truth(above);
        sum += vf_keep(above, one / z);
    }
    const vf step = vf_truth(low), t = z - (vf_splat(1.5f) - step);
    const vf distance = (z - (vf_splat(0x1.762d86p0f) - step)) - vf_splat(0x1.ab5f2p-27f);
    const vf far = vf_fma(-r, vf_fma(r, VF_POLYNOMIAL(r * r, series), vf_splat(0.5f)), vf_log(x));
    return vf_select(vf_at_least(x, vf_splat(8)), far, vf_fma(distance, VF_POLYNOMIAL(t, c), sum));
}

INLINE vf vf_digamma(vf x) {
    const vm left = vf_greater(vf_splat(0), x);
    const vf y = vf_digamma_right(vf_select(left, vf_splat(1) - x, x));
    if (!vm_bits(left)) {
        return y;
    }
    const vf mirrored = y - VF_PI / vf_tan(vf_half_turns(x));
    const vm pole = vf_equal(x, vf_round(x));
    return vf_select(left, vf_select(pole, vf_splat(__builtin_nanf("")), mirrored), y);
}

INLINE vf vf_trigamma(vf x) {
    static const float series[] = {0x1.555556p-3f, -0x1.111112p-5f, 0x1.861862p-6f};
    const vm left = vf_greater(vf_splat(0), x);
    const vf one = vf_splat(1), z = vf_select(left, one - x, x), r = one / (z + vf_splat(6));
    vf y = vf_fma(r * r, vf_fma(r, VF_POLYNOMIAL(r * r, series), vf_splat(0.5f)), r);
    for (int i = 5; i >= 0; i--) {
        const vf term = one / (z + vf_splat((float)i));
        y = vf_fma(term, term, y);
    }
    const vf q = VF_PI / vf_sin(vf_half_turns(x));
    return vf_select(left, vf_fma(q, q, -y), y);
}

INLINE vf vf_lgamma_grad(vf g, vf x) {
    return g * vf_digamma(x);
}

INLINE vf vf_digamma_grad(vf g, vf x) {
    return g * vf_trigamma(x);
}

#endif
