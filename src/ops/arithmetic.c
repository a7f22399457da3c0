/* Arithmetic, comparisons, where and clamp, each with its gradient. */
#include "samebits/arithmetic.h"

#include "ops/cast.h"
#include "ops/elementwise.h"
#include "ops/scope.h"

SBI_DEFINE_BINARY(add, SBI_NUMBERS, SBI_UNCHANGED, SBI_UNCHANGED)
SBI_DEFINE_BINARY(subtract, SBI_NUMBERS, SBI_UNCHANGED, {SBI_MAP_negative, "g"})
SBI_DEFINE_BINARY(multiply, SBI_NUMBERS, {SBI_MAP_multiply, "gb"}, {SBI_MAP_multiply, "ga"})
SBI_DEFINE_BINARY(divide, SBI_FLOATS, {SBI_MAP_divide, "gb"}, {SBI_MAP_divisor_grad, "gby"})
SBI_DEFINE_BINARY(maximum, SBI_NUMBERS, {SBI_MAP_maximum_grad, "gab"},
                  {SBI_MAP_maximum_grad, "gba"})
SBI_DEFINE_BINARY(minimum, SBI_NUMBERS, {SBI_MAP_maximum_grad, "gba"},
                  {SBI_MAP_maximum_grad, "gab"})
SBI_DEFINE_UNARY(negative, SBI_NUMBERS, {SBI_MAP_negative, "g"})
SBI_DEFINE_UNARY(abs, SBI_NUMBERS, {SBI_MAP_abs_grad, "ga"})
SBI_DEFINE_UNARY(relu, SBI_NUMBERS, {SBI_MAP_relu_grad, "gy"})
SBI_DEFINE_UNARY(sqrt, SBI_FLOATS, {SBI_MAP_sqrt_grad, "gy"})
SBI_DEFINE_UNARY(rsqrt, SBI_FLOATS, {SBI_MAP_rsqrt_grad, "gy"})
SBI_DEFINE_UNARY(reciprocal, SBI_FLOATS, {SBI_MAP_reciprocal_grad, "gy"})

sb_status sb_square(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    SBI_REQUIRE(x);
    return sb_multiply(context, out, x, x);
}

SBI_DEFINE_BINARY(equal, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(not_equal, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(greater, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(greater_equal, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(logical_and, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(logical_or, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(logical_xor, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_UNARY(logical_not, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_UNARY(isnan, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_UNARY(isinf, SBI_TESTS, SBI_NO_GRADIENT)
SBI_DEFINE_UNARY(isfinite, SBI_TESTS, SBI_NO_GRADIENT)

sb_status sb_less(sb_context *context, sb_tensor **out, const sb_tensor *a, const sb_tensor *b) {
    static const sbi_elementwise spec = {"less", {"b", "a"}, SBI_MAP_greater, SBI_TESTS};
    return sbi_elementwise_run(context, out, &spec, (const sb_tensor *const[]){b, a});
}

sb_status sb_less_equal(sb_context *context, sb_tensor **out, const sb_tensor *a,
                        const sb_tensor *b) {
    static const sbi_elementwise spec = {
        "less_equal", {"b", "a"}, SBI_MAP_greater_equal, SBI_TESTS};
    return sbi_elementwise_run(context, out, &spec, (const sb_tensor *const[]){b, a});
}

sb_status sb_scalar(sb_context *context, sb_tensor **out, float value) {
    return sb_tensor_create(context, out, SB_FLOAT32, 0, NULL, &value);
}

static sb_status where(sbi_scope *scope, sb_tensor **out, const sb_tensor *condition,
                       const sb_tensor *a, const sb_tensor *b) {
    static const sbi_elementwise spec = {
        "where",
        {"condition", "a", "b"},
        SBI_MAP_where,
        SBI_CHOICE,
        {SBI_NO_GRADIENT, {SBI_MAP_if_true, "ga"}, {SBI_MAP_if_false, "ga"}}};
    SBI_REQUIRE(condition);
    SBI_REQUIRE(a);
    SBI_REQUIRE(b);
    const sb_dtype dtype = sbi_common_type((const sb_tensor *const[]){a, b}, 2);
    SBI_LET(scope, test, sbi_as_type, condition, SB_BOOL);
    SBI_LET(scope, yes, sbi_as_type, a, dtype);
    SBI_LET(scope, no, sbi_as_type, b, dtype);
    return sbi_elementwise_run(scope->context, out, &spec,
                               (const sb_tensor *const[]){test, yes, no});
}

sb_status sb_where(sb_context *context, sb_tensor **out, const sb_tensor *condition,
                   const sb_tensor *a, const sb_tensor *b) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, where(&scope, out, condition, a, b));
}

/* Unlike in maximum and minimum, x takes the whole gradient at a tie. */
static sb_status clamp(sbi_scope *scope, sb_tensor **out, const sb_tensor *x, const sb_tensor *low,
                       const sb_tensor *high) {
    static const sbi_elementwise lift = {
        "clamp",
        {"x", "low"},
        SBI_MAP_maximum,
        SBI_NUMBERS,
        {{SBI_MAP_if_at_least, "gab"}, {SBI_MAP_if_greater, "gba"}}};
    static const sbi_elementwise cap = {
        "clamp",
        {"x", "high"},
        SBI_MAP_minimum,
        SBI_NUMBERS,
        {{SBI_MAP_if_at_least, "gba"}, {SBI_MAP_if_greater, "gab"}}};
    if (!low && !high) {
        return SBI_FAIL(SB_ERROR_VALUE, "clamp: at least one of the two bounds must be given");
    }
    if (!high) {
        return sbi_elementwise_run(scope->context, out, &lift, (const sb_tensor *const[]){x, low});
    }
    if (low) {
        SBI_LET(scope, lifted, sbi_elementwise_run, &lift, ((const sb_tensor *const[]){x, low}));
        x = lifted;
    }
    return sbi_elementwise_run(scope->context, out, &cap, (const sb_tensor *const[]){x, high});
}

sb_status sb_clamp(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *low,
                   const sb_tensor *high) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, clamp(&scope, out, x, low, high));
}
