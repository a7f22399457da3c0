/* Whole quotients and exact remainders, lane by lane.
 * Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_REMAINDER_H
#define SBI_MATH_REMAINDER_H

#include "math/rounding.h"

/* Long division, 22 bits a step. The quotient of a step is right or one too large, and either way
 * the fma is exact. A lane that is done, or NaN, waits for the others. */
INLINE vf vf_fmod(vf a, vf b) {
    const vf divisor = vf_abs(b), digit = vf_splat(0x1p22f);
    vf rest = vf_select(vm_and(vf_is_finite(a), vf_greater(divisor, vf_splat(0))), vf_abs(a),
                        vf_splat(__builtin_nanf("")));
    while (vm_bits(vf_at_least(rest, divisor))) {
        vf unit = divisor;
        while (vm_bits(vf_at_least(rest, unit * digit))) {
            unit = vf_select(vf_at_least(rest, unit * digit), unit * digit, unit);
        }
        vf next = vf_fma(-vf_floor(rest / unit), unit, rest);
        next += vf_keep(vf_greater(vf_splat(0), next), unit);
        rest = vf_select(vf_at_least(rest, divisor), next, rest);
    }
    return vf_with_sign(rest, a);
}

/* Whether x is not zero, and has the sign that b has not. */
INLINE vm vf_opposes(vf x, vf b) {
    return vf_greater(vf_splat(0), x * vf_with_sign(vf_splat(1), b));
}

INLINE vf vf_remainder(vf a, vf b) {
    const vf rest = vf_fmod(a, b);
    return vf_with_sign(vf_select(vf_opposes(rest, b), rest + b, rest), b);
}

/* The division may have rounded up to a whole number, which the sign of what is left shows. */
INLINE vf vf_floor_divide(vf a, vf b) {
    const vf q = vf_floor(a / b), rest = vf_select(vf_is_true(q), vf_fma(-q, b, a), a);
    const vf y = q - vf_truth(vf_opposes(rest, b));
    return vf_select(vm_but(vf_is_true(b), vf_is_finite(a)), vf_splat(__builtin_nanf("")), y);
}

/* These two are for b. */
INLINE vf vf_fmod_grad(vf g, vf a, vf b) {
    return -(g * vf_trunc_divide(a, b));
}

INLINE vf vf_remainder_grad(vf g, vf a, vf b) {
    return -(g * vf_floor_divide(a, b));
}

#endif
