/* The map primitive's functions on int64, which wraps. */
#ifndef SBI_MATH_INTEGERS_H
#define SBI_MATH_INTEGERS_H

#include <stdint.h>

static inline int64_t sbi_negative(int64_t x) {
    return (int64_t)(0 - (uint64_t)x);
}

/* In a form that compilers don't turn into an instruction that Oclgrind lacks. */
static inline int64_t sbi_magnitude(int64_t x) {
    return (int64_t)((uint64_t)x - 2 * (uint64_t)(x & x >> 63));
}

static inline int64_t sbi_trunc_divide(int64_t a, int64_t b) {
    return b == 0 ? 0 : b == -1 ? sbi_negative(a) : a / b;
}

static inline int64_t sbi_fmod(int64_t a, int64_t b) {
    return b == 0 || b == -1 ? 0 : a % b;
}

static inline int64_t sbi_floor_divide(int64_t a, int64_t b) {
    return sbi_trunc_divide(a, b) - (sbi_fmod(a, b) != 0 && (a < 0) != (b < 0));
}

static inline int64_t sbi_modulo(int64_t a, int64_t b) {
    const int64_t rest = sbi_fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline int64_t sbi_power(int64_t a, int64_t b) {
    uint64_t y = b >= 0 || a == 1 || a == -1, square = (uint64_t)a;
    for (uint64_t bits = (uint64_t)(b >= 0 ? b : b & 1); bits != 0; bits >>= 1) {
        y *= bits & 1 ? square : 1;
        square *= square;
    }
    return (int64_t)y;
}

/* X(name, its value for a, b and c). */
/* clang-format off */
#define SBI_INTEGER_FUNCTIONS(X) \
    X(add, (uint64_t)a + (uint64_t)b) X(subtract, (uint64_t)a - (uint64_t)b) \
    X(multiply, (uint64_t)a * (uint64_t)b) X(floor_divide, sbi_floor_divide(a, b)) \
    X(remainder, sbi_modulo(a, b)) X(maximum, a > b ? a : b) X(minimum, a < b ? a : b) \
    X(negative, sbi_negative(a)) X(abs, sbi_magnitude(a)) X(relu, a > 0 ? a : 0) \
    X(equal, a == b) X(not_equal, a != b) X(greater, a > b) X(greater_equal, a >= b) \
    X(logical_and, a && b) X(logical_or, a || b) X(logical_xor, !a != !b) X(logical_not, !a) \
    X(where, a ? b : c) X(isnan, 0) X(isinf, 0) X(isfinite, 1) \
    X(floor, a) X(ceil, a) X(round, a) X(trunc, a) X(sign, a >> 63 | (a != 0)) \
    X(trunc_divide, sbi_trunc_divide(a, b)) X(fmod, sbi_fmod(a, b)) X(pow, sbi_power(a, b)) \
    X(add_scaled, (uint64_t)a + (uint64_t)b * (uint64_t)c) \
    X(bitwise_and, a & b) X(bitwise_or, a | b) X(bitwise_xor, a ^ b) X(bitwise_not, ~a) \
    X(left_shift, (uint64_t)b < 64 ? (uint64_t)a << b : 0) \
    X(right_shift, a >> ((uint64_t)b < 64 ? b : 63))
/* clang-format on */

#endif
