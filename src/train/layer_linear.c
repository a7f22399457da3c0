/* The linear, embedding and convolution layers. */
#include <inttypes.h>

#include "base/options.h"
#include "samebits/matmul.h"
#include "samebits/shape.h"
#include "train/layer.h"

enum {
    WEIGHT,
    BIAS
};

void sbi_plan_linear(sbi_layer_plan *plan, const char *weight_name, const char *bias_name,
                     int64_t inputs, int64_t outputs, bool bias) {
    const uint64_t fan = (uint64_t)inputs;
    sbi_plan_add(plan, true, (sbi_slot){weight_name, SBI_SLOT_UNIFORM, 2, {outputs, inputs}, fan});
    sbi_plan_add(plan, bias, (sbi_slot){bias_name, SBI_SLOT_UNIFORM, 1, {outputs}, fan});
}

static sb_status plan_linear(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(sbi_layer_check_size(s, "the number of inputs", s->inputs, 1));
    SBI_TRY(sbi_layer_check_size(s, "the number of outputs", s->outputs, 1));
    sbi_plan_linear(plan, "weight", "bias", s->inputs, s->outputs, s->bias);
    return SB_OK;
}

static sb_status linear(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                        const sbi_layer_pass *pass) {
    return sb_linear(scope->context, out, x, pass->tensors[WEIGHT], pass->tensors[BIAS]);
}

const sbi_layer_kind sbi_linear_layer = {"Linear", plan_linear, linear};

sb_status sb_layer_linear(sb_context *context, sb_layer **out, sb_generator *generator,
                          int64_t inputs, int64_t outputs, bool bias) {
    return sbi_layer_create(context, out, generator,
                            &(sbi_layer_settings){&sbi_linear_layer, inputs, outputs, bias});
}

static sb_status plan_embedding(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(sbi_layer_check_size(s, "the number of rows", s->inputs, 1));
    SBI_TRY(sbi_layer_check_size(s, "dim", s->outputs, 1));
    const int64_t padding = s->embedding.padding_index;
    if (s->embedding.has_padding && (padding < -s->inputs || padding >= s->inputs)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "Embedding: the padding index is %" PRId64 ", but there are %" PRId64
                        " rows",
                        padding, s->inputs);
    }
    sbi_plan_add(plan, true, (sbi_slot){"weight", SBI_SLOT_NORMAL, 2, {s->inputs, s->outputs}});
    return SB_OK;
}

static sb_status embedding(sbi_scope *scope, sb_tensor **out, const sb_tensor *ids,
                           const sbi_layer_pass *pass) {
    sb_embedding_options options = pass->settings->embedding;
    options.size = sizeof options;
    return sb_embedding(scope->context, out, ids, pass->tensors[WEIGHT], &options);
}

static sb_status clear_padding(sbi_scope *scope, const sbi_layer_settings *s,
                               sb_tensor *const *tensors) {
    if (!s->embedding.has_padding) {
        return SB_OK;
    }
    SBI_LET(scope, row, sb_select, tensors[WEIGHT], 0, s->embedding.padding_index);
    return sb_init_constant(scope->context, row, 0);
}

const sbi_layer_kind sbi_embedding_layer = {"Embedding", plan_embedding, embedding, clear_padding};

sb_status sb_layer_embedding(sb_context *context, sb_layer **out, sb_generator *generator,
                             int64_t rows, int64_t dim, const sb_embedding_options *options) {
    sbi_layer_settings s = {&sbi_embedding_layer, rows, dim};
    SBI_TRY(sbi_options_read(&s.embedding, sizeof s.embedding,
                             SBI_SIZE_THROUGH(sb_embedding_options, has_padding), options));
    return sbi_layer_create(context, out, generator, &s);
}

static sb_status check_conv(const sbi_layer_settings *s) {
    const sb_conv_options *options = &s->conv.options;
    SBI_TRY(sbi_layer_check_size(s, "the number of input channels", s->inputs, 1));
    SBI_TRY(sbi_layer_check_size(s, "the number of output channels", s->outputs, 1));
    SBI_TRY(sbi_layer_check_size(s, "groups", options->groups, 1));
    for (int i = 0; i < s->conv.axes; i++) {
        SBI_TRY(sbi_layer_check_size(s, "the kernel's size", s->conv.kernel[i], 1));
        SBI_TRY(sbi_layer_check_size(s, "stride", options->stride[i], 1));
        SBI_TRY(sbi_layer_check_size(s, "dilation", options->dilation[i], 1));
        SBI_TRY(sbi_layer_check_size(s, "padding", options->padding_before[i], 0));
        SBI_TRY(sbi_layer_check_size(s, "padding", options->padding_after[i], 0));
    }
    if (s->inputs % options->groups != 0 || s->outputs % options->groups != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "Conv: groups is %" PRId64 ", but must divide the %" PRId64
                        " input and %" PRId64 " output channels",
                        options->groups, s->inputs, s->outputs);
    }
    return SB_OK;
}

static sb_status plan_conv(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(check_conv(s));
    const int64_t depth = s->inputs / s->conv.options.groups, *kernel = s->conv.kernel;
    /* If this wraps, the weight is too large to make. */
    const uint64_t fan =
        (uint64_t)(depth * kernel[0]) * (uint64_t)(s->conv.axes == 2 ? kernel[1] : 1);
    const sbi_slot weight = {"weight",
                             SBI_SLOT_UNIFORM,
                             2 + s->conv.axes,
                             {s->outputs, depth, kernel[0], kernel[1]},
                             fan};
    sbi_plan_add(plan, true, weight);
    sbi_plan_add(plan, s->bias, (sbi_slot){"bias", SBI_SLOT_UNIFORM, 1, {s->outputs}, fan});
    return SB_OK;
}

static sb_status conv(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                      const sbi_layer_pass *pass) {
    sb_conv_options options = pass->settings->conv.options;
    options.size = sizeof options;
    return (pass->settings->conv.axes == 1 ? sb_conv1d : sb_conv2d)(
        scope->context, out, x, pass->tensors[WEIGHT], pass->tensors[BIAS], &options);
}

const sbi_layer_kind sbi_conv_layer = {"Conv", plan_conv, conv};

static sb_status create_conv(sb_context *context, sb_layer **out, sb_generator *generator,
                             sbi_layer_settings s, const sb_conv_options *options) {
    s.conv.options = (sb_conv_options)SB_CONV_DEFAULTS;
    SBI_TRY(sbi_options_read(&s.conv.options, sizeof s.conv.options,
                             SBI_SIZE_THROUGH(sb_conv_options, groups), options));
    return sbi_layer_create(context, out, generator, &s);
}

sb_status sb_layer_conv1d(sb_context *context, sb_layer **out, sb_generator *generator,
                          int64_t inputs, int64_t outputs, int64_t kernel, bool bias,
                          const sb_conv_options *options) {
    const sbi_layer_settings s = {&sbi_conv_layer, inputs, outputs, bias, .conv = {1, {kernel}}};
    return create_conv(context, out, generator, s, options);
}

sb_status sb_layer_conv2d(sb_context *context, sb_layer **out, sb_generator *generator,
                          int64_t inputs, int64_t outputs, const int64_t kernel[2], bool bias,
                          const sb_conv_options *options) {
    SBI_REQUIRE(kernel);
    const sbi_layer_settings s = {&sbi_conv_layer, inputs, outputs, bias,
                                  .conv = {2, {kernel[0], kernel[1]}}};
    return create_conv(context, out, generator, s, options);
}
