/* The list's entries for arithmetic, comparisons and casts. */
#include "base/integer.h"
#include "ops/list.h"
#include "samebits/arithmetic.h"

#define UNARY(X) X(negative) X(abs) X(relu) X(sqrt) X(logical_not)
/* clang-format off */
#define BINARY(X) \
    X(add) X(subtract) X(multiply) X(divide) X(floor_divide) X(remainder) X(maximum) X(minimum) \
    X(equal) X(not_equal) X(less) X(less_equal) X(greater) X(greater_equal) X(logical_and) \
    X(logical_or) X(logical_xor)
/* clang-format on */

UNARY(SBI_UNARY_CALL)
BINARY(SBI_BINARY_CALL)
SBI_CALL(where, sb_where(context, out, in[0], in[1], in[2]))
SBI_CALL(clamp, sb_clamp(context, out, in[0], in[1], in[2]))
SBI_CALL(cast, sb_cast(context, out, in[0], (sb_dtype)sbi_param_int(params[0])))

static const sbi_op operations[] = {{"where", 1, {"condition", "a", "b"}, {NULL}, call_where},
                                    {"clamp", 1, {"x", "low", "high"}, {NULL}, call_clamp},
                                    {"cast", 1, {"x"}, {"dtype"}, call_cast},
                                    UNARY(SBI_UNARY_ENTRY) BINARY(SBI_BINARY_ENTRY)};

const sbi_op_family sbi_arithmetic_ops = {operations, SBI_COUNT(operations)};
