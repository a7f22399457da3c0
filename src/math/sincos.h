/* Sine and cosine, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_SINCOS_H
#define SBI_MATH_SINCOS_H

#include "math/polynomial.h"

/* quarters * pi / 2 + r, with |r| at most a little over pi / 4. Only quarters % 4 counts. */
typedef struct vf_angle {
    vu quarters;
    vf r;
} vf_angle;

/* The upper word of a * b. */
INLINE vu vu_multiply_high(vu a, vu b) {
    const vu first = (a >> 16) * (b & 0xffff) + ((a & 0xffff) * (b & 0xffff) >> 16);
    const vu second = (a & 0xffff) * (b >> 16) + (first & 0xffff);
    return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
}

/* 32 bits of 2 / pi. Position 32 is the first after the point. */
INLINE vu vu_two_over_pi(vu position) {
    static const union {
        uint32_t words[8];
        float floats[8];
    } table = {
        {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab}};
    const vu first = vf_to_bits(vf_lookup(table.floats, position >> 5));
    const vu second = vf_to_bits(vf_lookup(table.floats, (position >> 5) + 1));
    return first << (position & 31) | second >> 1 >> (~position & 31);
}

/* For a >= 1. Only 96 bits of 2 / pi matter: earlier ones make whole turns of a's significand.
 * high:low is a * 2 / pi mod 4, with 62 bits after the point, of which at most 30 cancel. */
static __attribute__((noinline, unused)) vf_angle vf_reduce_large(vf a) {
    const vu m = (vf_to_bits(a) & 0x7fffff) | 0x800000, position = (vf_to_bits(a) >> 23) - 120;
    const vu middle = vu_two_over_pi(position + 32);
    const vu p = m * middle, q = vu_multiply_high(m, vu_two_over_pi(position + 64)), low = p + q;
    const vu carry = ((p & q) | ((p | q) & ~low)) >> 31;
    const vu high = m * vu_two_over_pi(position) + vu_multiply_high(m, middle) + carry;

    /* The signed fraction, in three exact pieces and then as h + l. */
    const vf f1 = vf_from_integers((vi)(high << 2) >> 9) * vf_splat(0x1p-23f);
    const vf f2 = vf_from_integers((vi)((high & 127) << 17 | low >> 15)) * vf_splat(0x1p-47f);
    const vf f3 = vf_from_integers((vi)(low & 0x7fff)) * vf_splat(0x1p-62f);
    const vf h = f1 + f2, l = (f2 - (h - f1)) + f3;
    const vf right = vf_splat(0x1.921fb6p0f);
    const vf r = vf_fma(h, right, vf_fma(h, vf_splat(-0x1.777a5cp-25f), l * right));
    return (vf_angle){(high + 0x20000000) >> 30, r + a * vf_splat(0)}; /* infinity gives NaN */
}

/* The angle |x|. */
INLINE vf_angle vf_reduce(vf x) {
    const vf a = vf_abs(x);
    const vf shifted = vf_fma(a, vf_splat(0x1.45f306p-1f), vf_splat(0x1.8p23f));
    const vf n = shifted - vf_splat(0x1.8p23f);
    vf r = vf_fma(n, vf_splat(-0x1.921fb6p0f), a);
    r = vf_fma(n, vf_splat(0x1.777a5cp-25f), r);
    r = vf_fma(n, vf_splat(0x1.ee59dap-50f), r);
    const vm large = vf_at_least(a, vf_splat(0x1p17f));
    if (__builtin_expect(vm_bits(large) != 0, 0)) {
        const vf_angle far = vf_reduce_large(a);
        return (vf_angle){vu_select(large, far.quarters, vf_to_bits(shifted)),
                          vf_select(large, far.r, r)};
    }
    return (vf_angle){vf_to_bits(shifted), r};
}

INLINE vf vf_sine_of(vu quarters, vf r) {
    static const float odd[] = {-0x1.555544p-3f, 0x1.1106c6p-7f, -0x1.991bf4p-13f};
    static const float even[] = {1, -0x1p-1f, 0x1.55554ap-5f, -0x1.6c0c14p-10f, 0x1.99de6ep-16f};
    const vf s = r * r, sine = vf_fma(VF_POLYNOMIAL(s, odd) * s, r, r);
    const vf y = vf_select(vu_test(quarters, vu_splat(1)), VF_POLYNOMIAL(s, even), sine);
    return vf_from_bits(vf_to_bits(y) ^ (quarters & 2) << 30);
}

/* Both, for the price of one. */
INLINE void vf_sincos(vf x, vf *sine, vf *cosine) {
    const vf_angle angle = vf_reduce(x);
    *sine = vf_from_bits(vf_to_bits(vf_sine_of(angle.quarters, angle.r)) ^
                         (vf_to_bits(x) & 0x80000000));
    *cosine = vf_sine_of(angle.quarters + 1, angle.r);
}

/* Worst error over all 2^32 inputs: 1.55 ulp, at x = 0x1.87fd0ap+109. */
INLINE vf vf_sin(vf x) {
    vf sine, cosine;
    vf_sincos(x, &sine, &cosine);
    return sine;
}

/* Worst error over all 2^32 inputs: 1.54 ulp, at x = -0x1.16adc8p+115. */
INLINE vf vf_cos(vf x) {
    vf sine, cosine;
    vf_sincos(x, &sine, &cosine);
    return cosine;
}

INLINE vf vf_sin_grad(vf g, vf x) {
    return g * vf_cos(x);
}

INLINE vf vf_cos_grad(vf g, vf x) {
    return g * -vf_sin(x);
}

#endif
