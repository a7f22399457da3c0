/* Pooling. What the library's pools lack is a reduction over a view of the windows. */
#include <math.h>

#include "graph/operators/recipe.h"
#include "graph/operators/reductions.h"
#include "graph/operators/windows.h"
#include "ops/fused.h"
#include "samebits/index.h"

static sb_pool_options options_of(const sbi_work *w, const sbi_windows *windows) {
    sb_pool_options options = SB_POOL_DEFAULTS;
    options.ceil_mode = sbi_flag(w, "ceil_mode");
    options.count_include_pad = sbi_flag(w, "count_include_pad");
    for (int i = 0; i < windows->ndim; i++) {
        options.kernel[i] = windows->axes[i].kernel;
        options.stride[i] = windows->axes[i].stride;
        options.dilation[i] = windows->axes[i].dilation;
        options.padding_before[i] = windows->axes[i].before;
        options.padding_after[i] = windows->axes[i].after;
    }
    return options;
}

/* The result keeps the input's channels last, if they are. */
static sbi_ref by_operation(sbi_work *w, const sbi_windows *windows, bool is_max) {
    const sbi_ref x = w->in[0];
    const sb_pool_options options = options_of(w, windows);
    if (windows->ndim == 1) {
        return DO(w, is_max ? sb_max_pool1d : sb_avg_pool1d, x, &options);
    }
    if (x->view.shape[1] > 1 && x->view.strides[1] == 1) {
        return DO(w, sbi_pool_channels_last, x, &options, is_max);
    }
    return DO(w, is_max ? sb_max_pool2d : sb_avg_pool2d, x, &options);
}

static sbi_ref over_taps(sbi_work *w, sb_reducer *reducer, const sbi_windows *windows, sbi_ref taps,
                         bool keepdims) {
    return sbi_reduced(w, reducer, taps, 2 + windows->ndim, 2 + 2 * windows->ndim, keepdims);
}

/* Each element's number in C order, or with storage_order, with the spatial axes reversed. */
static sbi_ref numbered(sbi_work *w, const sbi_view *x) {
    const sbi_ref numbers =
        DO(w, sb_reshape, sbi_count_up(w, sbi_view_count(x)), x->ndim, x->shape);
    if (!numbers || !sbi_flag(w, "storage_order")) {
        return numbers;
    }
    sbi_view view = numbers->view;
    for (int axis = 2; axis < x->ndim; axis++) {
        view.strides[axis] = sbi_volume(x, 2, axis);
    }
    return sbi_viewed(w, numbers, &view);
}

/* The number of each window's first NaN, or else of its first tap that equals its maximum. */
static sbi_ref maxima(sbi_work *w, const sbi_windows *windows, sbi_ref taps, sbi_ref y) {
    const int n = windows->ndim;
    const sbi_ref numbers =
        sbi_unfolded(w, windows, numbered(w, &w->in[0]->view), sbi_whole(w, -1));
    const sbi_ref equal = DO(w, sb_equal, taps, sbi_trailed(w, y, n));
    const sbi_ref hit = DO(w, sb_logical_or, equal, DO(w, sb_not_equal, taps, taps));
    const sbi_ref inside = DO(w, sb_greater_equal, numbers, sbi_whole(w, 0));
    const sbi_ref first =
        over_taps(w, sb_argmax, windows, DO(w, sb_logical_and, hit, inside), false);
    NEED_MADE(w, first);
    const int64_t count = sb_tensor_count(y), size = sbi_volume(&taps->view, 2 + n, 2 + 2 * n);
    const sbi_ref found =
        DO(w, sb_gather, RESHAPED(w, numbers, count, size), RESHAPED(w, first, count, 1), 1);
    return DO(w, sb_reshape, found, y->view.ndim, y->view.shape);
}

static sbi_ref max_pool(sbi_work *w) {
    const sbi_ref x = w->in[0];
    sbi_windows windows;
    NEED(w, sbi_windows_place(w, &windows, &x->view, NULL));
    if (windows.ndim <= 2 && !sbi_node_wants(w->run, 1)) {
        return by_operation(w, &windows, true);
    }
    const sbi_ref taps = sbi_unfolded(w, &windows, x, sbi_real(w, -INFINITY));
    const sbi_ref y = over_taps(w, sb_max, &windows, taps, false);
    if (sbi_node_wants(w->run, 1)) {
        sbi_give(w, 1, maxima(w, &windows, taps, y));
    }
    return y;
}

/* How many taps of each window count. */
static sbi_ref divisors(sbi_work *w, sbi_windows windows) {
    int64_t shape[2 + SBI_WINDOW_AXES] = {1, 1};
    for (int i = 0; i < windows.ndim; i++) {
        sbi_window_axis *a = &windows.axes[i];
        if (sbi_flag(w, "count_include_pad")) {
            a->size += a->before + a->after;
            a->before = a->after = 0;
        }
        shape[2 + i] = a->size;
    }
    const sbi_ref ones = DO(w, sb_broadcast_to, sbi_whole(w, 1), 2 + windows.ndim, shape);
    return over_taps(w, sb_sum, &windows, sbi_unfolded(w, &windows, ones, NULL), false);
}

/* The taps that ceil_mode puts past the padding count in ONNX's reference, but not in PyTorch. We
 * follow PyTorch where it has the pool, which is without dilation. */
static void pad_dilated_overhang(sbi_windows *windows) {
    bool dilated = false;
    for (int i = 0; i < windows->ndim; i++) {
        dilated |= windows->axes[i].dilation > 1;
    }
    for (int i = 0; dilated && i < windows->ndim; i++) {
        sbi_window_axis *a = &windows->axes[i];
        a->after = sbi_max(a->after, (a->count - 1) * a->stride + a->span - a->before - a->size);
    }
}

static sbi_ref average_pool(sbi_work *w) {
    const sbi_ref x = w->in[0];
    sbi_windows windows;
    NEED(w, sbi_windows_place(w, &windows, &x->view, NULL));
    if (sbi_flag(w, "count_include_pad")) {
        pad_dilated_overhang(&windows);
    }
    if (windows.ndim <= 2) {
        return by_operation(w, &windows, false);
    }
    const sbi_ref total = over_taps(w, sb_sum, &windows, sbi_unfolded(w, &windows, x, NULL), false);
    return DO(w, sb_divide, total, divisors(w, windows));
}

static sbi_ref norm_from(sbi_work *w, sbi_ref x, int from, bool keepdims) {
    static const int axes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    NEED_MADE(w, x);
    const sb_reduce_options options = {sizeof options, axes + from, x->view.ndim - from, keepdims};
    return DO(w, sb_vector_norm, x, (float)sbi_attribute_int(w->node, "p", 2), &options);
}

static sbi_ref lp_pool(sbi_work *w) {
    sbi_windows windows;
    NEED(w, sbi_windows_place(w, &windows, &w->in[0]->view, NULL));
    return norm_from(w, sbi_unfolded(w, &windows, w->in[0], NULL), 2 + windows.ndim, false);
}

static sbi_ref global_pool(sbi_work *w) {
    const sbi_ref x = w->in[0];
    sb_reducer *const reducer = sbi_recipe_of(w)->reducer;
    EXPECT(w, x->view.ndim >= 2, "the input has shape %s, but must be (batch, channels, ...)",
           SBI_SHAPE(&x->view));
    return reducer ? sbi_reduced(w, reducer, x, 2, x->view.ndim, true) : norm_from(w, x, 2, true);
}

/* The shape that a pool with the node's attributes would turn into x's. */
static sb_status unpooled_shape(const sbi_work *w, const sbi_view *x, sbi_ints *shape) {
    sbi_ints kernel, strides, pads;
    SBI_TRY(sbi_attribute_ints(w->node, "kernel_shape", &kernel));
    SBI_TRY(sbi_attribute_ints(w->node, "strides", &strides));
    SBI_TRY(sbi_attribute_ints(w->node, "pads", &pads));
    const int n = x->ndim - 2;
    bool fits = kernel.count == n && (!strides.count || strides.count == n) &&
                (!pads.count || pads.count == 2 * n);
    for (int axis = 0; fits && axis < x->ndim; axis++) {
        const int i = axis - 2;
        shape->at[axis] = x->shape[axis];
        fits = x->shape[axis] <= INT32_MAX;
        if (fits && i >= 0) {
            shape->at[axis] = (x->shape[axis] - 1) * (strides.count ? strides.at[i] : 1) +
                              kernel.at[i] - (pads.count ? pads.at[i] + pads.at[n + i] : 0);
        }
    }
    return fits ? SB_OK
                : SBI_FAIL(SB_ERROR_VALUE, "the attributes don't fit shape %s", SBI_SHAPE(x));
}

static sbi_ref max_unpool(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    sbi_ints shape = {0};
    NEED(w, w->in[2] ? sbi_node_ints(w->run, 2, &shape) : unpooled_shape(w, x, &shape));
    EXPECT(w,
           sbi_view_has_shape(&w->in[1]->view, x->ndim, x->shape) &&
               (!w->in[2] || shape.count == x->ndim),
           "the input has shape %s, which I must have too, and output_shape as many axes",
           SBI_SHAPE(x));
    const sbi_ref zeros = DO(w, sb_tensor_create, x->dtype, x->ndim, shape.at, NULL);
    const int64_t count = sbi_view_count(x);
    const sbi_ref flat = DO(w, sb_put_along_axis, RESHAPED(w, zeros, -1),
                            RESHAPED(w, w->in[1], count), RESHAPED(w, w->in[0], count), 0, NULL);
    return DO(w, sb_reshape, flat, x->ndim, shape.at);
}

#define POOL(more)                                                                                 \
    ATTRIBUTES(WINDOW_ATTRIBUTES "ceil_mode:i kernel_shape:I! " more),                             \
        .rules = WINDOW_RULES "p=1.. storage_order=0..1", .check = sbi_windows_check

static const sbi_recipe recipes[] = {
    OPERATOR("MaxPool", 1, 1, 1, 2, max_pool, .takes = FLOATS | BYTES, POOL("storage_order:i")),
    OPERATOR("AveragePool", 1, 1, 1, 1, average_pool, .takes = FLOATS, POOL("count_include_pad:i")),
    OPERATOR("LpPool", 2, 1, 1, 1, lp_pool, .takes = FLOATS, POOL("p:i")),
    OPERATOR("GlobalAveragePool", 1, 1, 1, 1, global_pool, .takes = FLOATS, .reducer = sb_mean),
    OPERATOR("GlobalMaxPool", 1, 1, 1, 1, global_pool, .takes = FLOATS, .reducer = sb_max),
    OPERATOR("GlobalLpPool", 2, 1, 1, 1, global_pool, .takes = FLOATS, ATTRIBUTES("p:i"),
             .rules = "p=1.."),
    OPERATOR("MaxUnpool", 9, 2, 3, 1, max_unpool, .apart = FROM(1), READS(FROM(2)),
             ATTRIBUTES("kernel_shape:I! pads:I strides:I"), .rules = WINDOW_RULES),
};

FAMILY(pool, recipes);
