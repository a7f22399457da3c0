/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and floats from its words, lane by lane.
 * Include a vector layer first, and define vu_multiply_high, the upper half of a 32-bit product. */
#ifndef SBI_MATH_PHILOX_H
#define SBI_MATH_PHILOX_H

#include "math/log.h"
#include "math/sincos.h"

/* Replaces a counter with its four words. */
INLINE void vu_philox(vu x[4], uint32_t key0, uint32_t key1) {
    UNROLL
    for (uint32_t round = 0; round < 10; round++) {
        const vu first = x[0], third = x[2];
        x[0] = vu_multiply_high(third, 0xcd9e8d57u) ^ (x[1] ^ (key0 + round * 0x9e3779b9u));
        x[1] = third * 0xcd9e8d57u;
        x[2] = vu_multiply_high(first, 0xd2511f53u) ^ (x[3] ^ (key1 + round * 0xbb67ae85u));
        x[3] = first * 0xd2511f53u;
    }
}

/* In [0, 1). */
INLINE vf vf_unit(vu word) {
    return vf_from_integers((vi)(word >> 8)) * vf_splat(0x1p-24f);
}

/* Box and Muller's two independent standard normals. */
INLINE void vf_normal_pair(vf z[2], vu first, vu second) {
    const vf radius = vf_sqrt(vf_splat(-2) * vf_log(vf_splat(1) - vf_unit(first)));
    const vf angle = vf_splat(0x1.921fb6p2f) * vf_unit(second);
    z[0] = radius * vf_cos(angle);
    z[1] = radius * vf_sin(angle);
}

/* The odd numerator keeps the uniform away from 0, so the result is finite. */
INLINE vf vf_gumbel(vu word) {
    return -vf_log(-vf_log(vf_unit(word | 0x100u)));
}

#endif
