/* Whole numbers and kinds of number, lane by lane.
 * Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_ROUNDING_H
#define SBI_MATH_ROUNDING_H

#include "math/arithmetic.h"

/* Every float from 2^23 up is whole. */
INLINE vf vf_round(vf x) {
    const vf a = vf_abs(x), large = vf_splat(0x1p23f);
    return vf_with_sign(vf_select(vf_greater(large, a), (a + large) - large, a), x);
}

INLINE vf vf_floor(vf x) {
    const vf nearest = vf_round(x);
    return nearest - vf_truth(vf_greater(nearest, x));
}

INLINE vf vf_ceil(vf x) {
    return -vf_floor(-x);
}

INLINE vf vf_trunc(vf x) {
    return vf_with_sign(vf_floor(vf_abs(x)), x);
}

INLINE vf vf_trunc_divide(vf a, vf b) {
    return vf_trunc(a / b);
}

INLINE vf vf_sign(vf x) {
    return vf_select(vf_is_nan(x), x, vf_abs_grad(vf_splat(1), x));
}

INLINE vm vf_is_finite(vf x) {
    return vf_greater(vf_splat(__builtin_inff()), vf_abs(x));
}

INLINE vf vf_map_isnan(vf x) {
    return vf_truth(vf_is_nan(x));
}

INLINE vf vf_map_isinf(vf x) {
    return vf_truth(vf_equal(vf_abs(x), vf_splat(__builtin_inff())));
}

INLINE vf vf_map_isfinite(vf x) {
    return vf_truth(vf_is_finite(x));
}

INLINE vf vf_if_finite(vf g, vf x) {
    return vf_keep(vf_is_finite(x), g);
}

INLINE vf vf_nan_to_num(vf x, vf for_nan, vf above, vf below) {
    const vf infinite = vf_select(vf_greater(x, vf_splat(0)), above, below);
    return vf_select(vf_is_finite(x), x, vf_select(vf_is_nan(x), for_nan, infinite));
}

#endif
