/* Convolution and its gradients. */
#include "ops/conv.h"

#include <inttypes.h>

#include "base/options.h"
#include "ops/frame.h"
#include "ops/images.h"
#include "ops/rule.h"
#include "samebits/reduce.h"

typedef sbi_conv_settings settings;

sbi_conv_args sbi_conv_pass_args(const settings *s, sbi_conv_pass pass,
                                 const sbi_view *const views[3], const sbi_view *bias) {
    sbi_conv_args args = {.pass = pass,
                          .x = sbi_image_lift(views[0], s->dims),
                          .weight = sbi_image_lift(views[1], s->dims),
                          .y = sbi_image_lift(views[2], s->dims),
                          .bias = bias,
                          .groups = s->options.groups,
                          .stride = {1, 1},
                          .dilation = {1, 1}};
    for (int i = 0; i < s->dims; i++) {
        args.stride[i] = s->options.stride[i];
        args.dilation[i] = s->options.dilation[i];
        args.padding[i] = s->options.padding_before[i];
    }
    return args;
}

static sb_status run_pass(const sbi_frame *frame, const settings *s, sbi_conv_pass pass,
                          const sbi_view *const views[3], const sbi_view *bias) {
    const sbi_conv_args args = sbi_conv_pass_args(s, pass, views, bias);
    return frame->call.backend->conv(&frame->call.exec, &args);
}

static sb_status factor_gradient(sbi_frame *frame, const sbi_backward *step, int factor,
                                 sbi_conv_writer *writer) {
    const sbi_node *like = step->inputs[factor];
    const sbi_view *views[3] = {[2] = &step->grad->view};
    SBI_TRY(
        sbi_frame_float_input(frame, "a saved input", step->saved[1 - factor], &views[1 - factor]));
    SBI_TRY(sbi_frame_output(frame, &step->grads[factor], SB_FLOAT32, like->ndim, like->shape,
                             &views[factor]));
    return writer(frame, step->state, views, factor);
}

sb_status sbi_conv_factor_gradients(sbi_backward *step, sbi_conv_writer *writer) {
    for (int factor = 0; factor < 2; factor++) {
        if (step->inputs[factor]) {
            sbi_frame frame;
            SBI_TRY(sbi_frame_begin(&frame, step->context));
            SBI_TRY(sbi_frame_end(&frame, factor_gradient(&frame, step, factor, writer)));
        }
    }
    return SB_OK;
}

/* The gradient of x (0) or of the weight (1). */
static sb_status write_gradient(sbi_frame *frame, const settings *s, const sbi_view *const views[3],
                                int own) {
    if (sbi_view_count(views[own]) == 0) {
        return SB_OK;
    }
    if (sbi_view_count(views[2]) == 0) {
        return frame->call.backend->write(&frame->call.exec, views[own], NULL);
    }
    return run_pass(frame, s, own == 0 ? SBI_CONV_INPUT_GRADIENT : SBI_CONV_WEIGHT_GRADIENT, views,
                    NULL);
}

static sb_status bias_gradient(const sbi_backward *step) {
    const int ndim = step->grad->view.ndim, dims = ((const settings *)step->state)->dims;
    int axes[3], count = 0;
    for (int axis = 0; axis < ndim; axis++) {
        if (axis != ndim - dims - 1) {
            axes[count++] = axis;
        }
    }
    return sb_sum(step->context, &step->grads[2], step->grad,
                  &(sb_reduce_options){sizeof(sb_reduce_options), axes, count});
}

static sb_status conv_rule(sbi_backward *step) {
    SBI_TRY(sbi_conv_factor_gradients(step, write_gradient));
    return step->inputs[2] ? bias_gradient(step) : SB_OK;
}

static sb_status check_channels(const settings *s, const sbi_view *x, const sbi_view *weight,
                                const sbi_view *bias) {
    const int64_t groups = s->options.groups;
    SBI_TRY(sbi_image_check(s->op, x, s->dims));
    SBI_TRY(sbi_option_check(s->op, "groups", groups, 1));
    if (weight->ndim != s->dims + 2) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: weight has shape %s, but must be (out, in / groups, %s)", s->op,
                        SBI_SHAPE(weight), s->dims == 1 ? "length" : "height, width");
    }
    const int64_t channels = x->shape[x->ndim - s->dims - 1], outputs = weight->shape[0];
    if (channels % groups != 0 || outputs % groups != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: groups is %" PRId64 ", but must divide the %" PRId64
                        " input and %" PRId64 " output channels",
                        s->op, groups, channels, outputs);
    }
    if (weight->shape[1] != channels / groups) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: weight has shape %s, but x, of shape %s, has %" PRId64
                        " channels to a group",
                        s->op, SBI_SHAPE(weight), SBI_SHAPE(x), channels / groups);
    }
    if (bias && !sbi_view_has_shape(bias, 1, &outputs)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: bias has shape %s, but weight has %" PRId64 " output channels", s->op,
                        SBI_SHAPE(bias), outputs);
    }
    return SB_OK;
}

sb_status sbi_conv_shape(const settings *s, const sbi_view *x, const sbi_view *weight,
                         const sbi_view *bias, int64_t *shape) {
    SBI_TRY(check_channels(s, x, weight, bias));
    const sb_conv_options *o = &s->options;
    int64_t sizes[3] = {weight->shape[0]};
    for (int i = 0; i < s->dims; i++) {
        const sbi_slide slide = {.size = x->shape[x->ndim - s->dims + i],
                                 .kernel = weight->shape[2 + i],
                                 .stride = o->stride[i],
                                 .dilation = o->dilation[i],
                                 .before = o->padding_before[i],
                                 .after = o->padding_after[i]};
        SBI_TRY(sbi_slide_count(s->op, slide, &sizes[1 + i]));
    }
    sbi_image_shape(shape, x, s->dims, sizes);
    return SB_OK;
}

static sb_status convolve(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                          const sb_tensor *weight, const sb_tensor *bias, const settings *s) {
    const sbi_view *views[3], *terms = NULL;
    int64_t shape[4];
    SBI_TRY(sbi_frame_float_input(frame, "x", x, &views[0]));
    SBI_TRY(sbi_frame_float_input(frame, "weight", weight, &views[1]));
    if (bias) {
        SBI_TRY(sbi_frame_float_input(frame, "bias", bias, &terms));
    }
    SBI_TRY(sbi_conv_shape(s, views[0], views[1], terms, shape));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){s->op, conv_rule, SBI_INPUTS(x, weight, bias), SBI_STATE(s)}));
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, views[0]->ndim, shape, &views[2]));
    if (sbi_view_count(views[2]) > 0) {
        SBI_TRY(run_pass(frame, s, SBI_CONV_RESULT, views, terms));
    }
    return sbi_frame_save_factors(frame, x, weight);
}

sb_status sbi_conv_settings_read(settings *s, const sb_conv_options *options, int dims) {
    *s = (settings){dims == 1 ? "conv1d" : "conv2d", dims, SB_CONV_DEFAULTS};
    return sbi_options_read(&s->options, sizeof s->options,
                            SBI_SIZE_THROUGH(sb_conv_options, groups), options);
}

static sb_status conv(sb_context *context, sb_tensor **out, const sb_tensor *x,
                      const sb_tensor *weight, const sb_tensor *bias,
                      const sb_conv_options *options, int dims) {
    settings s;
    SBI_TRY(sbi_conv_settings_read(&s, options, dims));
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, convolve(&frame, out, x, weight, bias, &s));
}

sb_status sb_conv1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                    const sb_tensor *weight, const sb_tensor *bias,
                    const sb_conv_options *options) {
    return conv(context, out, x, weight, bias, options, 1);
}

sb_status sb_conv2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                    const sb_tensor *weight, const sb_tensor *bias,
                    const sb_conv_options *options) {
    return conv(context, out, x, weight, bias, options, 2);
}
