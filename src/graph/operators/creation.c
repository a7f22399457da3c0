/* Operators that make a tensor from settings. */
#include "graph/operators/recipe.h"
#include "ops/ranges.h"

static sbi_ref constant(sbi_work *w) {
    const sbi_onnx_attribute *a = w->node->attributes;
    if (a->kind == SBI_ONNX_TENSOR) {
        return a->tensor;
    }
    const bool is_list = a->kind == SBI_ONNX_FLOATS || a->kind == SBI_ONNX_INTS;
    const int64_t count = is_list ? (int64_t)a->count : 1;
    if (a->kind == SBI_ONNX_FLOAT || a->kind == SBI_ONNX_FLOATS) {
        return DO(w, sb_tensor_create, SB_FLOAT32, is_list, &count, is_list ? a->floats : &a->f);
    }
    return DO(w, sb_tensor_create, SB_INT64, is_list, &count, is_list ? a->ints : &a->i);
}

static sb_status check_constant(const sbi_onnx_node *node) {
    if (node->attribute_count != 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "it has %zu values, but must have one",
                        node->attribute_count);
    }
    return SB_OK;
}

/* One element, repeated by strides of 0. */
static sbi_ref constant_of_shape(sbi_work *w) {
    sbi_ints shape;
    NEED(w, sbi_node_ints(w->run, 0, &shape));
    const sbi_onnx_attribute *value = sbi_attribute(w->node, "value");
    const sbi_ref element = value ? DO(w, sb_reshape, value->tensor, 0, NULL) : sbi_real(w, 0);
    return DO(w, sb_broadcast_to, element, shape.count, shape.at);
}

static sb_status check_constant_of_shape(const sbi_onnx_node *node) {
    const sbi_onnx_attribute *value = sbi_attribute(node, "value");
    if (value && value->tensor && sb_tensor_count(value->tensor) != 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "value has shape %s, but must have one element",
                        SBI_SHAPE(&value->tensor->view));
    }
    return SB_OK;
}

static sbi_ref float_range(sbi_work *w) {
    float at[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        NEED(w, sbi_input_takes(w, i, FLOATS));
        NEED(w, sbi_node_float(w->run, i, &at[i]));
    }
    const float steps = (at[1] - at[0]) / at[2];
    EXPECT(w, at[2] != 0 && steps < 0x1p56f, "a range from %g to %g by %g has no end", at[0], at[1],
           at[2]);
    const int64_t below = steps > 0 ? (int64_t)steps : 0;
    return DO(w, sbi_float_range, below + ((float)below < steps), at[0], at[2]);
}

static sbi_ref range(sbi_work *w) {
    if (sbi_holds_floats(w->in[0])) {
        return float_range(w);
    }
    int64_t at[3] = {0, 0, 1};
    for (size_t i = 0; i < 3; i++) {
        NEED(w, sbi_node_int(w->run, i, &at[i]));
    }
    const bool up = at[2] > 0;
    const int64_t low = up ? at[0] : at[1], high = up ? at[1] : at[0];
    const uint64_t step = up ? (uint64_t)at[2] : 0 - (uint64_t)at[2];
    EXPECT(w, step != 0, "delta must not be 0");
    const uint64_t count = step && low < high ? ((uint64_t)high - (uint64_t)low - 1) / step + 1 : 0;
    EXPECT(w, count <= INT64_MAX, "a range of %" PRIu64 " numbers is too long", count);
    return DO(w, sbi_integer_range, (int64_t)count, at[0], at[2]);
}

static sbi_ref eye_like(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    EXPECT(w, x->ndim == 2, "the input has shape %s, but must be a matrix", SBI_SHAPE(x));
    sb_dtype dtype = x->dtype;
    NEED(w, sbi_type_setting(w, "dtype", &dtype));
    const int64_t k = sbi_attribute_int(w->node, "k", 0);
    const sbi_ref ones = DO(w, sb_broadcast_to, sbi_typed(w, sbi_whole(w, 1), dtype), 2, x->shape);
    return DO(w, sb_tril, DO(w, sb_triu, ones, k), k);
}

static sbi_ref one_hot(sbi_work *w) {
    const sbi_ref indices = sbi_typed(w, w->in[0], SB_INT64), values = w->in[2];
    const int ndim = w->in[0]->view.ndim;
    int axis;
    NEED(w, sbi_axis(w, -1, ndim + 1, &axis));
    EXPECT(w, sbi_view_has_shape(&values->view, 1, (int64_t[]){2}),
           "values has shape %s, but must be (2,)", SBI_SHAPE(&values->view));
    int64_t depth = 0;
    NEED(w,
         sb_tensor_read(w->run->context, sbi_typed(w, w->in[1], SB_INT64), &depth, sizeof depth));
    EXPECT(w, depth > 0, "depth is %" PRId64 ", but must be positive", depth);
    const sbi_ref from_end = DO(w, sb_add, indices, sbi_whole(w, depth));
    const sbi_ref hot =
        DO(w, sb_where, DO(w, sb_less, indices, sbi_whole(w, 0)), from_end, indices);
    const sbi_ref classes = sbi_trailed(w, sbi_count_up(w, depth), ndim - axis);
    return DO(w, sb_where, DO(w, sb_equal, sbi_unsqueezed(w, hot, axis), classes),
              DO(w, sb_select, values, 0, 1), DO(w, sb_select, values, 0, 0));
}

static const sbi_recipe recipes[] = {
    OPERATOR("Constant", 1, 0, 0, 1, constant, .check = check_constant,
             ATTRIBUTES("value:t value_float:f value_floats:F value_int:i value_ints:I")),
    OPERATOR("ConstantOfShape", 9, 1, 1, 1, constant_of_shape, ATTRIBUTES("value:t"),
             READS(FROM(0)), .check = check_constant_of_shape),
    OPERATOR("Range", 11, 3, 3, 1, range, .takes = NUMBERS, ATTRIBUTES("stash_type:i"),
             READS(FROM(0))),
    OPERATOR("EyeLike", 9, 1, 1, 1, eye_like, ATTRIBUTES("dtype:i k:i"), READS(FROM(0)),
             .rules = "dtype=type"),
    OPERATOR("OneHot", 9, 3, 3, 1, one_hot, ATTRIBUTES("axis:i"), .apart = FROM(1)),
};

FAMILY(creation, recipes);
