/* Floats as bit patterns, and the 16-bit storage formats. */
#ifndef SBI_MATH_BITS_H
#define SBI_MATH_BITS_H

#include <stdint.h>
#include <string.h>

/* The one NaN that arithmetic returns. */
#define SBI_NAN_BITS 0x7fc00000

#ifdef SBI_GPU
#define sbi_float_bits(x) FLOAT_BITS(x)
#define sbi_float_from_bits(bits) BITS_FLOAT((uint32_t)(bits))
#else
static inline uint32_t sbi_float_bits(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float sbi_float_from_bits(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}
#endif

static inline float sbi_canonical(float x) {
    return x == x ? x : sbi_float_from_bits(SBI_NAN_BITS);
}

static inline float sbi_bfloat16_to_float(uint16_t x) {
    return sbi_float_from_bits((uint32_t)x << 16);
}

/* Exact. A subnormal float16 is its fraction times 2^-24; the others move their exponent. */
static inline float sbi_float16_to_float(uint16_t x) {
    const uint32_t sign = (uint32_t)(x & 0x8000) << 16, rest = x & 0x7fff;
    const uint32_t small = sbi_float_bits((float)(int32_t)rest * 0x1p-24f);
    const uint32_t large = (rest << 13) + (rest >= 0x7c00 ? 0x70000000 : 0x38000000);
    return sbi_float_from_bits(sign | (rest < 0x400 ? small : large));
}

/* These two round to nearest even. A NaN must be canonical, and stays so. */
static inline uint16_t sbi_float_to_bfloat16(float x) {
    const uint32_t bits = sbi_float_bits(x);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Adding 0.5 rounds a small value to a multiple of 2^-24, and leaves that in the low bits. */
static inline uint16_t sbi_float_to_float16(float x) {
    const uint32_t sign = sbi_float_bits(x) >> 16 & 0x8000, rest = sbi_float_bits(x) & 0x7fffffff;
    const uint32_t small = sbi_float_bits(sbi_float_from_bits(rest) + 0.5f) - 0x3f000000;
    const uint32_t large = (rest - 0x38000000 + 0xfff + (rest >> 13 & 1)) >> 13;
    const uint32_t beyond = rest > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (uint16_t)(sign | (rest < 0x38800000 ? small : rest < 0x47800000 ? large : beyond));
}

#endif
