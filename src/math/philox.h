/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and floats from its words, lane by lane.
 * Include a vector layer first (cpu/simd/simd.h); a lane may be a GPU thread. */
#ifndef SBI_MATH_PHILOX_H
#define SBI_MATH_PHILOX_H

#include "math/log.h"
#include "math/sincos.h"

#ifdef SBI_GPU
#define vu_multiply_high(a, b) MULTIPLY_HIGH(a, b) /* one instruction there */
#endif

/* Replaces a counter with its four words. */
INLINE void vu_philox(vu x[4], uint32_t key0, uint32_t key1) {
    const vu m0 = vu_splat(0xd2511f53u), m1 = vu_splat(0xcd9e8d57u);
    UNROLL
    for (uint32_t round = 0; round < 10; round++) {
        const vu first = x[0], third = x[2];
        x[0] = vu_multiply_high(third, m1) ^ (x[1] ^ (key0 + round * 0x9e3779b9u));
        x[1] = third * m1;
        x[2] = vu_multiply_high(first, m0) ^ (x[3] ^ (key1 + round * 0xbb67ae85u));
        x[3] = first * m0;
    }
}

/* In [0, 1). */
INLINE vf vf_unit(vu word) {
    return vf_from_integers((vi)(word >> 8)) * vf_splat(0x1p-24f);
}

/* In [low, high), or low if that is empty. */
INLINE vf vf_uniform(vu word, float low, float high) {
    const vf y = vf_fma(vf_unit(word), vf_splat(high - low), vf_splat(low));
    return vf_select(vf_greater(vf_splat(high), y), y, vf_splat(low));
}

/* `scale` is 1 / (1 - p). */
INLINE vf vf_dropout(vu word, vf x, float p, float scale) {
    const vm dropped = vf_greater(vf_splat(p), vf_unit(word));
    return vf_select(dropped, vf_splat(0), vf_canonical(x * vf_splat(scale)));
}

/* Box and Muller's two independent standard normals. */
INLINE void vf_normal_pair(vf z[2], vu first, vu second) {
    const vf radius = vf_sqrt(vf_splat(-2) * vf_log(vf_splat(1) - vf_unit(first)));
    vf sine, cosine;
    vf_sincos(vf_splat(0x1.921fb6p2f) * vf_unit(second), &sine, &cosine);
    z[0] = radius * cosine;
    z[1] = radius * sine;
}

/* The odd numerator keeps the uniform away from 0, so the result is finite. */
INLINE vf vf_gumbel(vu word) {
    return -vf_log(-vf_log(vf_unit(word | 0x100u)));
}

#endif
