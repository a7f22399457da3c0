/* Small helpers on sizes. */
#ifndef SBI_BASE_INTEGER_H
#define SBI_BASE_INTEGER_H

#include <stdint.h>

#define SBI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t sbi_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t sbi_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t sbi_abs(int64_t a) {
    return a < 0 ? -a : a;
}

/* For a >= 0 and b > 0. */
static inline int64_t sbi_ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t sbi_round_up(int64_t a, int64_t multiple) {
    return sbi_ceil_div(a, multiple) * multiple;
}

/* A product of sizes. It saturates at one that no allocation can have, and that may be added to. */
static inline int64_t sbi_times(int64_t a, int64_t b) {
    const int64_t most = INT64_C(1) << 56;
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > most ? most : product;
}

#endif
