/* The list's entries for arithmetic, comparisons and casts. */
#include "ops/entry.h"
#include "ops/pointwise.h"

/* clang-format off */
#define UNARY(X) \
    X(negative) X(abs) X(relu) X(sqrt) X(logical_not) X(square) X(rsqrt) X(reciprocal) \
    X(floor) X(ceil) X(round) X(trunc) X(sign) X(bitwise_not) X(isnan) X(isinf) X(isfinite)
#define BINARY(X) \
    X(add) X(subtract) X(multiply) X(divide) X(floor_divide) X(remainder) X(maximum) X(minimum) \
    X(equal) X(not_equal) X(less) X(less_equal) X(greater) X(greater_equal) X(logical_and) \
    X(logical_or) X(logical_xor) X(trunc_divide) X(fmod) X(bitwise_and) X(bitwise_or) \
    X(bitwise_xor) X(left_shift) X(right_shift)
/* clang-format on */

UNARY(SBI_UNARY_CALL)
BINARY(SBI_BINARY_CALL)
SBI_CALL(where, sb_where(context, out, in[0], in[1], in[2]))
SBI_CALL(clamp, sb_clamp(context, out, in[0], in[1], in[2]))
SBI_CALL(cast, sb_cast(context, out, in[0], (sb_dtype)sbi_param_int(params[0])))
SBI_CALL(integer_pow, sbi_integer_pow(context, out, in[0], in[1]))
SBI_CALL(lerp, sb_lerp(context, out, in[0], in[1], in[2]))
SBI_CALL(add_scaled, sbi_add_scaled(context, out, in[0], in[1], in[2]))
SBI_CALL(addcmul, sbi_addcmul(context, out, in[0], in[1], in[2], in[3]))
SBI_CALL(addcdiv, sbi_addcdiv(context, out, in[0], in[1], in[2], in[3]))
SBI_CALL(nan_to_num,
         sb_nan_to_num(context, out, in[0], (float)params[0], (float)params[1], (float)params[2]))

static const sbi_op operations[] = {
    {"where", 1, {"condition", "a", "b"}, {NULL}, call_where},
    {"clamp", 1, {"x", "low", "high"}, {NULL}, call_clamp},
    {"cast", 1, {"x"}, {"dtype"}, call_cast},
    {"lerp", 1, {"a", "b", "weight"}, {NULL}, call_lerp},
    {"add_scaled", 1, {"a", "b", "alpha"}, {NULL}, call_add_scaled},
    {"addcmul", 1, {"x", "a", "b", "value"}, {NULL}, call_addcmul},
    {"addcdiv", 1, {"x", "a", "b", "value"}, {NULL}, call_addcdiv},
    {"nan_to_num", 1, {"x"}, {"nan", "posinf", "neginf"}, call_nan_to_num},
    SBI_BINARY_ENTRY(integer_pow) UNARY(SBI_UNARY_ENTRY) BINARY(SBI_BINARY_ENTRY)};

const sbi_op_family sbi_arithmetic_ops = {operations, SBI_COUNT(operations)};
