/* Linear quantisation to integers, and the exact products of what it gives. */
#include "graph/operators/conv.h"
#include "graph/operators/recipe.h"
#include "ops/fused.h"
#include "samebits/index.h"

/* A scale or a zero point, which is for the whole of x, each place along an axis, or each block. */
static sbi_ref laid_over(sbi_work *w, sbi_ref parameter, const sbi_view *x) {
    const int64_t block = sbi_attribute_int(w->node, "block_size", 0);
    if (sb_tensor_count(parameter) == 1) {
        return DO(w, sb_reshape, parameter, 0, NULL);
    }
    int axis;
    NEED(w, sbi_axis(w, 1, x->ndim, &axis));
    sbi_view blocks = *x;
    blocks.shape[axis] = block ? sbi_ceil_div(x->shape[axis], block) : x->shape[axis];
    EXPECT(w,
           sbi_view_has_shape(&parameter->view, block ? x->ndim : 1,
                              blocks.shape + (block ? 0 : axis)),
           "a scale or zero point of shape %s does not fit axis %d of %s",
           SBI_SHAPE(&parameter->view), axis, SBI_SHAPE(x));
    if (!block) {
        return sbi_trailed(w, parameter, x->ndim - 1 - axis);
    }
    const sbi_ref owners =
        DO(w, sb_floor_divide, sbi_count_up(w, x->shape[axis]), sbi_whole(w, block));
    return DO(w, sb_take, parameter, owners, axis);
}

/* Writes over x, which this work made, so that a chain of steps stays in one buffer. */
static sbi_ref shifted_in_place(sbi_work *w, sbi_ref x, sbi_ref zero) {
    sb_tensor *out = (sb_tensor *)x;
    NEED(w, sb_round(w->run->context, &out, x));
    if (zero) {
        zero = sbi_typed(w, zero, SB_FLOAT32);
        NEED(w, sb_add(w->run->context, &out, x, zero));
    }
    return x;
}

/* The cast saturates. */
static sbi_ref quantized(sbi_work *w, sbi_ref x, sbi_ref scale, sbi_ref zero, sb_dtype dtype) {
    return sbi_typed(w, shifted_in_place(w, DO(w, sb_divide, x, scale), zero), dtype);
}

static sbi_ref quantize(sbi_work *w) {
    const sbi_ref x = w->in[0], zero = w->in[2];
    NEED(w, sbi_input_takes(w, 2, INTEGERS));
    sb_dtype dtype = zero ? zero->view.dtype : SB_UINT8;
    NEED(w, sbi_type_setting(w, "output_dtype", &dtype));
    EXPECT(w, (INTEGERS >> dtype & 1) && (!zero || zero->view.dtype == dtype),
           "output_dtype is %s, but must be an integer type, the zero point's",
           sb_dtype_name(dtype));
    return quantized(w, x, laid_over(w, w->in[1], &x->view),
                     zero ? laid_over(w, zero, &x->view) : NULL, dtype);
}

/* x - zero, exactly. */
static sbi_ref centred(sbi_work *w, sbi_ref x, sbi_ref zero) {
    return zero ? DO(w, sb_subtract, sbi_typed(w, x, SB_INT32), zero) : x;
}

static sbi_ref dequantize(sbi_work *w) {
    const sbi_ref x = w->in[0], zero = w->in[2];
    NEED(w, sbi_input_takes(w, 1, FLOATS));
    sb_dtype dtype = w->in[1]->view.dtype;
    NEED(w, sbi_type_setting(w, "output_dtype", &dtype));
    const sbi_ref steps = centred(w, x, zero ? laid_over(w, zero, &x->view) : NULL);
    return sbi_typed(w, DO(w, sb_multiply, steps, laid_over(w, w->in[1], &x->view)), dtype);
}

static sbi_ref dynamic_quantize(sbi_work *w) {
    const sbi_ref x = w->in[0], zero = sbi_real(w, 0);
    const sbi_ref some = sb_tensor_count(x) ? x : zero;
    const sbi_ref low = DO(w, sb_minimum, DO(w, sb_min, some, NULL), zero);
    const sbi_ref high = DO(w, sb_maximum, DO(w, sb_max, some, NULL), zero);
    const sbi_ref range = DO(w, sb_subtract, high, low);
    const sbi_ref scale =
        DO(w, sb_where, range, DO(w, sb_divide, range, sbi_real(w, 255)), sbi_real(w, 1));
    const sbi_ref point = quantized(w, DO(w, sb_negative, low), scale, NULL, SB_UINT8);
    sbi_give(w, 1, scale);
    sbi_give(w, 2, point);
    return quantized(w, x, scale, point, SB_UINT8);
}

/* A parameter that is one number, or a vector along the axis `from_end` before the last. */
static sbi_ref along(sbi_work *w, sbi_ref parameter, int from_end) {
    if (parameter && sb_tensor_count(parameter) == 1) {
        return DO(w, sb_reshape, parameter, 0, NULL);
    }
    return parameter && parameter->view.ndim == 1 ? sbi_trailed(w, parameter, from_end) : parameter;
}

/* The inputs that hold the two operands and their zero points. */
typedef struct operands {
    size_t a, a_zero, b, b_zero;
} operands;

static const operands plain = {0, 2, 1, 3}, scaled = {0, 2, 3, 5};

static sb_status check_bytes(const sbi_work *w, const operands *o) {
    SBI_TRY(sbi_input_takes(w, o->b, BYTES));
    SBI_TRY(sbi_input_takes(w, o->a_zero, BYTES));
    return sbi_input_takes(w, o->b_zero, BYTES);
}

static sbi_ref integer_product(sbi_work *w, const operands *o) {
    NEED(w, check_bytes(w, o));
    return DO(w, sbi_matmul_integer, w->in[o->a], along(w, w->in[o->a_zero], 1), w->in[o->b],
              along(w, w->in[o->b_zero], 0));
}

static sbi_ref integer_conv(sbi_work *w, const operands *o, sbi_ref bias) {
    const sbi_view *weight = &w->in[o->b]->view;
    const sbi_ref x_zero = w->in[o->a_zero];
    sbi_ref zero = along(w, w->in[o->b_zero], weight->ndim - 1);
    NEED(w, check_bytes(w, o));
    zero = zero ? DO(w, sb_broadcast_to, zero, weight->ndim, weight->shape) : NULL;
    return sbi_convolved(
        w, centred(w, w->in[o->a], x_zero ? DO(w, sb_reshape, x_zero, 0, NULL) : NULL),
        centred(w, w->in[o->b], zero), bias);
}

static sbi_ref matmul_integer(sbi_work *w) {
    return integer_product(w, &plain);
}

static sbi_ref conv_integer(sbi_work *w) {
    return integer_conv(w, &plain, NULL);
}

/* Inputs 6 and 7 are the result's scale and zero point. */
static sbi_ref requantized(sbi_work *w, sbi_ref total, sbi_ref a_scale, sbi_ref b_scale) {
    NEED(w, sbi_input_takes(w, 1, FLOATS));
    NEED(w, sbi_input_takes(w, 7, BYTES));
    const sbi_ref factor =
        DO(w, sb_divide, DO(w, sb_multiply, a_scale, b_scale), along(w, w->in[6], 1));
    const sbi_ref y = shifted_in_place(w, DO(w, sb_multiply, total, factor), along(w, w->in[7], 1));
    return sbi_typed(w, y, w->in[7]->view.dtype);
}

static sbi_ref quantized_matmul(sbi_work *w) {
    return requantized(w, integer_product(w, &scaled), along(w, w->in[1], 1),
                       along(w, w->in[4], 0));
}

static sbi_ref quantized_conv(sbi_work *w) {
    NEED(w, sbi_input_takes(w, 8, 1 << SB_INT32));
    return requantized(w, integer_conv(w, &scaled, w->in[8]), along(w, w->in[1], 0),
                       along(w, w->in[4], w->in[0]->view.ndim - 2));
}

#define MIXED(types) .takes = (types), .own_type = true, .apart = FROM(1)
#define CONV                                                                                       \
    ATTRIBUTES(WINDOW_ATTRIBUTES "group:i kernel_shape:I"), .rules = WINDOW_RULES,                 \
                                                            .check = sbi_windows_check
#define BLOCKS .rules = "block_size=0.. output_dtype=type precision=0..1"

static const sbi_recipe recipes[] = {
    OPERATOR("QuantizeLinear", 10, 2, 3, 1, quantize, MIXED(NUMBERS), BLOCKS,
             ATTRIBUTES("axis:i block_size:i output_dtype:i precision:i saturate:i")),
    OPERATOR("DequantizeLinear", 10, 2, 3, 1, dequantize, .takes = INTEGERS, .own_type = true,
             .apart = SBI_INPUT_BIT(1), BLOCKS, ATTRIBUTES("axis:i block_size:i output_dtype:i")),
    OPERATOR("DynamicQuantizeLinear", 11, 1, 1, 3, dynamic_quantize, MIXED(FLOATS)),
    OPERATOR("MatMulInteger", 10, 2, 4, 1, matmul_integer, MIXED(BYTES)),
    OPERATOR("ConvInteger", 10, 2, 4, 1, conv_integer, MIXED(BYTES), CONV),
    OPERATOR("QLinearMatMul", 10, 8, 8, 1, quantized_matmul, MIXED(BYTES)),
    OPERATOR("QLinearConv", 10, 8, 9, 1, quantized_conv, MIXED(BYTES), CONV),
};

FAMILY(quantize, recipes);
