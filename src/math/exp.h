/* e^x, lane by lane. Include a vector layer first (cpu/simd/simd.h). A lane may be a GPU
 * thread. Here and in the other functions a NaN comes back as some NaN, which the caller makes
 * canonical, and NAME_grad takes g, the gradient of the result y. Coefficients:
 * tools/coefficients.py. */
#ifndef SBI_MATH_EXP_H
#define SBI_MATH_EXP_H

/* Adding 1.5 * 2^23 + k rounds to an integer n, and leaves n + k in the low bits. */
#define VF_ROUNDER(k) vf_splat(0x1.8p23f + (k))

/* n ln 2 + r, where the low bits of `exponents` hold n + bias. */
typedef struct vf_power {
    vu exponents;
    vf r;
} vf_power;

INLINE vf_power vf_exp_reduce(vf x, float bias) {
    const vf shifted = vf_fma(x, vf_splat(0x1.715476p0f), VF_ROUNDER(bias));
    const vf n = shifted - VF_ROUNDER(bias);
    const vf r = vf_fma(n, vf_splat(0x1.05c61p-29f), vf_fma(n, vf_splat(-0x1.62e43p-1f), x));
    return (vf_power){vf_to_bits(shifted), r};
}

/* (e^r - 1 - r) / r^2 and e^r, times a constant power of two, which costs nothing. */
INLINE vf vf_exp_curve(vf r, float scale) {
    static const float c[] = {0x1p-1f,        0x1.555554p-3f,  0x1.5554e8p-5f,
                              0x1.11130ep-7f, 0x1.6d4cbcp-10f, 0x1.9dfba4p-13f};
    vf p = vf_splat(c[5] * scale);
    UNROLL
    for (int i = 4; i >= 0; i--) {
        p = vf_fma(p, r, vf_splat(c[i] * scale));
    }
    return p;
}

INLINE vf vf_exp_fraction(vf r, float scale) {
    return vf_fma(vf_fma(vf_exp_curve(r, scale), r, vf_splat(scale)), r, vf_splat(scale));
}

/* The result is infinity from 89 up and +0 from -104 down. At -176 both factors below are +0,
 * which spares masked scores an underflow, slow on some processors. */
INLINE vf_power vf_exp_begin(vf x) {
    return vf_exp_reduce(vf_larger(vf_splat(-176), vf_smaller(vf_splat(89), x)), 2 * 127);
}

/* 2^n comes as two factors, so that only the last product rounds. */
INLINE vf vf_exp_finish(vf_power x) {
    const vu half = x.exponents >> 1 << 23;
    return vf_exp_fraction(x.r, 1) * vf_from_bits(half) * vf_from_bits((x.exponents << 23) - half);
}

/* Worst error over all 2^32 inputs: 0.87 ulp, at x = 0x1.da21b2p+5. */
INLINE vf vf_exp(vf x) {
    return vf_exp_finish(vf_exp_begin(x));
}

/* The same bits in fewer steps, for an x that is at most 0, or NaN. The factor is +0 at the clamp.
 */
INLINE vf vf_exp_nonpositive(vf x) {
    const vf_power t = vf_exp_reduce(vf_larger(vf_splat(-131.75f), x), 127 + 63);
    return vf_exp_fraction(t.r, 0x1p-63f) * vf_from_bits(t.exponents << 23);
}

/* In fewer still, for |x| <= 86 and no NaN: the result is normal, so n adds to its exponent. */
INLINE vf vf_exp_moderate(vf x) {
    const vf_power t = vf_exp_reduce(x, 0);
    return vf_from_bits(vf_to_bits(vf_exp_fraction(t.r, 1)) + (t.exponents << 23));
}

/* e^(high + low), for a tiny `low`. */
INLINE vf vf_exp_of_sum(vf high, vf low) {
    vf_power x = vf_exp_begin(high);
    x.r += low;
    return vf_exp_finish(x);
}

#endif
