/* Arithmetic, comparisons and logic on two or more tensors. */
#include "graph/operators/recipe.h"
#include "graph/operators/unsigned.h"
#include "ops/pointwise.h"

/* For operations whose bits are the same with and without a sign. */
static sbi_ref wrapping(sbi_work *w) {
    return DO(w, sbi_recipe_of(w)->binary, sbi_as_signed(w, w->in[0]), sbi_as_signed(w, w->in[1]));
}

static sbi_ref compare(sbi_work *w) {
    return DO(w, sbi_recipe_of(w)->binary, sbi_ordered(w, w->in[0]), sbi_ordered(w, w->in[1]));
}

static sbi_ref divide(sbi_work *w) {
    const sbi_ref a = w->in[0], b = w->in[1];
    return sbi_is_uint64(a) ? sbi_unsigned_divide(w, a, b)
                            : DO(w, sbi_holds_floats(a) ? sb_divide : sb_trunc_divide, a, b);
}

static sbi_ref mod(sbi_work *w) {
    const sbi_ref a = w->in[0], b = w->in[1];
    return sbi_is_uint64(a) ? sbi_unsigned_remainder(w, a, b)
                            : DO(w, sbi_flag(w, "fmod") ? sb_fmod : sb_remainder, a, b);
}

/* An integer's power is exact wherever the exponent is whole, even if that is a float. */
static sbi_ref power(sbi_work *w) {
    const sbi_ref a = w->in[0], b = w->in[1];
    if (sbi_holds_floats(a)) {
        return DO(w, sb_pow, a, b);
    }
    const sbi_ref exact =
        DO(w, sbi_integer_pow, sbi_typed(w, a, SB_INT64), sbi_typed(w, b, SB_INT64));
    if (!sbi_holds_floats(b)) {
        return exact;
    }
    const sbi_ref rounded = sbi_typed(w, DO(w, sb_pow, a, b), a->view.dtype);
    const sbi_ref is_whole = DO(w, sb_equal, DO(w, sb_trunc, b), b);
    return DO(w, sb_where, is_whole, sbi_typed(w, exact, a->view.dtype), rounded);
}

static sbi_ref shift(sbi_work *w) {
    const sbi_ref a = w->in[0], b = w->in[1];
    if (sbi_choice_of(w, "direction") == 0) {
        return DO(w, sb_left_shift, sbi_as_signed(w, a), sbi_as_signed(w, b));
    }
    return sbi_is_uint64(a) ? sbi_unsigned_right_shift(w, a, b) : DO(w, sb_right_shift, a, b);
}

/* From left to right. */
static sbi_ref fold(sbi_work *w) {
    sbi_ref total = sbi_ordered(w, w->in[0]);
    for (size_t i = 1; i < w->run->input_count; i++) {
        total = DO(w, sbi_recipe_of(w)->binary, total, sbi_ordered(w, w->in[i]));
        sbi_forget(w, 0, &total, 1);
    }
    return sbi_unordered(w, total, w->in[0]);
}

static sbi_ref mean(sbi_work *w) {
    const sbi_ref total = fold(w);
    return DO(w, sb_divide, total, sbi_real(w, (float)w->run->input_count));
}

/* A bound is an input, or before opset 11 an attribute. */
static sbi_ref bound(sbi_work *w, size_t input, const char *name) {
    const sbi_ref given = w->in[input];
    if (!given) {
        return sbi_attribute(w->node, name) ? sbi_setting(w, name, 0) : NULL;
    }
    EXPECT(w, sb_tensor_count(given) == 1, "%s has shape %s, but must be one number", name,
           SBI_SHAPE(&given->view));
    return sbi_ordered(w, given->view.ndim ? DO(w, sb_reshape, given, 0, NULL) : given);
}

static sbi_ref clip(sbi_work *w) {
    const sbi_ref x = w->in[0], low = bound(w, 1, "min"), high = bound(w, 2, "max");
    return low || high ? sbi_unordered(w, DO(w, sb_clamp, sbi_ordered(w, x), low, high), x) : x;
}

static sbi_ref where(sbi_work *w) {
    NEED(w, sbi_input_takes(w, 0, BOOLS));
    const sb_dtype a = w->in[1]->view.dtype, b = w->in[2]->view.dtype;
    EXPECT(w, a == b, "X is %s and Y is %s, but they must have one type", sb_dtype_name(a),
           sb_dtype_name(b));
    return DO(w, sb_where, w->in[0], w->in[1], w->in[2]);
}

#define BINARY(name, since, function, types)                                                       \
    OPERATOR(name, since, 2, 2, 1, wrapping, .binary = (function), .takes = (types))
#define TEST(name, since, function)                                                                \
    OPERATOR(name, since, 2, 2, 1, compare, .binary = (function), .takes = NUMBERS | BOOLS,        \
             .own_type = true)

static const sbi_recipe recipes[] = {
    BINARY("Add", 7, sb_add, NUMBERS),
    BINARY("Sub", 7, sb_subtract, NUMBERS),
    BINARY("Mul", 7, sb_multiply, NUMBERS),
    BINARY("And", 7, sb_logical_and, BOOLS),
    BINARY("Or", 7, sb_logical_or, BOOLS),
    BINARY("Xor", 7, sb_logical_xor, BOOLS),
    BINARY("BitwiseAnd", 18, sb_bitwise_and, INTEGERS | BOOLS),
    BINARY("BitwiseOr", 18, sb_bitwise_or, INTEGERS | BOOLS),
    BINARY("BitwiseXor", 18, sb_bitwise_xor, INTEGERS | BOOLS),
    TEST("Equal", 7, sb_equal),
    TEST("Less", 7, sb_less),
    TEST("LessOrEqual", 12, sb_less_equal),
    TEST("Greater", 7, sb_greater),
    TEST("GreaterOrEqual", 12, sb_greater_equal),
    OPERATOR("Div", 7, 2, 2, 1, divide, .takes = NUMBERS),
    OPERATOR("Mod", 10, 2, 2, 1, mod, .takes = NUMBERS, ATTRIBUTES("fmod:i"), .rules = "fmod=0..1"),
    OPERATOR("Pow", 7, 2, 2, 1, power, .takes = NUMBERS, .apart = FROM(1)),
    OPERATOR("BitShift", 11, 2, 2, 1, shift, .takes = INTEGERS, ATTRIBUTES("direction:s!"),
             .rules = "direction=LEFT|RIGHT"),
    OPERATOR("Max", 6, 1, SBI_ANY_NUMBER, 1, fold, .binary = sb_maximum, .takes = NUMBERS),
    OPERATOR("Min", 6, 1, SBI_ANY_NUMBER, 1, fold, .binary = sb_minimum, .takes = NUMBERS),
    OPERATOR("Sum", 6, 1, SBI_ANY_NUMBER, 1, fold, .binary = sb_add, .takes = FLOATS),
    OPERATOR("Mean", 6, 1, SBI_ANY_NUMBER, 1, mean, .binary = sb_add, .takes = FLOATS),
    OPERATOR("Clip", 6, 1, 1, 1, clip, .takes = FLOATS, ATTRIBUTES("min:f max:f")),
    OPERATOR("Clip", 11, 1, 3, 1, clip, .takes = NUMBERS),
    OPERATOR("Where", 9, 3, 3, 1, where, .apart = FROM(1)),
};

FAMILY(arithmetic, recipes);
