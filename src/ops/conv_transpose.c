#include "ops/conv_transpose.h"

#include <inttypes.h>

#include "base/integer.h"
#include "base/options.h"
#include "ops/axes.h"
#include "ops/conv.h"
#include "ops/frame.h"
#include "ops/images.h"
#include "ops/rule.h"
#include "samebits/arithmetic.h"
#include "samebits/shape.h"

static const char op[] = "conv_transpose";

/* Runs a pass of the convolution whose x is our result, and whose y is our x. */
static sb_status run_pass(sbi_frame *frame, const sbi_conv_settings *s,
                          const sbi_view *const views[3], int own) {
    static const sbi_conv_pass passes[] = {SBI_CONV_RESULT, SBI_CONV_WEIGHT_GRADIENT,
                                           SBI_CONV_INPUT_GRADIENT};
    if (sbi_view_count(views[own]) == 0) {
        return SB_OK;
    }
    if (sbi_view_count(views[(own + 1) % 3]) == 0 || sbi_view_count(views[(own + 2) % 3]) == 0) {
        const sb_tensor *zero;
        sbi_view zeros;
        SBI_TRY(sbi_frame_zero(frame, SB_FLOAT32, &zero));
        sbi_broadcast_view(&zeros, &zero->view, views[own]->ndim, views[own]->shape);
        return sbi_frame_copy(frame, views[own], &zeros);
    }
    const sbi_view *const exchanged[3] = {views[2], views[1], views[0]};
    const sbi_conv_args args = sbi_conv_pass_args(s, passes[own], exchanged, NULL);
    return frame->call.backend->conv(&frame->call.exec, &args);
}

static sb_status spread_rule(sbi_backward *step) {
    return sbi_conv_factor_gradients(step, run_pass);
}

static sb_status find_shape(const sbi_view *x, const sbi_view *weight, const sb_conv_options *o,
                            int64_t *shape) {
    SBI_TRY(sbi_option_check(op, "groups", o->groups, 1));
    if (x->ndim < 3 || x->ndim > 4 || weight->ndim != x->ndim || weight->shape[0] != x->shape[1] ||
        x->shape[1] % o->groups != 0 || weight->shape[1] > INT32_MAX) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: x has shape %s and weight has %s, but they must be (batch, channels, "
                        "...) and (channels, out / groups, ...), with one or two more axes, and "
                        "groups, %" PRId64 ", must divide the channels",
                        op, SBI_SHAPE(x), SBI_SHAPE(weight), o->groups);
    }
    shape[0] = x->shape[0];
    shape[1] = weight->shape[1] * o->groups;
    for (int i = 0; i < x->ndim - 2; i++) {
        const int64_t size = x->shape[2 + i], kernel = weight->shape[2 + i];
        SBI_TRY(sbi_option_check(op, "the size of a spatial axis", size, 1));
        SBI_TRY(sbi_option_check(op, "the kernel's size", kernel, 1));
        SBI_TRY(sbi_option_check(op, "stride", o->stride[i], 1));
        SBI_TRY(sbi_option_check(op, "dilation", o->dilation[i], 1));
        SBI_TRY(sbi_option_check(op, "padding", o->padding_before[i], -INT32_MAX));
        SBI_TRY(sbi_option_check(op, "padding", o->padding_after[i], -INT32_MAX));
        shape[2 + i] = (size - 1) * o->stride[i] + (kernel - 1) * o->dilation[i] + 1 -
                       o->padding_before[i] - o->padding_after[i];
        SBI_TRY(sbi_option_check(op, "the size of an axis of the result", shape[2 + i], 1));
    }
    return SB_OK;
}

static sb_status spread_in(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *weight, const sb_conv_options *o) {
    const sbi_view *views[3];
    int64_t shape[4];
    SBI_TRY(sbi_frame_float_input(frame, "x", x, &views[0]));
    SBI_TRY(sbi_frame_float_input(frame, "weight", weight, &views[1]));
    SBI_TRY(find_shape(views[0], views[1], o, shape));
    const sbi_conv_settings s = {op, views[0]->ndim - 2, *o};
    SBI_TRY(sbi_frame_record(frame,
                             &(sbi_record){op, spread_rule, SBI_INPUTS(x, weight), SBI_STATE(&s)}));
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, views[0]->ndim, shape, &views[2]));
    SBI_TRY(run_pass(frame, &s, views, 2));
    return sbi_frame_save_factors(frame, x, weight);
}

static sb_status spread(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *weight, const sb_conv_options *o) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, spread_in(&frame, out, x, weight, o));
}

/* The primitive takes no negative padding before an axis, so that much is added afterwards. */
static sb_status transpose(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *weight, const sb_tensor *bias, sb_conv_options o) {
    SBI_REQUIRE(x);
    SBI_REQUIRE(weight);
    int64_t shape[4], widths[8] = {0};
    SBI_TRY(find_shape(&x->view, &weight->view, &o, shape));
    if (bias && !sbi_view_has_shape(&bias->view, 1, &shape[1])) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: bias has shape %s, but there are %" PRId64 " output channels", op,
                        SBI_SHAPE(&bias->view), shape[1]);
    }
    for (int i = 0; i < x->view.ndim - 2; i++) {
        widths[4 + 2 * i] = sbi_max(0, -o.padding_before[i]);
        o.padding_before[i] += widths[4 + 2 * i];
    }
    const bool pads = widths[4] > 0 || widths[6] > 0;
    if (!pads && !bias) {
        return spread(scope->context, out, x, weight, &o);
    }
    SBI_LET(scope, sums, spread, x, weight, &o);
    if (!bias) {
        return sb_pad(scope->context, out, sums, NULL, widths);
    }
    sb_tensor **padded = sbi_scope_slot(scope);
    SBI_TRY(pads ? sb_pad(scope->context, padded, sums, NULL, widths) : SB_OK);
    SBI_LET(scope, terms, sb_reshape, bias, x->view.ndim - 1, ((const int64_t[]){shape[1], 1, 1}));
    return sb_add(scope->context, out, pads ? *padded : sums, terms);
}

sb_status sbi_conv_transpose(sb_context *context, sb_tensor **out, const sb_tensor *x,
                             const sb_tensor *weight, const sb_tensor *bias,
                             const sb_conv_options *options) {
    sb_conv_options o = SB_CONV_DEFAULTS;
    SBI_TRY(sbi_options_read(&o, sizeof o, SBI_SIZE_THROUGH(sb_conv_options, groups), options));
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, transpose(&scope, out, x, weight, bias, o));
}
