/* Elementwise operations of three and four inputs, and those that are not public. */
#include "ops/pointwise.h"

#include "ops/elementwise.h"
#include "ops/scope.h"

#define INPUTS(...) ((const sb_tensor *const[]){__VA_ARGS__})

sb_status sb_lerp(sb_context *context, sb_tensor **out, const sb_tensor *a, const sb_tensor *b,
                  const sb_tensor *weight) {
    static const sbi_elementwise spec = {"lerp",
                                         {"a", "b", "weight"},
                                         SBI_MAP_lerp,
                                         SBI_FLOATS,
                                         {{SBI_MAP_times_complement, "gc"},
                                          {SBI_MAP_multiply, "gc"},
                                          {SBI_MAP_times_difference, "gba"}}};
    return sbi_elementwise_run(context, out, &spec, INPUTS(a, b, weight));
}

sb_status sbi_add_scaled(sb_context *context, sb_tensor **out, const sb_tensor *a,
                         const sb_tensor *b, const sb_tensor *alpha) {
    static const sbi_elementwise spec = {
        "add_scaled",
        {"a", "b", "alpha"},
        SBI_MAP_add_scaled,
        SBI_NUMBERS,
        {SBI_UNCHANGED, {SBI_MAP_multiply, "gc"}, {SBI_MAP_multiply, "gb"}}};
    return sbi_elementwise_run(context, out, &spec, INPUTS(a, b, alpha));
}

sb_status sbi_addcmul(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *a,
                      const sb_tensor *b, const sb_tensor *value) {
    static const sbi_elementwise spec = {"addcmul",
                                         {"x", "a", "b", "value"},
                                         SBI_MAP_addcmul,
                                         SBI_FLOATS,
                                         {SBI_UNCHANGED,
                                          {SBI_MAP_times_product, "gcd"},
                                          {SBI_MAP_times_product, "gbd"},
                                          {SBI_MAP_times_product, "gbc"}}};
    return sbi_elementwise_run(context, out, &spec, INPUTS(x, a, b, value));
}

sb_status sbi_addcdiv(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *a,
                      const sb_tensor *b, const sb_tensor *value) {
    static const sbi_elementwise spec = {"addcdiv",
                                         {"x", "a", "b", "value"},
                                         SBI_MAP_addcdiv,
                                         SBI_FLOATS,
                                         {SBI_UNCHANGED,
                                          {SBI_MAP_times_quotient, "gdc"},
                                          {SBI_MAP_addcdiv_grad, "gbcd"},
                                          {SBI_MAP_times_quotient, "gbc"}}};
    return sbi_elementwise_run(context, out, &spec, INPUTS(x, a, b, value));
}

/* The three numbers never require gradients. */
static sb_status nan_to_num(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                            const float numbers[3]) {
    static const sbi_elementwise spec = {"nan_to_num",
                                         {"x", "nan", "posinf", "neginf"},
                                         SBI_MAP_nan_to_num,
                                         SBI_FLOATS,
                                         {{SBI_MAP_if_finite, "ga"}, SBI_FLAT, SBI_FLAT, SBI_FLAT}};
    SBI_LET(scope, for_nan, sb_scalar, numbers[0]);
    SBI_LET(scope, above, sb_scalar, numbers[1]);
    SBI_LET(scope, below, sb_scalar, numbers[2]);
    return sbi_elementwise_run(scope->context, out, &spec, INPUTS(x, for_nan, above, below));
}

sb_status sb_nan_to_num(sb_context *context, sb_tensor **out, const sb_tensor *x, float nan,
                        float posinf, float neginf) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, nan_to_num(&scope, out, x, (const float[]){nan, posinf, neginf}));
}

sb_status sbi_integer_pow(sb_context *context, sb_tensor **out, const sb_tensor *a,
                          const sb_tensor *b) {
    static const sbi_elementwise spec = {"integer_pow", {"a", "b"}, SBI_MAP_pow, SBI_INTEGERS};
    return sbi_elementwise_run(context, out, &spec, INPUTS(a, b));
}

sb_status sbi_trigamma(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    return sbi_map(context, out, SBI_MAP_trigamma, &x);
}

#define DESCRIBE(name, inputs) [SBI_MAP_##name] = {#name, inputs},

sb_status sbi_map(sb_context *context, sb_tensor **out, sbi_map_op op,
                  const sb_tensor *const *inputs) {
    static const struct {
        const char *name;
        int count;
    } functions[SBI_MAP_OPS] = {SBI_ARITHMETIC(DESCRIBE) SBI_FUNCTIONS(DESCRIBE)
                                    SBI_SPECIAL_FUNCTIONS(DESCRIBE)};
    if ((unsigned)op >= SBI_MAP_OPS || !functions[op].name) {
        return SBI_FAIL(SB_ERROR_VALUE, "map: op is %d, which is no float32 function", (int)op);
    }
    sbi_elementwise spec = {functions[op].name, {"a", "b", "c", "d"}, op, SBI_FLOATS};
    spec.inputs[functions[op].count] = NULL;
    return sbi_elementwise_run(context, out, &spec, inputs);
}
