/* e^x, lane by lane. Include a vector layer first (cpu/simd/simd.h); a lane may be a GPU thread.
 *
 * Worst error over all 2^32 inputs: 0.87 ulp, at x = 0x1.da21b2p+5.
 * Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_EXP_H
#define SBI_MATH_EXP_H

/* A NaN comes back as some NaN; the caller makes results canonical. */
INLINE vf vf_exp(vf x) {
    /* Past these the result is +0 or infinity anyway. */
    x = vf_select(vf_greater(x, vf_splat(89)), vf_splat(89), x);
    x = vf_select(vf_greater(vf_splat(-104), x), vf_splat(-104), x);

    /* x = n ln 2 + r. Adding 1.5 * 2^23 rounds to the integer n and leaves it in the low bits. */
    const vf shifted = vf_fma(x, vf_splat(0x1.715476p0f), vf_splat(0x1.8p23f));
    const vf n = shifted - vf_splat(0x1.8p23f);
    const vf r = vf_fma(n, vf_splat(0x1.05c61p-29f), vf_fma(n, vf_splat(-0x1.62e43p-1f), x));

    vf p = vf_splat(0x1.9dfba4p-13f);
    p = vf_fma(p, r, vf_splat(0x1.6d4cbcp-10f));
    p = vf_fma(p, r, vf_splat(0x1.11130ep-7f));
    p = vf_fma(p, r, vf_splat(0x1.5554e8p-5f));
    p = vf_fma(p, r, vf_splat(0x1.555554p-3f));
    p = vf_fma(p, r, vf_splat(0x1.000000p-1f));
    p = vf_fma(p, r, vf_splat(1));
    p = vf_fma(p, r, vf_splat(1));

    /* 2^n as two normal factors, so that only the last product rounds. */
    const vu exponents = vf_to_bits(shifted) - (0x4b400000u - 2 * 127);
    const vu half = exponents >> 1;
    return p * vf_from_bits(half << 23) * vf_from_bits((exponents - half) << 23);
}

#endif
