/* The map primitive on int64, which wraps. */
#include <assert.h>

#include "base/integer.h"
#include "cpu/map.h"

static int64_t negative(int64_t x) {
    return (int64_t)(0 - (uint64_t)x);
}

static int64_t floor_divide(int64_t a, int64_t b) {
    if (b == 0 || b == -1) {
        return b == 0 ? 0 : negative(a);
    }
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static int64_t modulo(int64_t a, int64_t b) {
    const int64_t rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#define CASE(name, value)                                                                          \
    case SBI_MAP_##name:                                                                           \
        for (int64_t i = 0; i < n; i++) {                                                          \
            out[i] = (int64_t)(value);                                                             \
        }                                                                                          \
        break

void sbi_map_integers(sbi_map_op op, int64_t *out, const int64_t *const *in, int64_t n) {
    const int64_t *a = in[0], *b = in[1], *c = in[2];
    switch (op) {
        CASE(add, (uint64_t)a[i] + (uint64_t)b[i]);
        CASE(subtract, (uint64_t)a[i] - (uint64_t)b[i]);
        CASE(multiply, (uint64_t)a[i] * (uint64_t)b[i]);
        CASE(floor_divide, floor_divide(a[i], b[i]));
        CASE(remainder, modulo(a[i], b[i]));
        CASE(maximum, sbi_max(a[i], b[i]));
        CASE(minimum, sbi_min(a[i], b[i]));
        CASE(negative, negative(a[i]));
        CASE(abs, a[i] < 0 ? negative(a[i]) : a[i]);
        CASE(relu, sbi_max(a[i], 0));
        CASE(equal, a[i] == b[i]);
        CASE(not_equal, a[i] != b[i]);
        CASE(greater, a[i] > b[i]);
        CASE(greater_equal, a[i] >= b[i]);
        CASE(logical_and, a[i] && b[i]);
        CASE(logical_or, a[i] || b[i]);
        CASE(logical_xor, !a[i] != !b[i]);
        CASE(logical_not, !a[i]);
        CASE(where, a[i] ? b[i] : c[i]);
    default: assert(false);
    }
}
