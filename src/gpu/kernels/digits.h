/* Taking numbers apart. */
#ifndef SBI_GPU_KERNELS_DIGITS_H
#define SBI_GPU_KERNELS_DIGITS_H

#include "gpu/kernels/layout.h"

/* Removes the last digit of *whole, in base `size`, and returns it. */
INLINE int64_t take_digit(int64_t *whole, int64_t size) {
    const int64_t before = *whole;
    *whole = quotient(before, size);
    return before - *whole * size;
}

INLINE int count_bits(uint32_t x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return (int)(((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

#endif
