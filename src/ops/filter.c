/* Convolution with weights that are prepared once. Those of one group are a packed matrix of
 * [(row, column, channel), output]. Those of several are kept with the outputs last in memory. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "ops/conv.h"
#include "ops/epilogue.h"
#include "ops/packed.h"
#include "ops/storage_order.h"

struct sbi_filter {
    sbi_conv_settings settings;
    sbi_view weight; /* only its shape counts, unless there is a `kept` to hold its memory */
    sb_packed *packed;
    sb_tensor *kept;
    bool finite;
};

void sbi_filter_destroy(sbi_filter *filter) {
    if (filter) {
        sb_packed_destroy(filter->packed);
        sb_tensor_release(filter->kept);
        sbi_free(filter);
    }
}

/* Each tap is a matrix of [channel, output]. */
static sb_status pack_taps(sb_context *context, sbi_filter *filter, const sb_tensor *weight) {
    const sbi_view *w = &weight->view;
    const int64_t outputs = w->shape[0], channels = w->shape[1];
    const int64_t taps = sbi_view_count(w) / outputs / channels;
    SBI_TRY(sbi_packed_create(context, &filter->packed, SB_FLOAT32, taps * channels, outputs));
    sbi_view plane = *w, spatial = *w;
    plane.ndim = 2;
    sbi_view_swap_axes(&plane, 0, 1);
    spatial.shape[0] = spatial.shape[1] = 1;
    for (int64_t tap = 0; tap < taps; tap++) {
        plane.offset = w->offset + sbi_view_locate(&spatial, w->ndim, tap);
        sb_tensor *block;
        SBI_TRY(sbi_tensor_alias(&block, weight, &plane));
        const sb_status status =
            sbi_packed_write(context, filter->packed, tap * channels, 0, block);
        sb_tensor_release(block);
        SBI_TRY(status);
    }
    return SB_OK;
}

static sb_status check_finite(const sbi_call *call, sbi_filter *filter) {
    double least, greatest;
    SBI_TRY(call->backend->range(&call->exec, &filter->packed->panels->view, &least, &greatest));
    filter->finite = isfinite(least) && isfinite(greatest);
    return SB_OK;
}

static sb_status prepare(sbi_frame *frame, sbi_filter *filter, const sb_tensor *weight,
                         const sb_conv_options *options) {
    SBI_TRY(sbi_frame_check(frame, "weight", weight));
    const sbi_view *w = &weight->view;
    if (w->ndim != 3 && w->ndim != 4) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "conv: weight has shape %s, but must have three or four axes",
                        SBI_SHAPE(w));
    }
    SBI_TRY(sbi_conv_settings_read(&filter->settings, options, w->ndim - 2));
    filter->weight = *w;
    filter->weight.memory = NULL;
    if (filter->settings.options.groups == 1 && sbi_view_count(w) > 0) {
        SBI_TRY(pack_taps(frame->call.context, filter, weight));
        return check_finite(&frame->call, filter);
    }
    SBI_TRY(sbi_tensor_empty(&frame->call, &filter->kept, SB_FLOAT32, w->ndim, w->shape));
    sbi_lay_across(filter->kept, 0);
    filter->weight = filter->kept->view;
    return sbi_frame_copy(frame, &filter->weight, w);
}

sb_status sbi_filter_create(sb_context *context, sbi_filter **out, const sb_tensor *weight,
                            const sb_conv_options *options) {
    SBI_REQUIRE(out);
    *out = NULL;
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sbi_filter *filter = sbi_alloc(sizeof *filter);
    if (!filter) {
        return SB_ERROR_MEMORY;
    }
    *filter = (sbi_filter){0};
    const sb_status status = sbi_frame_end(&frame, prepare(&frame, filter, weight, options));
    if (status == SB_OK) {
        *out = filter;
    } else {
        sbi_filter_destroy(filter);
    }
    return status;
}

/* Whether each window is the one pixel at the result's own position. */
static bool is_pointwise(const sbi_conv_args *c) {
    bool result = true;
    for (int i = 0; i < 2; i++) {
        result &= c->weight.shape[2 + i] == 1 && c->stride[i] == 1 &&
                  c->x.shape[2 + i] == c->y.shape[2 + i];
    }
    return result;
}

static sb_status convolve(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                          const sbi_filter *filter, const sbi_epilogue *epilogue) {
    SBI_REQUIRE(filter);
    const sbi_conv_settings *s = &filter->settings;
    SBI_TRY(filter->packed ? sbi_packed_check(frame, filter->packed)
                           : sbi_frame_check(frame, "weight", filter->kept));
    sbi_view y = {0};
    const sbi_view *views[3] = {NULL, &filter->weight, &y};
    SBI_TRY(sbi_frame_float_input(frame, "x", x, &views[0]));
    SBI_TRY(sbi_conv_shape(s, views[0], views[1], NULL, y.shape));
    y.ndim = views[0]->ndim;
    const sbi_conv_args conv = sbi_conv_pass_args(s, SBI_CONV_RESULT, views, NULL);
    sbi_fusion f = {.epilogue = epilogue, .ndim = y.ndim, .across = y.ndim - s->dims - 1};
    memcpy(f.shape, y.shape, sizeof f.shape);
    const bool is_product = filter->packed && is_pointwise(&conv) &&
                            sbi_as_rows(&f.args.a, &conv.x, 1) && f.args.a.column == 1;
    f.args.conv = is_product ? NULL : &conv;
    f.args.finite = filter->finite;
    f.args.panels = filter->packed ? &filter->packed->panels->view : NULL;
    return sbi_fuse(frame, out, &f);
}

sb_status sbi_conv_fused(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         const sbi_filter *filter, const sbi_epilogue *epilogue) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, convolve(&frame, out, x, filter, epilogue));
}
