/* The tangent and the inverse circular functions, lane by lane.
 * Include a vector layer first (cpu/simd/simd.h). Coefficients: tools/coefficients.py. */
#ifndef SBI_MATH_ANGLES_H
#define SBI_MATH_ANGLES_H

#include "math/arithmetic.h"
#include "math/sincos.h"

INLINE vf vf_tan(vf x) {
    vf sine, cosine;
    vf_sincos(x, &sine, &cosine);
    return sine / cosine;
}

/* The angle of the point (b, a): 0, 1 or 2 right angles, and at most half of one either way. */
INLINE vf vf_atan2(vf a, vf b) {
    static const float c[] = {-0x1.55553ep-2f, 0x1.9991e4p-3f,  -0x1.242086p-3f,
                              0x1.c08c44p-4f,  -0x1.5808c4p-4f, 0x1.da27cp-5f,
                              -0x1.fd76acp-6f, 0x1.64194ep-7f,  -0x1.d33e3cp-10f};
    const vf rise = vf_abs(a), run = vf_abs(b);
    const vm steep = vf_greater(rise, run), left = vu_test(vf_to_bits(b), vu_splat(0x80000000));
    const vf ratio = vf_select(steep, run, rise) / vf_select(steep, rise, run);
    const vf t = vf_select(vf_equal(rise, run), vf_truth(vf_is_true(run)), ratio), s = t * t;
    vf p = vf_fma(VF_POLYNOMIAL(s, c) * s, t, t);
    p = vf_select(vm_or(vm_but(steep, left), vm_but(left, steep)), -p, p);
    const vf turns = vf_select(steep, vf_splat(1), vf_keep(left, vf_splat(2)));
    p = vf_fma(turns, vf_splat(-0x1.777a5cp-25f), p);
    return vf_with_sign(vf_fma(turns, vf_splat(0x1.921fb6p0f), p), a);
}

INLINE vf vf_other_leg(vf x) {
    return vf_sqrt(vf_fma(-x, x, vf_splat(1)));
}

INLINE vf vf_asin(vf x) {
    return vf_atan2(x, vf_other_leg(x));
}

INLINE vf vf_acos(vf x) {
    return vf_atan2(vf_other_leg(x), x);
}

INLINE vf vf_atan(vf x) {
    return vf_atan2(x, vf_splat(1));
}

INLINE vf vf_tan_grad(vf g, vf y) {
    return g * vf_fma(y, y, vf_splat(1));
}

INLINE vf vf_asin_grad(vf g, vf x) {
    return g / vf_other_leg(x);
}

INLINE vf vf_acos_grad(vf g, vf x) {
    return -vf_asin_grad(g, x);
}

INLINE vf vf_atan_grad(vf g, vf x) {
    return g / vf_fma(x, x, vf_splat(1));
}

INLINE vf vf_atan2_a_grad(vf g, vf a, vf b) {
    const vf square = vf_fma(a, a, b * b);
    return vf_if_true(g * (b / square), square);
}

INLINE vf vf_atan2_b_grad(vf g, vf a, vf b) {
    return vf_atan2_a_grad(g, b, -a);
}

#endif
