/* What the four-lane layers, which have no masked loads or stores, do one lane at a time. */

#include "cpu/simd/compare.h"

INLINE vf vf_select(vm m, vf yes, vf no) {
    return (vf)((m & (vm)yes) | (~m & (vm)no));
}

INLINE uint32_t vm_bits(vm m) {
    const vm bits = m & (vm){1, 2, 4, 8};
    return (uint32_t)(bits[0] + bits[1] + bits[2] + bits[3]);
}

INLINE vf vf_splat(float x) {
    return (vf){x, x, x, x};
}

INLINE vd vd_splat(double x) {
    return (vd){x, x};
}

INLINE vf vf_load_part(const float *from, int lanes) {
    if (lanes == LANES) {
        return (vf){from[0], from[1], from[2], from[3]};
    }
    return (vf){from[0], lanes > 1 ? from[1] : 0, lanes > 2 ? from[2] : 0, 0};
}

INLINE void vf_store_part(float *to, vf x, int lanes) {
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < lanes) {
            to[i] = x[i];
        }
    }
}

/* Where it has them, Clang would turn the next two into instructions that put -0 below +0. */
INLINE vm vm_hidden(vm m) {
#if defined(__clang__) && defined(__ARM_NEON)
    __asm__("" : "+w"(m));
#elif defined(__clang__) && !defined(__x86_64__)
    m = *(volatile vm *)&m;
#endif
    return m;
}

INLINE vf vf_larger(vf a, vf b) {
    return vf_select(vm_hidden(vf_greater(a, b)), a, b);
}

INLINE vf vf_smaller(vf a, vf b) {
    return vf_select(vm_hidden(vf_greater(b, a)), a, b);
}

INLINE vi vi_larger(vi a, vi b) {
    return (vi)vf_select(a > b, (vf)a, (vf)b);
}

INLINE vi vi_smaller(vi a, vi b) {
    return (vi)vf_select(a < b, (vf)a, (vf)b);
}

INLINE vf vf_lookup(const float table[8], vu index) {
    index &= 7;
    return (vf){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

INLINE float vf_fold(vf x) {
    return (x[0] + x[2]) + (x[1] + x[3]);
}
