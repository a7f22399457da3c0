/* Elements of any type, carried as their bits in the low end of a uint64_t. float64 is handled by
 * integer arithmetic, since a device may lack it. */
#ifndef SBI_GPU_KERNELS_ELEMENTS_H
#define SBI_GPU_KERNELS_ELEMENTS_H

#include "math/bits.h"

/* The numbers of sb_dtype. */
enum {
    FLOAT32,
    INT64,
    INT32,
    INT8,
    UINT8,
    BOOL,
    FLOAT16,
    BFLOAT16,
    FLOAT64,
    INT16,
    UINT16,
    UINT32,
    UINT64
};

INLINE int size_of(int dtype) {
    return (int)((uint64_t)0x8422822111484 >> 4 * dtype) & 15;
}

INLINE bool is_float(int dtype) {
    return dtype == FLOAT32 || (dtype >= FLOAT16 && dtype <= FLOAT64);
}

INLINE bool is_signed(int dtype) {
    return (dtype >= INT64 && dtype <= INT8) || dtype == INT16;
}

/* These test the size's bits: Oclgrind misreads a switch that its compiler has narrowed to 4 bits.
 */
INLINE uint64_t load_bits(GLOBAL const void *buffer, int64_t at, int dtype) {
    const int size = size_of(dtype);
    return size & 4   ? ((GLOBAL const uint32_t *)buffer)[at]
           : size & 8 ? ((GLOBAL const uint64_t *)buffer)[at]
           : size & 2 ? ((GLOBAL const uint16_t *)buffer)[at]
                      : ((GLOBAL const uint8_t *)buffer)[at];
}

INLINE void store_bits(GLOBAL void *buffer, int64_t at, int dtype, uint64_t bits) {
    const int size = size_of(dtype);
    if (size & 4) {
        ((GLOBAL uint32_t *)buffer)[at] = (uint32_t)bits;
    } else if (size & 8) {
        ((GLOBAL uint64_t *)buffer)[at] = bits;
    } else if (size & 2) {
        ((GLOBAL uint16_t *)buffer)[at] = (uint16_t)bits;
    } else {
        ((GLOBAL uint8_t *)buffer)[at] = (uint8_t)bits;
    }
}

/* For an integer type or bool. A uint64 wraps. */
INLINE int64_t integer_of(uint64_t bits, int dtype) {
    const int unused = 64 - 8 * size_of(dtype);
    return dtype == BOOL      ? bits != 0
           : is_signed(dtype) ? (int64_t)(bits << unused) >> unused
                              : (int64_t)bits;
}

/* magnitude * 2^exponent, or an infinity or NaN. */
typedef struct number {
    uint64_t magnitude;
    int exponent;
    bool negative, infinite, is_nan;
} number;

static number number_of(uint64_t bits, int dtype) {
    number x = {bits, 0, false, false, false};
    if (!is_float(dtype)) {
        const int64_t value = integer_of(bits, dtype);
        x.negative = value < 0 && dtype != UINT64;
        x.magnitude = x.negative ? 0 - (uint64_t)value : (uint64_t)value;
        return x;
    }
    const int width = 8 * size_of(dtype);
    const int fraction = dtype == FLOAT64 ? 52 : dtype == FLOAT32 ? 23 : dtype == FLOAT16 ? 10 : 7;
    const int top = (1 << (width - 1 - fraction)) - 1, field = (int)(bits >> fraction) & top;
    const uint64_t one = (uint64_t)1 << fraction;
    x.negative = bits >> (width - 1) != 0;
    x.infinite = field == top && (bits & (one - 1)) == 0;
    x.is_nan = field == top && !x.infinite;
    x.magnitude = (bits & (one - 1)) | (field ? one : 0);
    x.exponent = (field ? field : 1) - top / 2 - fraction;
    return x;
}

/* The bits of the nearest float of `width` bits, ties to even. */
static uint64_t round_number(number x, int width, int fraction) {
    const int top = (1 << (width - 1 - fraction)) - 1, lowest = 1 - top / 2 - fraction;
    const uint64_t infinity = (uint64_t)top << fraction, sign = (uint64_t)x.negative << (width - 1);
    if (x.is_nan || x.infinite || x.magnitude == 0) {
        return x.is_nan     ? infinity | (uint64_t)1 << (fraction - 1)
               : x.infinite ? sign | infinity
                            : sign;
    }
    const int unit = vi_larger(x.exponent + 63 - LEADING_ZEROS(x.magnitude) - fraction, lowest);
    const int dropped = unit - x.exponent;
    uint64_t kept = dropped <= 0   ? x.magnitude << -dropped
                    : dropped < 64 ? x.magnitude >> dropped
                                   : 0;
    if (dropped > 0 && dropped < 64) {
        const uint64_t rest = x.magnitude << (64 - dropped), tie = (uint64_t)1 << 63;
        kept += rest > tie || (rest == tie && (kept & 1));
    }
    const uint64_t bits = ((uint64_t)(unit - lowest) << fraction) + kept;
    return sign | (bits < infinity ? bits : infinity);
}

/* Truncated toward zero, and saturated to an integer type. */
static uint64_t truncate_number(number x, int dtype) {
    const uint64_t greatest = ~(uint64_t)0 >> (64 - 8 * size_of(dtype) + is_signed(dtype));
    const uint64_t limit = !x.negative ? greatest : is_signed(dtype) ? greatest + 1 : 0;
    uint64_t whole = limit;
    if (x.exponent < 0) {
        whole = x.exponent > -64 ? x.magnitude >> -x.exponent : 0;
    } else if (x.exponent <= LEADING_ZEROS(x.magnitude)) {
        whole = x.magnitude << x.exponent;
    }
    whole = x.is_nan ? 0 : whole > limit || x.infinite ? limit : whole;
    return x.negative ? 0 - whole : whole;
}

static __attribute__((noinline)) float round_to_float(uint64_t bits, int dtype) {
    return vf_from_bits((vu)round_number(number_of(bits, dtype), 32, 23));
}

/* A float32 keeps its bits; any other NaN becomes canonical. */
INLINE float float_of(uint64_t bits, int dtype) {
    switch (dtype) {
    case FLOAT32: return vf_from_bits((vu)bits);
    case FLOAT16: return vf_canonical(sbi_float16_to_float((uint16_t)bits));
    case BFLOAT16: return vf_canonical(sbi_bfloat16_to_float((uint16_t)bits));
    case BOOL: return bits != 0 ? 1.0f : 0.0f;
    default: return round_to_float(bits, dtype);
    }
}

INLINE float load_float(GLOBAL const void *buffer, int64_t at, int dtype) {
    return dtype == FLOAT32 ? ((GLOBAL const float *)buffer)[at]
                            : float_of(load_bits(buffer, at, dtype), dtype);
}

INLINE int64_t load_integer(GLOBAL const void *buffer, int64_t at, int dtype) {
    return integer_of(load_bits(buffer, at, dtype), dtype);
}

/* The contract's cast between two different types. */
static __attribute__((noinline)) uint64_t cast_bits(uint64_t bits, int from, int to) {
    if (to == FLOAT32 || to == FLOAT16 || to == BFLOAT16) {
        const float x = vf_canonical(float_of(bits, from));
        return to == FLOAT32   ? vf_to_bits(x)
               : to == FLOAT16 ? sbi_float_to_float16(x)
                               : sbi_float_to_bfloat16(x);
    }
    const number x = number_of(bits, from);
    if (to == FLOAT64 || to == BOOL) {
        return to == BOOL ? x.magnitude != 0 : round_number(x, 64, 52);
    }
    return is_float(from) ? truncate_number(x, to) : (uint64_t)integer_of(bits, from);
}

#endif
