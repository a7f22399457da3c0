/* Rounding, remainders, bits, and the operations of three and four inputs. */
#include <math.h>
#include <stdlib.h>

#include "elementwise.h"
#include "rows_along.h"

/* Wraps where the quotient is 2^63. */
static uint64_t floor_quotient(int64_t a, int64_t b) {
    const uint64_t top = a < 0 ? -(uint64_t)a : (uint64_t)a,
                   bottom = b < 0 ? -(uint64_t)b : (uint64_t)b;
    return b == 0 ? 0 : (a < 0) == (b < 0) ? top / bottom : -((top + bottom - 1) / bottom);
}

static uint64_t cut_quotient(int64_t a, int64_t b) {
    return b == 0 ? 0 : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

static uint64_t power(int64_t a, int64_t b) {
    if (b <= 0) {
        return b == 0 || a == 1 ? 1 : a != -1 ? 0 : b % 2 == 0 ? 1 : UINT64_MAX;
    }
    const uint64_t root = power(a, b / 2);
    return root * root * (b % 2 == 1 ? (uint64_t)a : 1);
}

static uint64_t shifted_right(int64_t a, int64_t b) {
    const uint64_t fill = a < 0 ? UINT64_MAX : 0;
    return b < 0 || b > 63 ? fill : (((uint64_t)a ^ fill) >> b) ^ fill;
}

static bool opposes(float x, float b) {
    return signbit(b) ? x > 0 : x < 0;
}

static float modulo(float a, float b) {
    const float rest = fmodf(a, b);
    return copysignf(opposes(rest, b) ? rest + b : rest, b);
}

static float floor_ratio(float a, float b) {
    const float q = floorf(a / b), rest = q == 0 ? a : oracle_fma(-q, b, a);
    return isinf(a) && b != 0 ? NAN : opposes(rest, b) ? q - 1 : q;
}

static float ramp(float x) {
    return (x + 3 < 0 ? 0 : x + 3 > 6 ? 6 : x + 3) / 6;
}

/* clang-format off */
#define WITH_GRADIENTS(X) \
    X(square, 1, NUMBERS, a * a, ua * ua, g * a + g * a) \
    X(reciprocal, 1, FLOATS, 1 / a, 0, -(g * (y * y))) \
    X(rsqrt, 1, FLOATS, 1 / sqrtf(a), 0, (g * -0.5F) * ((y * y) * y)) \
    X(floor, 1, NUMBERS, floorf(a), a, 0) \
    X(ceil, 1, NUMBERS, ceilf(a), a, 0) \
    X(round, 1, NUMBERS, nearbyintf(a), a, 0) \
    X(trunc, 1, NUMBERS, truncf(a), a, 0) \
    X(sign, 1, NUMBERS, isnan(a) ? a : (float)((a > 0) - (a < 0)), (a > 0) - (a < 0), 0) \
    X(floor_divide, 2, NUMBERS, floor_ratio(a, b), floor_quotient(a, b), 0, 0) \
    X(trunc_divide, 2, NUMBERS, truncf(a / b), cut_quotient(a, b), 0, 0) \
    X(remainder, 2, NUMBERS, modulo(a, b), b == 0 ? 0 : ua - ub * floor_quotient(a, b), \
      g, -(g * floor_ratio(a, b))) \
    X(fmod, 2, NUMBERS, fmodf(a, b), b == 0 ? 0 : ua - ub * cut_quotient(a, b), \
      g, -(g * truncf(a / b))) \
    X(hardsigmoid, 1, FLOATS, ramp(a), 0, a > -3 && a < 3 ? g / 6 : 0) \
    X(hardswish, 1, FLOATS, a * ramp(a), 0, a <= -3 ? 0 : a >= 3 ? g : g * (a / 3 + 0.5F)) \
    X(lerp, 3, FLOATS, fabsf(c) < 0.5F ? oracle_fma(c, b - a, a) : oracle_fma(c - 1, b - a, b), 0, \
      g * (1 - c), g * c, g * (b - a)) \
    X(add_scaled, 3, NUMBERS, oracle_fma(c, b, a), ua + uc * ub, g, g * c, g * b) \
    X(addcmul, 4, FLOATS, oracle_fma(d * b, c, a), 0, g, g * (c * d), g * (b * d), g * (b * c)) \
    X(addcdiv, 4, FLOATS, a + (d * b) / c, 0, \
      g, g * (d / c), -((g * (d / c)) * (b / c)), g * (b / c))

#define WITHOUT_GRADIENTS(X) \
    X(bitwise_and, 2, INTEGERS, 0, ua & ub, 0) \
    X(bitwise_or, 2, INTEGERS, 0, ua | ub, 0) \
    X(bitwise_xor, 2, INTEGERS, 0, ua ^ ub, 0) \
    X(left_shift, 2, INTEGERS, 0, b < 0 || b > 63 ? 0 : ua << b, 0) \
    X(right_shift, 2, INTEGERS, 0, shifted_right(a, b), 0) \
    X(integer_pow, 2, INTEGERS, 0, power(a, b), 0)
/* clang-format on */

WITH_GRADIENTS(DEFINE_RUN)
WITH_GRADIENTS(DEFINE_RULE)
WITHOUT_GRADIENTS(DEFINE_RUN)
DEFINE_RUN(inverted, 1, INTEGERS, 0, ~ua, 0)
DEFINE(finite, 1, FLOATS, a, 0, isfinite(a) ? g : 0)

static bool bitwise_not(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const bool is_bool = sb_tensor_dtype(in[0]) == SB_BOOL;
    return (is_bool ? oracle_find("logical_not") : run_inverted)(out, in, params);
}

static bool nan_to_num(oracle_array *out, const sb_tensor *const *in, const double *params) {
    *out = oracle_array_like(in[0], SB_FLOAT32);
    for (int64_t i = 0; i < out->count; i++) {
        const float x = (float)oracle_element(in[0], i);
        oracle_put(out, i, isfinite(x) ? x : (float)params[isnan(x) ? 0 : x > 0 ? 1 : 2]);
    }
    return true;
}

DEFINE_RULE(finite, 1)

const oracle_entry oracle_pointwise_entries[] = {
    {"bitwise_not", bitwise_not, NULL},
    {"nan_to_num", nan_to_num, rule_finite},
    WITH_GRADIENTS(ENTRY_WITH_RULE) WITHOUT_GRADIENTS(ENTRY){NULL, NULL, NULL},
};
