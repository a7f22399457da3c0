#include "verify/fills.h"

#include <string.h>

#include "base/view.h"

typedef struct float_format {
    int exponent_bits, fraction_bits;
} float_format;

static float_format format_of(sb_dtype dtype) {
    switch (dtype) {
    case SB_FLOAT16: return (float_format){5, 10};
    case SB_BFLOAT16: return (float_format){8, 7};
    case SB_FLOAT64: return (float_format){11, 52};
    default: return (float_format){8, 23};
    }
}

static uint64_t ones(int bits) {
    return ((uint64_t)1 << bits) - 1;
}

/* Maps 32 random bits to low..high, a range of at most 2^32 whole numbers. */
static int64_t pick(const sbi_values *values, uint32_t bits) {
    const int64_t low = (int64_t)values->low, high = (int64_t)values->high;
    return low + (int64_t)(bits * (uint64_t)(high - low + 1) >> 32);
}

static bool is_special(const sbi_values *values, sbi_random *random) {
    return sbi_random_bits(random) % (uint64_t)values->period == 0;
}

uint64_t sbi_fill_floats(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)index;
    const float_format format = format_of(values->dtype);
    const uint64_t word = sbi_random_bits(random); /* a sign, 11 bits for the exponent, 52 more */
    const uint64_t sign = word >> 63 << (format.exponent_bits + format.fraction_bits);
    const uint64_t fraction = word & ones(format.fraction_bits);
    const int64_t biased =
        pick(values, (uint32_t)(word >> 52) << 21) + (int64_t)ones(format.exponent_bits - 1);
    if (biased > 0) {
        return sign | (uint64_t)biased << format.fraction_bits | fraction;
    }
    const uint64_t significand = (uint64_t)1 << format.fraction_bits | fraction;
    return -biased < format.fraction_bits ? sign | significand >> (1 - biased) : sign;
}

uint64_t sbi_fill_infinities(const sbi_values *values, sbi_random *random, int64_t index) {
    const float_format format = format_of(values->dtype);
    const uint64_t bits = sbi_fill_floats(values, random, index);
    return is_special(values, random)
               ? (bits >> format.fraction_bits | ones(format.exponent_bits)) << format.fraction_bits
               : bits;
}

uint64_t sbi_fill_nans(const sbi_values *values, sbi_random *random, int64_t index) {
    const float_format format = format_of(values->dtype);
    const uint64_t bits = sbi_fill_floats(values, random, index);
    return is_special(values, random)
               ? bits | ones(format.exponent_bits) << format.fraction_bits | 1
               : bits;
}

uint64_t sbi_fill_integers(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)index;
    return (uint64_t)pick(values, (uint32_t)sbi_random_bits(random));
}

uint64_t sbi_fill_wide_integers(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)index;
    const int bits = (int)pick(values, (uint32_t)sbi_random_bits(random));
    const uint64_t word = sbi_random_bits(random);
    return word >> 63 ? -(word & ones(bits)) : word & ones(bits);
}

static uint64_t bits_of_one(sb_dtype dtype) {
    const float_format format = format_of(dtype);
    return sbi_dtype_is_float(dtype) ? ones(format.exponent_bits - 1) << format.fraction_bits : 1;
}

uint64_t sbi_fill_flags(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)index;
    return is_special(values, random) ? bits_of_one(values->dtype) : 0;
}

uint64_t sbi_fill_mask(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)index;
    return is_special(values, random) ? 0 : bits_of_one(values->dtype);
}

uint64_t sbi_fill_list(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)random;
    return values->list[index % values->period];
}

static uint64_t float32_bits(double value) {
    const float rounded = (float)value;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits;
}

uint64_t sbi_fill_normal(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)values;
    (void)index;
    return float32_bits(sbi_random_normal(random));
}

uint64_t sbi_fill_uniform(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)index;
    return float32_bits(values->low + (values->high - values->low) * sbi_random_uniform(random));
}
