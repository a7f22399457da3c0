/* A 192-bit two's-complement sum: room for any number of int64 products that memory can hold. */
#ifndef SBI_MATH_WIDE_H
#define SBI_MATH_WIDE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sbi_wide {
    uint64_t low, middle, high;
} sbi_wide;

static inline void sbi_wide_add_product(sbi_wide *sum, int64_t a, int64_t b) {
    const uint64_t x = (uint64_t)a, y = (uint64_t)b, half = 0xffffffff;
    const uint64_t first = (x >> 32) * (y & half) + ((x & half) * (y & half) >> 32);
    const uint64_t second = (x & half) * (y >> 32) + (first & half);
    /* The unsigned product's upper word, corrected for the signs. */
    const uint64_t upper =
        (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32) - (a < 0 ? y : 0) - (b < 0 ? x : 0);
    const bool carry = __builtin_add_overflow(sum->low, x * y, &sum->low);
    sum->high += __builtin_add_overflow(sum->middle, (uint64_t)carry, &sum->middle);
    sum->high += __builtin_add_overflow(sum->middle, upper, &sum->middle);
    sum->high -= upper >> 63;
}

static inline bool sbi_wide_fits_int64(const sbi_wide *sum) {
    const uint64_t sign = 0 - (sum->low >> 63);
    return sum->middle == sign && sum->high == sign;
}

#endif
