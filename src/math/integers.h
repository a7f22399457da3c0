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

static inline int64_t sbi_floor_divide(int64_t a, int64_t b) {
    if (b == 0 || b == -1) {
        return b == 0 ? 0 : sbi_negative(a);
    }
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static inline int64_t sbi_modulo(int64_t a, int64_t b) {
    const int64_t rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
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
    X(where, a ? b : c)
/* clang-format on */

#endif
