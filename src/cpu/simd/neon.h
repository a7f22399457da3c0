/* AArch64 NEON: 32 registers of 4 floats. See simd.h. */
#include <arm_neon.h>

#include "math/bits.h"

#define LANES 4
#define TILE_ROWS 5
#define TILE_VECTORS 4

typedef float32x4_t vf;
typedef float64x2_t vd;

#include "cpu/simd/lanewise.h"

INLINE vf vf_fma(vf a, vf b, vf c) {
    return vfmaq_f32(c, a, b);
}

INLINE vf vf_canonical(vf x) {
    return vbslq_f32(vceqq_f32(x, x), x, (vf)vdupq_n_u32(SBI_NAN_BITS));
}

INLINE void vf_transpose(vf x[LANES]) {
    const vd even01 = (vd)vtrn1q_f32(x[0], x[1]), odd01 = (vd)vtrn2q_f32(x[0], x[1]);
    const vd even23 = (vd)vtrn1q_f32(x[2], x[3]), odd23 = (vd)vtrn2q_f32(x[2], x[3]);
    x[0] = (vf)vtrn1q_f64(even01, even23);
    x[1] = (vf)vtrn1q_f64(odd01, odd23);
    x[2] = (vf)vtrn2q_f64(even01, even23);
    x[3] = (vf)vtrn2q_f64(odd01, odd23);
}

INLINE vd vd_mul_add(vd a, vd b, vd c) {
    return vfmaq_f64(c, a, b);
}

INLINE vf vf_unzip(vf a, vf b, bool odd) {
    return odd ? vuzp2q_f32(a, b) : vuzp1q_f32(a, b);
}

INLINE vf vf_sqrt(vf x) {
    return vsqrtq_f32(x);
}
