#include "graph/operators/conv.h"

#include "graph/operators/products.h"
#include "graph/operators/recipe.h"
#include "ops/conv_transpose.h"

static sb_conv_options options_of(const sbi_work *w, const sbi_windows *windows) {
    sb_conv_options options = SB_CONV_DEFAULTS;
    options.groups = sbi_attribute_int(w->node, "group", 1);
    for (int i = 0; i < windows->ndim; i++) {
        options.stride[i] = windows->axes[i].stride;
        options.dilation[i] = windows->axes[i].dilation;
        options.padding_before[i] = windows->axes[i].before;
        options.padding_after[i] = windows->axes[i].after;
    }
    return options;
}

/* One matrix product for each group, whose k runs over the taps and then the channels, as in
 * sb_conv2d. It serves three spatial axes, and integers. */
static sbi_ref by_products(sbi_work *w, const sbi_windows *windows, sbi_ref x, sbi_ref weight,
                           sbi_ref bias) {
    NEED_MADE(w, x);
    const int n = windows->ndim;
    const int64_t groups = sbi_attribute_int(w->node, "group", 1), batch = x->view.shape[0];
    const int64_t outs = weight->view.shape[0], ins = weight->view.shape[1];
    EXPECT(w,
           x->view.shape[1] % groups == 0 && x->view.shape[1] / groups == ins &&
               outs % groups == 0 && (!bias || sbi_view_has_shape(&bias->view, 1, &outs)),
           "an input of shape %s, a weight of %s and their bias don't fit %" PRId64 " groups",
           SBI_SHAPE(&x->view), SBI_SHAPE(&weight->view), groups);
    const sbi_ref taps = sbi_unfolded(w, windows, x, NULL);
    NEED_MADE(w, taps);
    /* (batch, groups, windows..., taps..., channels) */
    sbi_view view = taps->view;
    view.shape[view.ndim] = ins;
    view.strides[view.ndim++] = view.strides[1];
    view.shape[1] = groups;
    view.strides[1] *= ins;
    const int64_t area = sbi_volume(&view, 2, 2 + n), k = sbi_volume(&weight->view, 1, 2 + n);
    const sbi_ref rows = RESHAPED(w, sbi_viewed(w, taps, &view), batch, groups, area, k);
    const sbi_ref kernels =
        RESHAPED(w, weight, groups, outs / groups, ins, sbi_volume(&weight->view, 2, 2 + n));
    const sbi_ref matrix = RESHAPED(w, PERMUTED(w, kernels, 0, 1, 3, 2), groups, outs / groups, k);
    view.shape[1] = outs;
    const sbi_ref y =
        DO(w, sb_reshape, sbi_product(w, matrix, PERMUTED(w, rows, 0, 1, 3, 2)), 2 + n, view.shape);
    return bias ? DO(w, sb_add, y, sbi_trailed(w, bias, n)) : y;
}

sbi_ref sbi_convolved(sbi_work *w, sbi_ref x, sbi_ref weight, sbi_ref bias) {
    sbi_windows windows;
    NEED(w, sbi_windows_place(w, &windows, &x->view, &weight->view));
    if (windows.ndim > 2 || !sbi_holds_floats(x)) {
        return by_products(w, &windows, x, weight, bias);
    }
    const sb_conv_options options = options_of(w, &windows);
    return DO(w, windows.ndim == 1 ? sb_conv1d : sb_conv2d, x, weight, bias, &options);
}

static sbi_ref conv(sbi_work *w) {
    return sbi_convolved(w, w->in[0], w->in[1], w->in[2]);
}

/* Sets the padding, from which output_padding is taken, and the result's size in `count`. */
static sb_status place_transposed(const sbi_work *w, sbi_windows *windows) {
    sbi_ints extra, shape;
    SBI_TRY(sbi_attribute_ints(w->node, "output_padding", &extra));
    SBI_TRY(sbi_attribute_ints(w->node, "output_shape", &shape));
    const int n = windows->ndim;
    if (shape.count != 0 && shape.count != n && shape.count != n + 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "output_shape has %d sizes for %d spatial axes",
                        shape.count, n);
    }
    for (int i = 0; i < n; i++) {
        sbi_window_axis *a = &windows->axes[i];
        const int64_t whole = (a->size - 1) * a->stride + a->span;
        const int64_t full = whole + (extra.count ? extra.at[i] : 0);
        a->count = full - a->before - a->after;
        if (shape.count || windows->auto_pad >= SBI_PAD_SAME_UPPER) {
            a->count =
                shape.count ? shape.at[shape.count - n + i] : sbi_min(full, a->size * a->stride);
            a->before =
                (sbi_max(0, full - a->count) + (windows->auto_pad != SBI_PAD_SAME_UPPER)) / 2;
        }
        if (a->size < 1 || a->count < 1) {
            return SBI_FAIL(SB_ERROR_VALUE, "axis %d would have no elements", 2 + i);
        }
        a->after = whole - a->before - a->count;
    }
    return SB_OK;
}

/* x with stride - 1 zeros between its elements and span - 1 around them, less the padding. */
static sbi_ref spread_out(sbi_work *w, const sbi_windows *windows, sbi_ref x) {
    sbi_view shape = x->view;
    for (int i = 0; i < windows->ndim; i++) {
        const sbi_window_axis *a = &windows->axes[i];
        const int64_t whole = (a->size - 1) * a->stride + a->span;
        EXPECT(w, whole <= INT32_MAX, "axis %d would have over 2^31 elements", 2 + i);
        shape.shape[2 + i] = whole + a->span - 1 + sbi_max(0, -a->after);
    }
    sbi_ref all = DO(w, sb_tensor_create, shape.dtype, shape.ndim, shape.shape, NULL), places = all;
    for (int i = 0; i < windows->ndim; i++) {
        const sbi_window_axis *a = &windows->axes[i];
        places = DO(w, sb_slice, places, 2 + i, a->span - 1, a->span + (a->size - 1) * a->stride,
                    a->stride);
        all = sbi_part(w, all, 2 + i, a->before, a->before + a->count + a->span - 1);
    }
    sbi_store(w, places, x);
    return all;
}

/* A plain convolution of the spread input with the flipped kernel. */
static sbi_ref transposed_by_products(sbi_work *w, sbi_windows *windows) {
    const int64_t *s = w->in[1]->view.shape, groups = sbi_attribute_int(w->node, "group", 1);
    const sbi_ref x = spread_out(w, windows, w->in[0]);
    const sbi_ref cut = RESHAPED(w, w->in[1], groups, s[0] / groups, s[1], s[2], s[3], s[4]);
    sbi_ref weight =
        RESHAPED(w, DO(w, sb_transpose, cut, 1, 2), groups * s[1], s[0] / groups, s[2], s[3], s[4]);
    for (int i = 0; i < windows->ndim; i++) {
        sbi_window_axis *a = &windows->axes[i];
        weight = sbi_flipped(w, weight, 2 + i);
        a->size = a->count + a->span - 1;
        a->stride = 1;
        a->before = a->after = 0;
    }
    return by_products(w, windows, x, weight, w->in[2]);
}

static sbi_ref conv_transpose(sbi_work *w) {
    sbi_windows windows;
    NEED(w, sbi_windows_read(w, &windows, &w->in[0]->view, &w->in[1]->view));
    NEED(w, place_transposed(w, &windows));
    if (windows.ndim > 2) {
        return transposed_by_products(w, &windows);
    }
    const sb_conv_options options = options_of(w, &windows);
    return DO(w, sbi_conv_transpose, w->in[0], w->in[1], w->in[2], &options);
}

static const sbi_recipe recipes[] = {
    OPERATOR("Conv", 1, 2, 3, 1, conv, .takes = FLOATS, .check = sbi_windows_check,
             ATTRIBUTES(WINDOW_ATTRIBUTES "group:i kernel_shape:I"), .rules = WINDOW_RULES),
    OPERATOR("ConvTranspose", 1, 2, 3, 1, conv_transpose, .takes = FLOATS,
             ATTRIBUTES(WINDOW_ATTRIBUTES "group:i kernel_shape:I output_padding:I output_shape:I"),
             .rules = WINDOW_RULES "output_padding=0.. output_shape=0..",
             .check = sbi_windows_check),
};

FAMILY(conv, recipes);
