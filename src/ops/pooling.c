/* Max, average and adaptive average pooling, and their gradients. */
#include "base/args/pooling.h"

#include <inttypes.h>

#include "base/options.h"
#include "ops/fused.h"
#include "ops/images.h"
#include "ops/rule.h"
#include "ops/storage_order.h"
#include "samebits/conv.h"
#include "samebits/reduce.h"

typedef struct settings {
    const char *op;
    int dims;
    bool is_max, count_padding, channels_last;
    sbi_pooling_axis axes[2];
    int64_t counts[2]; /* of windows */
} settings;

static sb_status run_pass(const sbi_frame *frame, const settings *s, const sbi_view *x,
                          const sbi_view *y, const sbi_view *x_grad) {
    const sbi_pooling_args args = {
        .is_max = s->is_max,
        .backward = x_grad != NULL,
        .count_padding = s->count_padding,
        .axes = {s->axes[0], s->dims == 2 ? s->axes[1] : (sbi_pooling_axis){1, 1, 1}},
        .x = sbi_image_lift(x, s->dims),
        .y = sbi_image_lift(y, s->dims),
        .x_grad = x_grad ? sbi_image_lift(x_grad, s->dims) : (sbi_view){0}};
    const bool empty = sbi_view_count(x_grad ? x_grad : y) == 0;
    return empty ? SB_OK : frame->call.backend->pooling(&frame->call.exec, &args);
}

static sb_status gradient(sbi_frame *frame, const sbi_backward *step) {
    const sbi_node *like = step->inputs[0];
    const sbi_view *x = NULL, *x_grad;
    if (step->saved[0]) {
        SBI_TRY(sbi_frame_float_input(frame, "x", step->saved[0], &x));
    }
    SBI_TRY(sbi_frame_output(frame, &step->grads[0], SB_FLOAT32, like->ndim, like->shape, &x_grad));
    return run_pass(frame, step->state, x ? x : x_grad, &step->grad->view, x_grad);
}

static sb_status pooling_rule(sbi_backward *step) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, step->context));
    return sbi_frame_end(&frame, gradient(&frame, step));
}

static sb_status pool_in(sbi_frame *frame, sb_tensor **out, const sb_tensor *x, const settings *s) {
    const sbi_view *input, *result;
    SBI_TRY(sbi_frame_float_input(frame, "x", x, &input));
    const int64_t sizes[3] = {input->shape[input->ndim - s->dims - 1], s->counts[0], s->counts[1]};
    int64_t shape[4];
    sbi_image_shape(shape, input, s->dims, sizes);
    SBI_TRY(
        sbi_frame_record(frame, &(sbi_record){s->op, pooling_rule, SBI_INPUTS(x), SBI_STATE(s)}));
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, input->ndim, shape, &result));
    if (s->channels_last && frame->outputs[0].fresh) {
        sbi_lay_across(frame->outputs[0].fresh, input->ndim - s->dims - 1);
    }
    SBI_TRY(run_pass(frame, s, input, result, NULL));
    return sbi_frame_save(frame, 0, s->is_max ? x : NULL);
}

static sb_status pool(sb_context *context, sb_tensor **out, const sb_tensor *x, const settings *s) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, pool_in(&frame, out, x, s));
}

/* Gives the sizes of x's spatial axes. */
static sb_status check_input(const settings *s, const sb_tensor *x, const int64_t **sizes) {
    SBI_REQUIRE(x);
    SBI_TRY(sbi_image_check(s->op, &x->view, s->dims));
    *sizes = x->view.shape + x->view.ndim - s->dims;
    for (int i = 0; i < s->dims; i++) {
        SBI_TRY(sbi_option_check(s->op, "the size of a spatial axis", (*sizes)[i], 1));
    }
    return SB_OK;
}

static sb_status read_axis(settings *s, const sb_pool_options *o, int i, int64_t size) {
    const sbi_pooling_axis a = {o->kernel[i], o->stride[i] ? o->stride[i] : o->kernel[i],
                                o->dilation[i], o->padding_before[i], o->padding_after[i]};
    const sbi_slide slide = {size, a.kernel, a.stride, a.dilation, a.before, a.after, o->ceil_mode};
    SBI_TRY(sbi_slide_count(s->op, slide, &s->counts[i]));
    const int64_t span = (a.kernel - 1) * a.dilation + 1;
    if (a.before >= span || a.after >= span) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: padding is %" PRId64 ", but must be less than the %" PRId64
                        " elements that the kernel spans",
                        s->op, a.before >= span ? a.before : a.after, span);
    }
    s->axes[i] = a;
    return SB_OK;
}

static sb_status pool_sliding(sb_context *context, sb_tensor **out, const sb_tensor *x,
                              const sb_pool_options *options, settings s) {
    sb_pool_options o = SB_POOL_DEFAULTS;
    const int64_t *sizes;
    SBI_TRY(sbi_options_read(&o, sizeof o, SBI_SIZE_THROUGH(sb_pool_options, count_include_pad),
                             options));
    SBI_TRY(check_input(&s, x, &sizes));
    for (int i = 0; i < s.dims; i++) {
        SBI_TRY(read_axis(&s, &o, i, sizes[i]));
    }
    s.count_padding = o.count_include_pad;
    return pool(context, out, x, &s);
}

sb_status sb_max_pool1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_pool_options *options) {
    return pool_sliding(context, out, x, options, (settings){"max_pool1d", 1, true});
}

sb_status sb_max_pool2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_pool_options *options) {
    return pool_sliding(context, out, x, options, (settings){"max_pool2d", 2, true});
}

sb_status sb_avg_pool1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_pool_options *options) {
    return pool_sliding(context, out, x, options, (settings){"avg_pool1d", 1});
}

sb_status sb_avg_pool2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_pool_options *options) {
    return pool_sliding(context, out, x, options, (settings){"avg_pool2d", 2});
}

sb_status sbi_pool_channels_last(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                 const sb_pool_options *options, bool is_max) {
    const settings s = {is_max ? "max_pool2d" : "avg_pool2d", 2, is_max, .channels_last = true};
    return pool_sliding(context, out, x, options, s);
}

/* One window over everything is a mean, whose order suits long sums. */
static sb_status pool_adaptive(sb_context *context, sb_tensor **out, const sb_tensor *x,
                               settings s) {
    const int64_t *sizes;
    SBI_TRY(check_input(&s, x, &sizes));
    for (int i = 0; i < s.dims; i++) {
        SBI_TRY(sbi_option_check(s.op, "the output size", s.counts[i], 0));
        s.axes[i].dilation = 1;
    }
    if (s.counts[0] == 1 && s.counts[1] == 1) {
        const int axes[] = {-1, -2};
        return sb_mean(context, out, x,
                       &(sb_reduce_options){sizeof(sb_reduce_options), axes, s.dims, true});
    }
    return pool(context, out, x, &s);
}

sb_status sb_adaptive_avg_pool1d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                 int64_t length) {
    return pool_adaptive(context, out, x,
                         (settings){"adaptive_avg_pool1d", 1, .counts = {length, 1}});
}

sb_status sb_adaptive_avg_pool2d(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                 int64_t height, int64_t width) {
    return pool_adaptive(context, out, x,
                         (settings){"adaptive_avg_pool2d", 2, .counts = {height, width}});
}
