#include "graph/products.h"

#include <string.h>

#include "samebits/shape.h"

static sb_status apply(sbi_activation *a, const sbi_product_fusion *p, int value,
                       const sb_tensor *x, const sbi_epilogue *epilogue) {
    return p->filter ? sbi_conv_fused(a->context, &a->slots[value], x, p->filter, epilogue)
                     : sbi_matmul_fused(a->context, &a->slots[value], x, p->matrix, epilogue);
}

static void write_epilogue(sbi_epilogue *epilogue, const sbi_product_fusion *p,
                           sb_tensor *const *inputs) {
    const sbi_move *moves = p->routine.moves;
    const int skipped = p->next_adds_bias;
    if (skipped) {
        epilogue->bias = inputs[~moves[1].in[moves[1].in[0] == 0]];
    }
    for (int i = 1 + skipped; i < p->routine.move_count; i++) {
        sbi_step *step = &epilogue->steps[epilogue->count++];
        step->op = moves[i].op;
        step->count = moves[i].count;
        for (int j = 0; j < step->count; j++) {
            const int in = moves[i].in[j];
            step->in[j] = in < 0 ? (sbi_operand){inputs[~in]} : (sbi_operand){NULL, in - skipped};
        }
    }
}

/* An operand of another type, or larger than the product, leaves the maps to their own nodes. */
static sb_status multiply_floats(sbi_activation *a, const sbi_product_fusion *p,
                                 sb_tensor *const *inputs) {
    const sbi_move *first = &p->routine.moves[0];
    const sb_tensor *x = inputs[0], *bias = first->count > 1 ? inputs[~first->in[1]] : NULL;
    if (x->view.dtype != SB_FLOAT32) {
        return SBI_FAIL(SB_ERROR_TYPE, "its input is %s, but its weights are float32",
                        sb_dtype_name(x->view.dtype));
    }
    if (p->ndim && x->view.ndim != p->ndim) {
        return SBI_FAIL(SB_ERROR_VALUE, "its input has shape %s, but must have %d axes",
                        SBI_SHAPE(&x->view), p->ndim);
    }
    bool takes_all = p->routine.move_count > 1;
    for (int i = 1; i < p->routine.input_count; i++) {
        takes_all &= inputs[i]->view.dtype == SB_FLOAT32;
    }
    sbi_epilogue epilogue;
    epilogue.bias = bias;
    epilogue.count = 0;
    if (takes_all) {
        write_epilogue(&epilogue, p, inputs);
        const int last = p->routine.moves[p->routine.move_count - 1].value;
        const sb_status status = apply(a, p, last, x, &epilogue);
        if (status != SB_ERROR_VALUE) {
            return status;
        }
        epilogue.bias = bias;
        epilogue.count = 0;
    }
    return apply(a, p, first->value, x, &epilogue);
}

/* A vector of zero points has one for each row. */
static sb_status multiply_integers(sbi_activation *a, const sbi_product_fusion *p,
                                   sb_tensor *const *inputs) {
    const sbi_move *move = &p->routine.moves[0];
    const sb_tensor *zero = move->count > 1 ? inputs[~move->in[1]] : NULL;
    sb_tensor *column = NULL;
    if (zero && (zero->view.ndim == 1 || sb_tensor_count(zero) == 1)) {
        const int64_t shape[2] = {sb_tensor_count(zero), 1};
        SBI_TRY(sb_reshape(a->context, &column, zero, shape[0] == 1 ? 0 : 2, shape));
    }
    const sb_status status = sbi_matmul_integer_packed(
        a->context, &a->slots[move->value], inputs[0], column ? column : zero, p->matrix);
    sb_tensor_release(column);
    return status;
}

static sb_status with_inputs(sbi_activation *a, const sbi_plan_step *step,
                             sb_status (*multiply)(sbi_activation *, const sbi_product_fusion *,
                                                   sb_tensor *const *)) {
    sb_tensor *inputs[SBI_ROUTINE_INPUTS];
    inputs[0] = NULL;
    sb_status status = sbi_value_on_device(a, step->inputs.at[0], &inputs[0]);
    int count = 1;
    for (; count < step->inputs.count && status == SB_OK; count++) {
        inputs[count] = NULL;
        status = sbi_value_on_device(a, step->inputs.at[count], &inputs[count]);
    }
    if (status == SB_OK) {
        status = multiply(a, (const sbi_product_fusion *)step->fusion, inputs);
    }
    while (count > 0) {
        sb_tensor_release(inputs[--count]);
    }
    return status;
}

static sb_status run_floats(sbi_activation *a, const sbi_plan_step *step) {
    return with_inputs(a, step, multiply_floats);
}

static sb_status run_integers(sbi_activation *a, const sbi_plan_step *step) {
    return with_inputs(a, step, multiply_integers);
}

static void release_matrix(void *matrix) {
    sb_packed_destroy(matrix);
}

static void release_filter(void *filter) {
    sbi_filter_destroy(filter);
}

static int input_of(const sbi_plan_step *step, int index) {
    return index < step->inputs.count ? step->inputs.at[index] : 0;
}

static bool is_vector(const sbi_plan *plan, int value, int64_t length) {
    const sb_tensor *x = sbi_constant(plan, value);
    return x && x->view.dtype == SB_FLOAT32 && sbi_view_has_shape(&x->view, 1, &length);
}

static bool is_one(const sbi_onnx_node *node, const char *name) {
    const sbi_onnx_attribute *given = sbi_attribute(node, name);
    return !given || given->f == 1;
}

static sb_status pack_matrix(const sbi_packer *packer, const sb_packed **out, const sb_tensor *b,
                             bool transposed) {
    sb_context *context = packer->call->context;
    sb_tensor *turned = NULL, *placed = NULL;
    sb_packed *packed = NULL;
    sb_status status = sb_transpose(context, &turned, b, 0, transposed);
    if (status == SB_OK && (status = sb_to_device(context, &placed, turned)) == SB_OK) {
        status = sb_pack(context, &packed, placed);
    }
    sb_tensor_release(turned);
    sb_tensor_release(placed);
    *out = packed;
    return status == SB_OK ? sbi_plan_keep(packer->plan, release_matrix, packed) : status;
}

static sb_status begin_matrix(const sbi_packer *packer, sbi_product_fusion *p,
                              const sbi_plan_step *step, const sb_tensor *b) {
    const sbi_onnx_node *node = step->node;
    const bool transposed = sbi_attribute_int(node, "transB", 0) != 0;
    const int bias = input_of(step, 2);
    p->columns = b->view.shape[!transposed];
    p->ndim = sbi_is_operator(step, "Gemm") && node->opset < 29 ? 2 : 0;
    const bool is_thin = p->columns < 8 && b->view.shape[transposed] > 4096; /* mostly padding */
    if (is_thin || sbi_attribute_int(node, "transA", 0) != 0 || !is_one(node, "alpha") ||
        (bias && !(is_one(node, "beta") && is_vector(packer->plan, bias, p->columns)))) {
        return SB_OK;
    }
    const sb_packed **known = &packer->matrices[step->inputs.at[1]][transposed];
    SBI_TRY(*known ? SB_OK : pack_matrix(packer, known, b, transposed));
    p->matrix = *known;
    p->fusion.run = run_floats;
    return SB_OK;
}

/* False unless the attribute is absent, or has exactly `count` numbers. */
static bool read_list(const sbi_onnx_node *node, const char *name, size_t count, int64_t *numbers) {
    const sbi_onnx_attribute *given = sbi_attribute(node, name);
    for (size_t i = 0; given && given->count == count && i < count; i++) {
        numbers[i] = given->ints[i];
    }
    return !given || given->count == count;
}

static bool read_conv_options(sb_conv_options *options, const sbi_onnx_node *node,
                              const sbi_view *weight) {
    const size_t axes = (size_t)weight->ndim - 2;
    int64_t pads[4] = {0}, kernel[2] = {weight->shape[2], weight->shape[weight->ndim - 1]};
    const bool is_plain = strcmp(sbi_attribute_string(node, "auto_pad", "NOTSET"), "NOTSET") == 0 &&
                          read_list(node, "strides", axes, options->stride) &&
                          read_list(node, "dilations", axes, options->dilation) &&
                          read_list(node, "pads", 2 * axes, pads) &&
                          read_list(node, "kernel_shape", axes, kernel) &&
                          memcmp(kernel, &weight->shape[2], axes * sizeof *kernel) == 0;
    for (size_t i = 0; i < axes; i++) {
        options->padding_before[i] = pads[i];
        options->padding_after[i] = pads[axes + i];
    }
    options->groups = sbi_attribute_int(node, "group", 1);
    return is_plain;
}

/* Options that the convolution refuses are left for the node to refuse, if a run reaches it. */
static sb_status begin_filter(const sbi_packer *packer, sbi_product_fusion *p,
                              const sbi_plan_step *step, const sb_tensor *weight) {
    sb_conv_options options = SB_CONV_DEFAULTS;
    const int bias = input_of(step, 2);
    if (!read_conv_options(&options, step->node, &weight->view) ||
        (bias && !is_vector(packer->plan, bias, weight->view.shape[0]))) {
        return SB_OK;
    }
    sb_tensor *placed = NULL;
    sbi_filter *filter;
    SBI_TRY(sb_to_device(packer->call->context, &placed, weight));
    const sb_status status = sbi_filter_create(packer->call->context, &filter, placed, &options);
    sb_tensor_release(placed);
    if (status != SB_OK) {
        return status == SB_ERROR_VALUE ? SB_OK : status;
    }
    p->filter = filter;
    p->ndim = weight->view.ndim;
    p->fusion.run = run_floats;
    return sbi_plan_keep(packer->plan, release_filter, filter);
}

static sb_status begin_integers(const sbi_packer *packer, sbi_product_fusion *p,
                                const sbi_plan_step *step, const sb_tensor *b) {
    sb_context *context = packer->call->context;
    const sb_tensor *zero = sbi_constant(packer->plan, input_of(step, 3));
    if (input_of(step, 3) && !zero) {
        return SB_OK;
    }
    sb_tensor *placed = NULL, *placed_zero = NULL;
    sb_packed *packed = NULL;
    sb_status status = sb_to_device(context, &placed, b);
    if (status == SB_OK && zero) {
        status = sb_to_device(context, &placed_zero, zero);
    }
    if (status == SB_OK) {
        status = sbi_pack_integer(context, &packed, placed, placed_zero);
    }
    sb_tensor_release(placed);
    sb_tensor_release(placed_zero);
    if (status != SB_OK) {
        return status == SB_ERROR_VALUE || status == SB_ERROR_TYPE ? SB_OK : status;
    }
    p->matrix = packed;
    p->fusion.run = run_integers;
    return sbi_plan_keep(packer->plan, release_matrix, packed);
}

sb_status sbi_product_begin(const sbi_packer *packer, sbi_product_fusion *product,
                            const sbi_plan_step *step) {
    const sb_tensor *weight = sbi_constant(packer->plan, input_of(step, 1));
    if (!weight || sb_tensor_count(weight) == 0) {
        return SB_OK;
    }
    const int ndim = weight->view.ndim;
    const bool is_float = weight->view.dtype == SB_FLOAT32,
               is_own = packer->uses[step->inputs.at[1]] == 1;
    if ((sbi_is_operator(step, "MatMul") || sbi_is_operator(step, "Gemm")) && is_float &&
        ndim == 2) {
        SBI_TRY(begin_matrix(packer, product, step, weight));
    } else if (sbi_is_operator(step, "Conv") && is_float && is_own && (ndim == 3 || ndim == 4)) {
        SBI_TRY(begin_filter(packer, product, step, weight));
    } else if (sbi_is_operator(step, "MatMulInteger") && is_own && ndim == 2) {
        SBI_TRY(begin_integers(packer, product, step, weight));
    }
    if (product->fusion.run) {
        sbi_move move = {SBI_MOVE_PACKED, .count = 1, .value = step->outputs.at[0]};
        move.in[0] = sbi_routine_operand(&product->routine, step->inputs.at[0]);
        if (input_of(step, 2)) {
            move.in[move.count++] = sbi_routine_operand(&product->routine, step->inputs.at[2]);
        }
        product->routine.moves[product->routine.move_count++] = move;
    }
    return SB_OK;
}

int sbi_product_room(const sbi_product_fusion *product) {
    return product->fusion.run == run_floats ? 1 + SBI_MAX_STEPS : 1;
}

void sbi_product_end(const sbi_plan *plan, sbi_product_fusion *product) {
    const sbi_routine *routine = &product->routine;
    const sbi_move *next = &routine->moves[1];
    const int other = next->in[next->in[0] == 0];
    bool is_bias = product->matrix && routine->move_count > 1 && routine->moves[0].count == 1 &&
                   next->op == SBI_MAP_add && other < 0 &&
                   is_vector(plan, routine->inputs[~other], product->columns);
    for (int i = 2; i < routine->move_count; i++) {
        const sbi_move *later = &routine->moves[i];
        is_bias &= later->in[0] != 0 && later->in[later->count - 1] != 0;
    }
    product->next_adds_bias = is_bias;
}
