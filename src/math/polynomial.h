/* Horner's rule, lane by lane. Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_POLYNOMIAL_H
#define SBI_MATH_POLYNOMIAL_H

INLINE vf vf_horner(vf x, const float *c, int count) {
    vf p = vf_splat(c[count - 1]);
    UNROLL
    for (int i = count - 2; i >= 0; i--) {
        if (i == count - 2 && c[i + 1] == 1) {
            p = x + vf_splat(c[i]); /* the same bits, without a multiplier */
        } else {
            p = vf_fma(p, x, vf_splat(c[i]));
        }
    }
    return p;
}

/* c[0] + c[1] x + c[2] x^2 + ..., for an array c. */
#define VF_POLYNOMIAL(x, c) vf_horner(x, c, (int)(sizeof(c) / sizeof *(c)))

#endif
