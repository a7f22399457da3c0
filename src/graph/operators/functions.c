/* Functions of one tensor that the library has as they are, and casts. */
#include <math.h>

#include "graph/operators/recipe.h"
#include "graph/operators/unsigned.h"

static sbi_ref unary(sbi_work *w) {
    return DO(w, sbi_recipe_of(w)->unary, w->in[0]);
}

static sbi_ref wrapping(sbi_work *w) {
    return DO(w, sbi_recipe_of(w)->unary, sbi_as_signed(w, w->in[0]));
}

static sbi_ref absolute(sbi_work *w) {
    return sbi_is_uint64(w->in[0]) ? w->in[0] : DO(w, sb_abs, w->in[0]);
}

static sbi_ref sign(sbi_work *w) {
    return sbi_is_uint64(w->in[0]) ? sbi_typed(w, w->in[0], SB_BOOL) : DO(w, sb_sign, w->in[0]);
}

static sbi_ref is_inf(sbi_work *w) {
    const bool above = sbi_attribute_int(w->node, "detect_positive", 1);
    const bool below = sbi_attribute_int(w->node, "detect_negative", 1);
    if (above && below) {
        return DO(w, sb_isinf, w->in[0]);
    }
    return DO(w, sb_equal, w->in[0], sbi_real(w, above ? INFINITY : below ? -INFINITY : NAN));
}

static sbi_ref cast(sbi_work *w) {
    sb_dtype dtype = w->in[1] ? w->in[1]->view.dtype : SB_FLOAT32;
    NEED(w, sbi_type_setting(w, "to", &dtype));
    return sbi_typed(w, w->in[0], dtype);
}

static sbi_ref bit_cast(sbi_work *w) {
    const sb_dtype from = w->in[0]->view.dtype;
    sb_dtype to = from;
    NEED(w, sbi_type_setting(w, "to", &to));
    EXPECT(w, sb_dtype_size(to) == sb_dtype_size(from), "%s and %s must have the same width",
           sb_dtype_name(from), sb_dtype_name(to));
    sb_tensor *copy = (sb_tensor *)DO(w, sb_copy, w->in[0]);
    if (copy) { /* nothing else has seen it yet */
        copy->view.dtype = to == SB_BOOL ? SB_UINT8 : to;
    }
    return sbi_typed(w, copy, to);
}

#define FUNCTION(name, since, function, types)                                                     \
    OPERATOR(name, since, 1, 1, 1, unary, .unary = (function), .takes = (types))

static const sbi_recipe recipes[] = {
    FUNCTION("Acos", 7, sb_acos, FLOATS),
    FUNCTION("Acosh", 9, sb_acosh, FLOATS),
    FUNCTION("Asin", 7, sb_asin, FLOATS),
    FUNCTION("Asinh", 9, sb_asinh, FLOATS),
    FUNCTION("Atan", 7, sb_atan, FLOATS),
    FUNCTION("Atanh", 9, sb_atanh, FLOATS),
    FUNCTION("Ceil", 6, sb_ceil, FLOATS),
    FUNCTION("Cos", 7, sb_cos, FLOATS),
    FUNCTION("Cosh", 9, sb_cosh, FLOATS),
    FUNCTION("Erf", 9, sb_erf, NUMBERS),
    FUNCTION("Exp", 6, sb_exp, FLOATS),
    FUNCTION("Expm1", 29, sb_expm1, FLOATS),
    FUNCTION("Floor", 6, sb_floor, FLOATS),
    FUNCTION("HardSwish", 14, sb_hardswish, FLOATS),
    FUNCTION("Log", 6, sb_log, FLOATS),
    FUNCTION("Log1p", 29, sb_log1p, FLOATS),
    FUNCTION("Mish", 18, sb_mish, FLOATS),
    FUNCTION("Neg", 6, sb_negative, NUMBERS),
    FUNCTION("Not", 1, sb_logical_not, BOOLS),
    FUNCTION("Reciprocal", 6, sb_reciprocal, FLOATS),
    FUNCTION("Relu", 6, sb_relu, NUMBERS),
    FUNCTION("Round", 11, sb_round, FLOATS),
    FUNCTION("Sigmoid", 6, sb_sigmoid, FLOATS),
    FUNCTION("Sin", 7, sb_sin, FLOATS),
    FUNCTION("Sinh", 9, sb_sinh, FLOATS),
    FUNCTION("Softplus", 1, sb_softplus, FLOATS),
    FUNCTION("Sqrt", 6, sb_sqrt, FLOATS),
    FUNCTION("Tan", 7, sb_tan, FLOATS),
    FUNCTION("Tanh", 6, sb_tanh, FLOATS),
    OPERATOR("Abs", 6, 1, 1, 1, absolute, .takes = NUMBERS),
    OPERATOR("Sign", 9, 1, 1, 1, sign, .takes = NUMBERS),
    OPERATOR("BitwiseNot", 18, 1, 1, 1, wrapping, .unary = sb_bitwise_not, .takes = INTEGERS),
    OPERATOR("IsNaN", 9, 1, 1, 1, unary, .unary = sb_isnan, .takes = FLOATS, .own_type = true),
    OPERATOR("IsInf", 10, 1, 1, 1, is_inf, .takes = FLOATS, .own_type = true,
             ATTRIBUTES("detect_negative:i detect_positive:i")),
    /* saturate and round_mode concern only 8-bit floats. */
    OPERATOR("Cast", 6, 1, 1, 1, cast, ATTRIBUTES("to:i! saturate:i round_mode:s"),
             .rules = "to=type"),
    OPERATOR("CastLike", 15, 2, 2, 1, cast, ATTRIBUTES("saturate:i round_mode:s"), READS(FROM(1))),
    OPERATOR("BitCast", 26, 1, 1, 1, bit_cast, ATTRIBUTES("to:i!"), .rules = "to=type"),
};

FAMILY(function, recipes);
