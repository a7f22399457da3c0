#include "graph/operators/windows.h"

#include "graph/operators/recipe.h"

/* How many numbers each list has for an axis. */
static const struct {
    const char *name;
    size_t each;
} lists[] = {
    {"kernel_shape", 1}, {"strides", 1}, {"dilations", 1}, {"output_padding", 1}, {"pads", 2}};

/* *ndim is 0 if it is not known yet. */
static sb_status check_lists(const sbi_onnx_node *node, size_t *ndim) {
    for (size_t i = 0; i < SBI_COUNT(lists); i++) {
        const sbi_onnx_attribute *list = sbi_attribute(node, lists[i].name);
        if (!list || list->count == 0) {
            continue;
        }
        *ndim = *ndim ? *ndim : (list->count + lists[i].each - 1) / lists[i].each;
        if (list->count != *ndim * lists[i].each) {
            return SBI_FAIL(SB_ERROR_VALUE, "%s has %zu numbers, but %zu spatial axes need %zu",
                            list->name, list->count, *ndim, *ndim * lists[i].each);
        }
    }
    return SB_OK;
}

sb_status sbi_windows_check(const sbi_onnx_node *node) {
    size_t ndim = 0;
    SBI_TRY(check_lists(node, &ndim));
    if (ndim > SBI_WINDOW_AXES) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "it has %zu spatial axes, but the limit is %d", ndim,
                        SBI_WINDOW_AXES);
    }
    return SB_OK;
}

static int64_t entry(const sbi_work *w, const char *name, int at, int64_t otherwise) {
    const sbi_onnx_attribute *list = sbi_attribute(w->node, name);
    return list && list->count ? list->ints[at] : otherwise;
}

sb_status sbi_windows_read(const sbi_work *w, sbi_windows *windows, const sbi_view *x,
                           const sbi_view *weight) {
    const int n = x->ndim - 2;
    if (n < 1 || n > SBI_WINDOW_AXES || (weight && weight->ndim != x->ndim)) {
        return SBI_FAIL(SB_ERROR_VALUE, "the input has shape %s, but must have 3 to 5 axes%s",
                        SBI_SHAPE(x), weight ? ", as many as the weight" : "");
    }
    SBI_TRY(check_lists(w->node, &(size_t){(size_t)n}));
    *windows = (sbi_windows){n, (sbi_auto_pad)sbi_choice_of(w, "auto_pad")};
    const bool padded = windows->auto_pad == SBI_PAD_AS_GIVEN;
    for (int i = 0; i < n; i++) {
        sbi_window_axis *a = &windows->axes[i];
        a->size = x->shape[2 + i];
        a->kernel = entry(w, "kernel_shape", i, weight ? weight->shape[2 + i] : 0);
        if (a->kernel < 1 || a->kernel > INT32_MAX || a->size > INT32_MAX ||
            (weight && a->kernel != weight->shape[2 + i])) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "along axis %d, the kernel's size must be positive and "
                            "the weight's, and both it and the input's below 2^31",
                            2 + i);
        }
        a->stride = entry(w, "strides", i, 1);
        a->dilation = entry(w, "dilations", i, 1);
        a->before = padded ? entry(w, "pads", i, 0) : 0;
        a->after = padded ? entry(w, "pads", n + i, 0) : 0;
        a->span = (a->kernel - 1) * a->dilation + 1;
    }
    return SB_OK;
}

sb_status sbi_windows_place(const sbi_work *w, sbi_windows *windows, const sbi_view *x,
                            const sbi_view *weight) {
    SBI_TRY(sbi_windows_read(w, windows, x, weight));
    for (int i = 0; i < windows->ndim; i++) {
        sbi_window_axis *a = &windows->axes[i];
        if (windows->auto_pad >= SBI_PAD_SAME_UPPER) {
            const int64_t reach = (sbi_ceil_div(a->size, a->stride) - 1) * a->stride + a->span;
            const int64_t total = sbi_max(0, reach - a->size);
            a->before = (total + (windows->auto_pad == SBI_PAD_SAME_LOWER)) / 2;
            a->after = total - a->before;
        }
        const bool ceil = sbi_flag(w, "ceil_mode");
        const int64_t room = a->size + a->before + a->after - a->span + (ceil ? a->stride - 1 : 0);
        if (room < 0) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "a window of %" PRId64 " does not fit axis %d of shape %s", a->span,
                            2 + i, SBI_SHAPE(x));
        }
        a->count = room / a->stride + 1;
        a->count -= ceil && (a->count - 1) * a->stride >= a->size + a->before;
    }
    return SB_OK;
}

sbi_ref sbi_unfolded(sbi_work *w, const sbi_windows *windows, sbi_ref x, sbi_ref fill) {
    const int n = windows->ndim;
    int64_t widths[2 * SB_MAX_DIMS] = {0};
    for (int i = 0; i < n; i++) {
        const sbi_window_axis *a = &windows->axes[i];
        widths[4 + 2 * i] = a->before;
        widths[5 + 2 * i] = sbi_max(0, (a->count - 1) * a->stride + a->span - a->before - a->size);
    }
    x = DO(w, sb_pad, x, fill, widths);
    NEED_MADE(w, x);
    sbi_view view = x->view;
    view.ndim += n;
    for (int i = 0; i < n; i++) {
        const sbi_window_axis *a = &windows->axes[i];
        view.shape[2 + i] = a->count;
        view.strides[2 + i] = a->count > 1 ? x->view.strides[2 + i] * a->stride : 0;
        view.shape[2 + n + i] = a->kernel;
        view.strides[2 + n + i] = a->kernel > 1 ? x->view.strides[2 + i] * a->dilation : 0;
    }
    return sbi_viewed(w, x, &view);
}
