/* Joining two numbers, as base/args/combining.h names. */
#ifndef SBI_MATH_COMBINE_H
#define SBI_MATH_COMBINE_H

#include <stdbool.h>

#include "base/args/combining.h"
#include "math/bits.h"

/* The two zeros are the only equal floats whose bits differ. */
static inline float sbi_combine_floats(int how, float a, float b) {
    if (how == SBI_COMBINE_ADD || how == SBI_COMBINE_MULTIPLY) {
        return sbi_canonical(how == SBI_COMBINE_ADD ? a + b : a * b);
    }
    const uint32_t x = sbi_float_bits(a), y = sbi_float_bits(b);
    const bool greatest = how == SBI_COMBINE_MAXIMUM;
    return sbi_float_from_bits(a == b  ? (greatest ? x & y : x | y)
                               : a > b ? (greatest ? x : y)
                               : a < b ? (greatest ? y : x)
                                       : SBI_NAN_BITS);
}

static inline int64_t sbi_combine_integers(int how, int64_t a, int64_t b) {
    return how == SBI_COMBINE_ADD                    ? (int64_t)((uint64_t)a + (uint64_t)b)
           : how == SBI_COMBINE_MULTIPLY             ? (int64_t)((uint64_t)a * (uint64_t)b)
           : (a > b) == (how == SBI_COMBINE_MAXIMUM) ? a
                                                     : b;
}

#endif
